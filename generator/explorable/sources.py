"""Finding a site's pages, and the address of each."""

import datetime
import functools
import math
import os
import posixpath
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from explorable.cache import digest
from explorable.catalogue import Catalogue
from explorable.errors import AuthorError, AuthorErrors, each_error
from explorable.files import read_text
from explorable.metadata import (
    Config,
    FrontMatter,
    read_config,
    read_front_matter,
    split_front_matter,
)


@dataclass(frozen=True)
class Page:
    path: Path
    # Its path under content/ without `.md` or `/index.md`; empty for the front page.
    name: str
    front: FrontMatter
    lines: dict[str, int]
    body: str
    first_line: int
    date: datetime.date | None
    # Of its path and text.
    digest: str
    # From its folder.
    lab: Path | None
    bibliographies: list[Path]
    # In its front matter; they are reported with those in its body.
    mistakes: list[AuthorError]


@dataclass(frozen=True)
class Site:
    root: Path
    config: Config
    pages: list[Page]
    single_file: bool

    @property
    def content(self) -> Path:
        return self.root / "content"

    @functools.cached_property
    def names(self) -> set[str]:
        return {page.name for page in self.pages}

    def address(self, name: str) -> str:
        if not name:
            return "index.html"
        return f"{name}.html" if self.single_file else f"{name}/index.html"

    def public_url(self, name: str) -> str:
        return self.config.url + quote(self.address(name).removesuffix("index.html"))


def relative_url(target: str, page: str) -> str:
    """From one published file to another, so that the site works wherever it is put."""
    path = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{page}")) if "/" in page else target
    return quote(path)


def published_name(path: Path, content: Path) -> str:
    return unicodedata.normalize("NFC", path.relative_to(content).as_posix())


def require_content(root: Path) -> None:
    if not (root / "content").is_dir():
        above = [folder for folder in root.parents if (folder / "content").is_dir()]
        remedy = (
            f"Did you mean the site in {above[0]}?" if above else "Start one: explorable new DIR"
        )
        raise AuthorError(f"There is no content/ folder in {root}.", remedy)


def read_site(root: Path, single_file: bool, catalogue: Catalogue) -> Site:
    content = root / "content"
    config, errors = Config(), []
    try:
        config = read_config(content / "site.toml")
    except (AuthorError, AuthorErrors) as failure:
        errors += each_error(failure)
    pages: dict[str, Page] = {}
    top = _Folder(content)
    for folder, file in top.pages():
        path = folder.path / file
        try:
            page = _page(path, read_text(path), folder, catalogue)
        except (AuthorError, AuthorErrors) as failure:
            errors += each_error(failure)
            continue
        # Folded, because on macOS and Windows `A` and `a` are one folder.
        if (
            not page.front.draft
            and (first := pages.setdefault(page.name.casefold(), page)) is not page
        ):
            cause = f"This page and {first.path.relative_to(root)} would have one address."
            errors.append(AuthorError(cause, "Rename one of them.", path, 1))
    if errors:
        raise AuthorErrors(errors)
    if not pages:
        raise AuthorError(f"There is no page in {content}.", "Write content/NAME/index.md.")
    pages.setdefault("", _page(content / "index.md", "", top, catalogue))
    return Site(root, config, sorted(pages.values(), key=_reading_order), single_file)


class _Folder:
    """A folder of content/, listed once for its pages, lab and bibliographies."""

    def __init__(self, path: Path, parent: "_Folder | None" = None) -> None:
        self.path, self.parent = path, parent
        sound = (e for e in os.scandir(path) if not e.is_symlink() or os.path.exists(e))
        listed = sorted(sound, key=lambda entry: entry.name)
        self.entries = [e for e in listed if not e.name.startswith((".", "_", "#", "~"))]
        has_lab = any(entry.name == "lab.py" and entry.is_file() for entry in listed)
        self.lab = path / "lab.py" if has_lab else None
        own = [path / e.name for e in listed if e.name.endswith(".bib") and e.name[0] != "."]
        self.shared: list[Path] = parent.shared if parent else own
        self.bibliographies = self.shared + own if parent else own
        self.name: str = f"{parent.name}/{path.name}".lstrip("/") if parent else ""

    def pages(self) -> list[tuple["_Folder", str]]:
        """In an essay's folder only index.md is a page; other Markdown is the author's own."""
        names = [e.name for e in self.entries if e.name.lower().endswith(".md") and e.is_file()]
        found = [(self, name) for name in names if name[:-3] != "README" or len(self.entries) == 1]
        for entry in self.entries:
            if entry.is_dir() and not (entry.is_symlink() and self._lies_in(entry.path)):
                found += _Folder(self.path / entry.name, self).pages()
        if self.parent and any(map(_is_index, names)):
            return [(folder, name) for folder, name in found if _is_index(name)]
        return found

    def _lies_in(self, link: str) -> bool:
        return self.path.resolve().is_relative_to(os.path.realpath(link))


def _is_index(file: str) -> bool:
    return file.lower() == "index.md"


def _page(path: Path, text: str, folder: _Folder, catalogue: Catalogue) -> Page:
    head, body = split_front_matter(text, path)
    front, lines, date, mistakes = catalogue.remember(
        ("front matter", str(path)), head, lambda: read_front_matter(head, path)
    )
    name = folder.name if _is_index(path.name) else f"{folder.name}/{path.stem}".lstrip("/")
    return Page(
        path=path,
        name=unicodedata.normalize("NFC", name),
        front=front,
        lines=lines,
        body=body,
        first_line=head.count("\n") + 1,
        date=date,
        digest=digest(str(path), text),
        lab=folder.lab,
        bibliographies=folder.bibliographies,
        mistakes=mistakes,
    )


def _reading_order(page: Page) -> tuple[float, datetime.date, str]:
    order = math.inf if page.front.order is None else page.front.order
    return order, page.date or datetime.date.max, page.name
