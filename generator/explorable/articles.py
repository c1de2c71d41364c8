"""Each page's article: from the cache, or composed anew, on every core if there are many."""

import functools
from dataclasses import dataclass, replace

from explorable.article import Article, Summary
from explorable.cache import Cache, Ledger, digest
from explorable.catalogue import Catalogue
from explorable.errors import AuthorError, AuthorErrors, map_all
from explorable.lab.client import Lab
from explorable.processes import CORES, relax_collector, start_pool
from explorable.sources import Page, Site
from explorable.theme import Theme

# Starting a process takes as long as composing this many pages of prose.
PAGES_PER_PROCESS = 40


@dataclass(frozen=True)
class Composer:
    """All that a process needs to compose pages."""

    site: Site
    theme: Theme
    cache: Cache

    def article(self, page: Page, lab: Lab | None, key: str, ledger: Ledger) -> Article:
        def compute() -> Article:
            if lab:
                lab.start_if_changed(meanwhile=lambda: _warm_up(page))
            from explorable.composing import compose  # A cached build renders nothing.

            article = compose(self.site, page, lab, self.theme, self.cache, ledger)
            ledger.update(lab.ledger if lab else {})
            return replace(article, identity=digest(key, sorted(ledger.items())))

        return self.cache.remember(
            ("article", page.name, self.site.single_file), key, ledger, compute
        )


class Articles:
    def __init__(self, composer: Composer, catalogue: Catalogue) -> None:
        self._composer, self._catalogue = composer, catalogue
        site = composer.site
        self._shared = digest(site.root, site.config, site.single_file, composer.theme.key)
        # By page name.
        self.summaries: dict[str, Summary] = {}
        self._sources: dict[str, tuple[Page, Lab | None, str]] = {}
        self.whole = functools.lru_cache(8)(self._whole)

    def prepare(self, pages: list[Page], lab: Lab | None) -> None:
        """Have a summary of each page, or raise the mistakes of them all."""
        missing = []
        for page in pages:
            key = self._key(page, lab)
            self._sources[page.name] = page, lab, key
            if summary := self._catalogue.get(("summary", page.name), key):
                self.summaries[page.name] = summary
            else:
                missing.append((page, key))
        workers = min(CORES, len(missing) // PAGES_PER_PROCESS)
        if lab or workers < 2:
            outcomes = [_summarize(self._composer, lab, job) for job in missing]
        else:
            with start_pool(workers, then=functools.partial(_keep, self._composer)) as pool:
                outcomes = list(pool.map(_summarize_here, missing, chunksize=10))
        map_all(lambda pair: self._note(*pair), zip(missing, outcomes, strict=True))

    def _whole(self, name: str) -> Article:
        return self._composer.article(*self._sources[name], {})

    def _key(self, page: Page, lab: Lab | None) -> str:
        cache = self._composer.cache
        sources = [(path.name, cache.current(str(path))) for path in page.bibliographies]
        return digest(self._shared, page.digest, sources, lab and lab.key)

    def _note(self, job: tuple[Page, str], outcome: "_Outcome") -> None:
        if isinstance(outcome, Exception):
            raise outcome
        (page, key), (summary, ledger) = job, outcome
        self._catalogue.put(("summary", page.name), key, ledger, summary)
        self.summaries[page.name] = summary


def _warm_up(page: Page) -> None:
    """The engines take a while to start, and so does a lab's process."""
    from explorable import drawing, javascript

    if "$" in page.body:
        javascript.begin("katex.js", "() => katex.renderToString('x')")
    if "figure(" in page.body:
        drawing.warm_up()


_Outcome = tuple[Summary, Ledger] | AuthorError | AuthorErrors


def _summarize(composer: Composer, lab: Lab | None, job: tuple[Page, str]) -> _Outcome:
    (page, key), ledger = job, Ledger()
    try:
        return composer.article(page, lab, key, ledger).summary, ledger
    except (AuthorError, AuthorErrors) as failure:
        return failure


# In a pool process: the composer, which is sent once and not with every page.
_kept: list[Composer] = []


def _keep(composer: Composer) -> None:
    relax_collector()
    _kept.append(composer)


def _summarize_here(job: tuple[Page, str]) -> _Outcome:
    return _summarize(_kept[0], None, job)
