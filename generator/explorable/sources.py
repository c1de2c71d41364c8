"""Finding a site's pages, and the address of each."""

import datetime
import functools
import math
import posixpath
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from explorable.errors import AuthorError, AuthorErrors, each_error
from explorable.files import read_text
from explorable.metadata import Config, FrontMatter, read_config, read_date, split_front_matter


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
    # In its front matter; they are reported with those in its body.
    mistakes: tuple[AuthorError, ...] = ()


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

    def bibliographies(self, page: Page) -> list[Path]:
        own = [] if page.path.parent == self.content else sorted(page.path.parent.glob("[!.]*.bib"))
        return self._shared_bibliographies + own

    @functools.cached_property
    def _shared_bibliographies(self) -> list[Path]:
        return sorted(self.content.glob("[!.]*.bib"))

    def address(self, name: str) -> str:
        if not name:
            return "index.html"
        return f"{name}.html" if self.single_file else f"{name}/index.html"

    def public_url(self, name: str) -> str:
        return self.config.url + quote(self.address(name).removesuffix("index.html"))


def relative_url(target: str, page: str) -> str:
    """From one published file to another, so that the site works wherever it is put."""
    return quote(posixpath.relpath(f"/{target}", posixpath.dirname(f"/{page}")))


def published_name(path: Path, content: Path) -> str:
    return unicodedata.normalize("NFC", path.relative_to(content).as_posix())


def read_site(root: Path, single_file: bool) -> Site:
    content = root / "content"
    if not content.is_dir():
        above = [folder for folder in root.parents if (folder / "content").is_dir()]
        remedy = (
            f"Did you mean the site in {above[0]}?" if above else "Start one: explorable new DIR"
        )
        raise AuthorError(f"There is no content/ folder in {root}.", remedy)
    config, errors = Config(), []
    try:
        config = read_config(content / "site.toml")
    except (AuthorError, AuthorErrors) as failure:
        errors += each_error(failure)
    pages: dict[str, Page] = {}
    for path in _markdown_files(content, content):
        try:
            page = _read_page(path, content)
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
    pages.setdefault("", Page(content / "index.md", "", FrontMatter(), {}, "", 1, None))
    return Site(root, config, sorted(pages.values(), key=_reading_order), single_file)


def _markdown_files(folder: Path, content: Path) -> list[Path]:
    """In an essay's folder only index.md is a page; other Markdown there is the author's own."""
    entries = [p for p in sorted(folder.iterdir()) if not p.name.startswith((".", "_", "#", "~"))]
    found = [p for p in entries if p.suffix.lower() == ".md" and p.is_file()]
    index = [p for p in found if p.stem.lower() == "index"]
    if index and folder != content:
        found = index
    found = [p for p in found if p.stem != "README" or len(entries) == 1]
    inner = [p for p in entries if p.is_dir() and not folder.resolve().is_relative_to(p.resolve())]
    deeper = [page for sub in inner for page in _markdown_files(sub, content)]
    if index and folder != content:
        deeper = [page for page in deeper if page.stem.lower() == "index"]
    return found + deeper


def _read_page(path: Path, content: Path) -> Page:
    mistakes: list[AuthorError] = []
    front, lines, body, first_line = split_front_matter(read_text(path), path, mistakes)
    stem = path.parent if path.stem.lower() == "index" else path.with_suffix("")
    try:
        date = read_date(front.date) if front.date else None
    except AuthorError as error:
        date = None
        mistakes.append(error.at(path, lines["date"]))
    name = "" if stem == content else published_name(stem, content)
    return Page(path, name, front, lines, body, first_line, date, tuple(mistakes))


def _reading_order(page: Page) -> tuple[float, datetime.date, str]:
    order = math.inf if page.front.order is None else page.front.order
    return order, page.date or datetime.date.max, page.name
