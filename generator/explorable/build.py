"""A site's sources in, its files out. Nothing here writes to the output folder."""

import contextlib
import functools
import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from explorable.addresses import check_setting
from explorable.article import Article, write_article
from explorable.cache import CACHE_FOLDER, Cache, Ledger, digest, software_digest
from explorable.errors import AuthorError, map_all, suggest
from explorable.lab.client import Lab
from explorable.lab.processes import CORES
from explorable.lab.reports import AuditReport
from explorable.publishing import Entry, Publication
from explorable.sources import Page, Site, read_site
from explorable.theme import Theme

# A preview server may still hold modules from before an upgrade; then both states make the key.
_software_at_start = functools.cache(software_digest)


@dataclass(frozen=True)
class Built:
    files: dict[str, bytes]
    pages: int
    # Each essay's name, with its audits.
    audits: list[tuple[str, AuditReport]]


def build(
    root: Path, use_cache: bool = True, single_file: bool = False, read: Ledger | None = None
) -> Built:
    """`read` is filled with the files that labs read, even if the build fails."""
    site = read_site(root, single_file)
    read = {} if read is None else read
    with _open_cache(root, use_cache) as cache:
        theme = Theme(root, cache)
        names = digest([page.name for page in site.pages])

        def work(pages: list[Page], lab: Lab | None) -> list[Entry]:
            return map_all(
                lambda page: Entry(site, page, _article(site, page, lab, theme, cache, names)),
                pages,
            )

        entries, audits = _with_each_lab(site, cache, work, read)
        read.update(cache.seen)
        order = {page.name: n for n, page in enumerate(site.pages)}
        entries.sort(key=lambda entry: order[entry.page.name])
        _check_cross_links(entries)
        files = Publication(site, entries, theme, cache).assemble([_audit_row(*a) for a in audits])
    return Built(files, len(entries), audits)


def audit(root: Path, use_cache: bool = True) -> list[tuple[str, AuditReport]]:
    site = read_site(root, single_file=False)
    with _open_cache(root, use_cache) as cache:
        return _with_each_lab(site, cache, lambda pages, lab: [], {})[1]


@contextlib.contextmanager
def _open_cache(root: Path, keep: bool) -> Iterator[Cache]:
    first = not _software_at_start.cache_info().currsize
    software = digest(sorted({_software_at_start(), *([] if first else [software_digest()])}))
    keep = keep and os.access(root, os.W_OK)
    # Processes hand results to each other through the cache, so even --no-cache has one.
    with (
        contextlib.nullcontext(root / CACHE_FOLDER)
        if keep
        else tempfile.TemporaryDirectory() as folder
    ):
        yield Cache(Path(folder), software)


def _with_each_lab(
    site: Site, cache: Cache, work: Callable[[list[Page], Lab | None], list[Entry]], read: Ledger
) -> tuple[list[Entry], list[tuple[str, AuditReport]]]:
    """Do the work and run the audits of each folder's pages, several folders at a time."""
    folders: dict[Path, list[Page]] = {}
    for page in site.pages:
        folders.setdefault(page.path.parent, []).append(page)

    def one_folder(folder: Path) -> tuple[list[Entry], list[tuple[str, AuditReport]]]:
        pages = folders[folder]
        if not (folder / "lab.py").is_file():
            return work(pages, None), []
        lab = Lab(folder / "lab.py", site.content, cache)
        try:
            entries = work(pages, lab)
            lab.contents()
            essay = min(pages, key=lambda page: page.path.stem != "index").name or "index"
            return entries, [(essay, report) for report in lab.ask("audits")]
        finally:
            read.update(lab.ledger)
            lab.close()

    threads = ThreadPoolExecutor(CORES + 1)
    try:
        done = map_all(
            lambda future: future.result(), [threads.submit(one_folder, f) for f in folders]
        )
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
    return [e for entries, _ in done for e in entries], [a for _, audits in done for a in audits]


def _article(
    site: Site, page: Page, lab: Lab | None, theme: Theme, cache: Cache, names: str
) -> Article:
    sources = [(path.name, cache.current(str(path))) for path in site.bibliographies(page)]
    key = digest(page, site.config, site.single_file, names, sources, theme.key, lab and lab.key)
    ledger: Ledger = {}

    def compute() -> Article:
        article = write_article(site, page, lab, theme, cache, ledger)
        ledger.update(lab.ledger if lab else {})
        return replace(article, identity=digest(key, sorted(ledger.items())))

    return cache.remember(("article", page.name), key, ledger, compute)


def _check_cross_links(entries: list[Entry]) -> None:
    articles = {entry.page.name: entry.article for entry in entries}

    def check(item: Any) -> None:
        page, link = item
        target, fragment = articles[link.target], unquote(link.fragment)
        ids = target.prose.ids
        try:
            if "=" in link.fragment:
                check_setting(link.fragment, target.controls)
            elif fragment not in ids:
                raise AuthorError(f"The linked page has no `#{fragment}`.", suggest(fragment, ids))
        except AuthorError as error:
            raise error.at(page.path, link.line) from None

    map_all(check, [(entry.page, link) for entry in entries for link in entry.article.cross_links])


def _audit_row(essay: str, report: AuditReport) -> dict[str, Any]:
    fields = ("name", "claim", "settings", "checks", "passed")
    return {"essay": essay} | {field: getattr(report, field) for field in fields}
