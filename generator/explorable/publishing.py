"""Laying articles out in the theme: every file of the site, by path."""

import functools
import json
import re
import textwrap
from dataclasses import dataclass

from explorable import limits
from explorable.article import Article, Summary
from explorable.articles import Articles
from explorable.assets import THEME_FOLDER, Assets
from explorable.cache import Cache, digest
from explorable.catalogue import Catalogue
from explorable.formats import compact_json
from explorable.lab.reports import AuditReport
from explorable.output import Output, stamp_of
from explorable.sources import Page, Site, relative_url
from explorable.style import PALETTE, fixed_colors, with_fixed_colors
from explorable.theme import Theme


@dataclass(frozen=True)
class Entry:
    """A page as templates see it."""

    site: Site
    page: Page
    summary: Summary
    articles: Articles

    @property
    def article(self) -> Article:
        return self.articles.whole(self.page.name)

    def file(self, name: str) -> bytes:
        return self.article.files[name]

    @property
    def address(self) -> str:
        return self.site.address(self.page.name)

    @property
    def url(self) -> str:
        return self.site.config.url and self.site.public_url(self.page.name)

    @property
    def authors(self) -> list[str]:
        authors = self.page.front.author or self.site.config.author
        return [authors] * bool(authors) if isinstance(authors, str) else authors

    @property
    def card(self) -> str:
        return f"{THEME_FOLDER}/cards/{digest(self.page.name)[:12]}.png"

    @property
    def bibtex(self) -> str:
        """The entry under "Cite this essay"."""
        year = str(self.page.date.year) if self.page.date else ""
        surname = self.authors[0].split()[-1] if self.authors else ""
        fields = {
            "title": _escape_tex(
                self.page.front.title or self.summary.title[1],
                keep_math="katex" in self.summary.title[0],
            ),
            "author": " and ".join(map(_escape_tex, self.authors)),
            "howpublished": _escape_tex(self.site.config.title),
            "year": year,
            "url": self.url,
        }
        key = (
            re.sub(
                r"[^a-z0-9]",
                "",
                f"{surname or self.page.name}{year}{surname and self.page.name}".lower(),
            )
            or "essay"
        )
        lines = "".join(f"  {name} = {{{text}}},\n" for name, text in fields.items() if text)
        return f"@misc{{{key},\n{lines}}}"


class Publication:
    def __init__(
        self, site: Site, articles: Articles, theme: Theme, cache: Cache, catalogue: Catalogue
    ) -> None:
        self.site, self.theme, self.cache, self.catalogue = site, theme, cache, catalogue
        self.assets = Assets(site, theme)
        self.entries = [Entry(site, p, articles.summaries[p.name], articles) for p in site.pages]
        self.essays = [entry for entry in self.entries if entry.page.name]
        self.front = next(entry for entry in self.entries if not entry.page.name)
        self.output = Output()

    def assemble(self, audits: list[tuple[str, AuditReport]]) -> Output:
        fields = ("name", "claim", "settings", "checks", "passed")
        rows = [
            {"essay": essay} | {f: getattr(audit, f) for f in fields} for essay, audit in audits
        ]
        self.output.add("audit.json", json.dumps(rows, indent=1).encode())
        self.output.add(".nojekyll", b"")
        scripts = {name for entry in self.entries for name in entry.summary.theme_scripts}
        self.assets.add_shared_files(self.output, scripts)
        for n, entry in enumerate(self.essays):
            earlier, later = self.essays[max(0, n - 1) : n], self.essays[n + 1 : n + 2]
            self._add_page("essay.html", entry, earlier=earlier, later=later)
        self._add_page("index.html", self.front, essays=self.essays)
        if self.site.config.url:
            self._add_web_files()
        for entry in self.entries:
            for name, stamp in entry.summary.stamps.items():
                self.output.promise(
                    name, stamp, functools.partial(entry.file, name), entry.page.path
                )
        return self.output

    def _add_page(self, template: str, entry: Entry, **others: list[Entry]) -> None:
        key = entry.summary.identity, [list(map(self._as_seen, group)) for group in others.values()]
        html = functools.cache(functools.partial(self._lay_out, template, entry, others))
        stamp = self.catalogue.remember(("layout", entry.page.name), key, lambda: stamp_of(html()))
        if stamp.size > limits.PAGE_BYTES:
            raise limits.page_too_large(stamp.size).at(entry.page.path, 1)
        self.output.promise(entry.address, stamp, html, entry.page.path)

    def _as_seen(self, other: Entry) -> object:
        """What a layout can show of another page. A site's own layouts may show anything."""
        summary = other.summary
        if self.theme.has_own_layouts:
            return summary.identity
        return other.page.name, summary.title, summary.abstract, summary.picture, summary.figures

    def _lay_out(self, template: str, entry: Entry, others: dict[str, list[Entry]]) -> bytes:
        from explorable.drawing import with_id_prefix

        article, config, address = entry.article, self.site.config, entry.address
        if self.site.single_file:
            mentioned = [e.summary.title + e.summary.abstract for g in others.values() for e in g]
            text = f"{config} {entry.authors} {article.prose} {article.html} {mentioned}"
            assets = self.assets.embedded(article, text)
        else:
            assets = self.assets.linked(article, address)
        data = article.data | {
            "piecesUrl": assets["pieces_url"],
            "colors": fixed_colors(config.colors),
        }
        return self.theme.render(
            template,
            site=config,
            entry=entry,
            assets=assets,
            # Escaped, no `<` can end the script element that holds it.
            data=compact_json(data).replace("<", "\\u003c") if article.data else "",
            link=lambda target: relative_url(target, address),
            picture=lambda other, n: with_id_prefix(other.summary.picture, f"picture{n}"),
            **others,
        ).encode()

    def _add_web_files(self) -> None:
        """What only makes sense at a known address."""
        config = self.site.config
        updated = max((entry.page.date for entry in self.entries if entry.page.date), default=None)
        for name in ("sitemap.xml", "feed.xml", "404.html"):
            text = self.theme.render(
                name, site=config, essays=self.essays, updated=updated, palette=PALETTE
            )
            self.output.add(name, text.encode())
        for entry in self.entries:
            candidates = [entry, *self.essays] if entry is self.front else [entry]
            picture = next((e.summary.picture for e in candidates if e.summary.picture), "")
            width = 19 if picture else 36
            lines = textwrap.wrap(entry.summary.title[1], width, max_lines=5, placeholder="…")
            svg = self.theme.render("card.svg", lines=lines, site=config, picture=_placed(picture))
            self._add_card(entry.card, with_fixed_colors(svg, config.colors))

    def _add_card(self, address: str, svg: str) -> None:
        def convert() -> bytes:
            import vl_convert

            return vl_convert.svg_to_png(svg)

        png = functools.partial(self.cache.remember, ("card", address), svg, {}, convert)
        stamp = self.catalogue.remember(("card", address), digest(svg), lambda: stamp_of(png()))
        self.output.promise(address, stamp, png)


def _placed(svg: str) -> str:
    """Without its own size, a nested picture fills the box that holds it."""
    return re.sub(r' width="[\d.]+" height="[\d.]+"', "", svg, count=1)


def _escape_tex(text: str, keep_math: bool = False) -> str:
    parts = re.split(r"(\$[^$]+\$)", text) if keep_math else [text]
    named = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    parts[::2] = [
        re.sub(r"[\\~^&%$#_{}]", lambda m: named.get(m[0], f"\\{m[0]}"), p) for p in parts[::2]
    ]
    return "".join(parts)
