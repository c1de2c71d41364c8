"""The theme's files: the package's own, each replaced by a site's file of the same name."""

import functools
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorable.cache import Cache, digest
from explorable.errors import AuthorError
from explorable.files import DEFAULT_THEME, read_text

if TYPE_CHECKING:
    import jinja2


class Theme:
    def __init__(self, root: Path, cache: Cache) -> None:
        self.paths = {
            path.relative_to(folder).as_posix(): path
            for folder in (DEFAULT_THEME, root / "templates")
            for path in sorted(folder.rglob("*"))
            if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts)
        }
        self.key = digest([(name, cache.current(str(path))) for name, path in self.paths.items()])
        for name, path in self.under("script/").items():
            if cache.current(str(path)) != cache.current(str(DEFAULT_THEME / name)):
                raise AuthorError(
                    "The theme's script is bundled when explorable is installed, so this file "
                    "would have no effect.",
                    "Replace all of templates/page.js, or add a script in templates/head.html.",
                    path,
                )

    def under(self, folder: str) -> dict[str, Path]:
        return {name: self.paths[name] for name in sorted(self.paths) if name.startswith(folder)}

    def render(self, template: str, /, **context: Any) -> str:
        try:
            return self._environment.get_template(template).render(context)
        except AuthorError:
            raise
        except Exception as failure:
            files = {str(path) for path in self.paths.values()}
            frames = [f for f in traceback.extract_tb(failure.__traceback__) if f.filename in files]
            if not frames:
                raise
            raise AuthorError(
                f"This template failed with {type(failure).__name__}: {failure}".splitlines()[0],
                "Compare it with the default theme's file of the same name.",
                Path(frames[-1].filename),
                frames[-1].lineno,
            ) from None

    @functools.cached_property
    def _environment(self) -> "jinja2.Environment":
        import jinja2

        def load(name: str) -> tuple[str, str, None] | None:
            path = self.paths.get(name)
            return (read_text(path), str(path), None) if path else None

        return jinja2.Environment(
            loader=jinja2.FunctionLoader(load),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
