"""Finding labs and audits that no build would run, while their author takes them as checked."""

import re
import sys
from collections.abc import Collection
from pathlib import Path

from explorable.errors import AuthorError, AuthorErrors

_AUDIT = re.compile(r"^@(?:\w+\.)?audit\b", re.MULTILINE)
_IMPORT = re.compile(r"^.*\bimport(?:_module)?\b(?: *\([^()]*|.*)", re.MULTILINE)


def check_all_are_run(modules: Collection[Path], labs: Collection[Path | None]) -> None:
    """Refuse a lab without a page. Other files may be old copies, so they only get a warning."""
    texts = {path: path.read_text("utf-8", errors="replace") for path in modules}
    errors = []
    for path, text in texts.items():
        is_lab = path.name.lower() == "lab.py" and "explorable" in text
        if path in labs or not (is_lab or _AUDIT.search(text)) or _is_imported(path, texts):
            continue
        if path.name == "lab.py":
            errors.append(_without_page(path))
        else:
            cause = "Warning: no lab imports this file, so its audits are not run."
            remedy = "Import it in lab.py, name it lab.py, or start its name with `_`."
            print(AuthorError(cause, remedy, path), file=sys.stderr)
    if errors:
        raise AuthorErrors(errors)


def _is_imported(module: Path, texts: dict[Path, str]) -> bool:
    # Every lab has the same name, so it takes its folder's name too to mean this one.
    folder = module.parent.name if module.name == "lab.py" else ""
    return any(
        module.stem in re.findall(r"\w+", " ".join(_IMPORT.findall(text)))
        for path, text in texts.items()
        if path != module and re.search(rf"\b{re.escape(folder)}\b", text)
    )


def _without_page(lab: Path) -> AuthorError:
    name = lab.parent.name
    remedy = (
        f"Move {name}.md to {name}/index.md."
        if lab.parent.with_name(f"{name}.md").exists()
        else f"Write {name}/index.md, or start the folder's name with `_` to set it aside."
    )
    return AuthorError("No page is in this lab's folder, so it would never run.", remedy, lab, 1)
