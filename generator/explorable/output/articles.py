"""Every page's article: from the cache, or composed anew, on every core if there are many."""

import functools
from dataclasses import dataclass, replace

from explorable.cache.dependencies import Dependencies, digest, merge
from explorable.cache.kinds import Kind, Slot
from explorable.cache.store import Cache
from explorable.errors import AuthorError, AuthorErrors, map_all
from explorable.page.article import Article, Summary
from explorable.sources.pages import Page, Site
from explorable.sources.theme import Theme
from explorable.system.processes import CORES, relax_collector, start_pool
from explorable.worker.client import Lab

# Starting a process takes as long as composing this many pages of prose.
PAGES_PER_PROCESS = 40

# Mistakes are returned, not raised, so that one page's do not hide the next one's.
_Outcome = tuple[Summary, Dependencies] | AuthorError | AuthorErrors


@dataclass(frozen=True)
class _Store:
    """Whole articles, each in a file of the cache. A pool process is sent a copy."""

    site: Site
    theme: Theme
    cache: Cache

    def key(self, page: Page, lab: Lab | None) -> str:
        references = [(path.name, self.cache.current(str(path))) for path in page.bibliographies]
        return digest(self._site_key, page.digest, references, lab and lab.key)

    def article(self, page: Page, lab: Lab | None, dependencies: Dependencies) -> Article:
        def compute(read: Dependencies) -> Article:
            from explorable.page.compose import compose  # A cached build renders nothing.

            article = compose(self.site, page, lab, self.theme, self.cache, read)
            merge(read, lab.dependencies if lab else {})
            return replace(article, identity=digest(key, sorted(read.items())))

        key = self.key(page, lab)
        return self.cache.remember(self.slot(page), key, dependencies, compute)

    def slot(self, page: Page) -> Slot:
        return Slot(Kind.ARTICLE, self.site.address(page.name))

    def summarize(self, page: Page, lab: Lab | None) -> _Outcome:
        dependencies: Dependencies = {}
        try:
            return self.article(page, lab, dependencies).summary, dependencies
        except (AuthorError, AuthorErrors) as failure:
            return failure

    @functools.cached_property
    def _site_key(self) -> str:
        site = self.site
        return digest(site.root, site.config, site.single_file, site.drafts, self.theme.key)


class SiteArticles:
    """By page name: a summary of each, and `load` for a whole one."""

    def __init__(self, site: Site, theme: Theme, cache: Cache) -> None:
        self._store, self._cache = _Store(site, theme, cache), cache
        self._sources: dict[str, tuple[Page, Lab | None]] = {}
        self.summaries: dict[str, Summary] = {}
        self.load = functools.lru_cache(8)(self._load)

    def prepare(self, pages: list[Page], lab: Lab | None) -> None:
        """Have a summary of each page, or raise the mistakes of them all."""
        missing = []
        for page in pages:
            self._sources[page.name] = page, lab
            if found := self._cache.get(
                Slot(Kind.SUMMARY, page.name), self._store.key(page, lab), {}
            ):
                self.summaries[page.name] = found[0]
            else:
                missing.append(page)
        workers = min(CORES, len(missing) // PAGES_PER_PROCESS)
        if lab or workers < 2:
            outcomes = [self._store.summarize(page, lab) for page in missing]
        else:
            with start_pool(workers, then=functools.partial(_keep, self._store)) as pool:
                outcomes = list(pool.map(_summarize_in_pool, missing, chunksize=10))
        map_all(lambda pair: self._note(lab, *pair), zip(missing, outcomes, strict=True))

    def _load(self, name: str) -> Article:
        store, (page, lab) = self._store, self._sources[name]
        # Unchecked, since a lab may by now have rewritten a file that the article was made from.
        found = store.cache.get(store.slot(page), store.key(page, lab), {}, check=False)
        if found and found[0].identity == self.summaries[name].identity:
            article: Article = found[0]
            return article
        try:
            return store.article(page, lab, {})  # Another build has evicted or replaced it.
        finally:
            if lab:
                lab.close()

    def _note(self, lab: Lab | None, page: Page, outcome: _Outcome) -> None:
        if isinstance(outcome, Exception):
            raise outcome
        summary, dependencies = outcome
        self._cache.put(
            Slot(Kind.SUMMARY, page.name), self._store.key(page, lab), dependencies, summary
        )
        self.summaries[page.name] = summary


def warm_up(pages: list[Page]) -> None:
    """The engines take a while to start, and so does a lab's process."""
    from explorable.charts import stills
    from explorable.system import javascript

    if any("$" in page.body for page in pages):
        javascript.begin("katex.js", "() => katex.renderToString('x')")
    if any("figure(" in page.body for page in pages):
        stills.warm_up()


# In a pool process: the store, which is sent once and not with every page.
_kept: list[_Store] = []


def _keep(store: _Store) -> None:
    relax_collector()
    _kept.append(store)


def _summarize_in_pool(page: Page) -> _Outcome:
    return _kept[0].summarize(page, None)
