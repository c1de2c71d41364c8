"""Laying articles out in the theme: every file of the site, by path."""

import json
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from explorable import limits
from explorable.article import Article
from explorable.assets import THEME_FOLDER, Assets
from explorable.cache import Cache, digest
from explorable.errors import AuthorError
from explorable.formats import compact_json
from explorable.sources import Page, Site, relative_url
from explorable.style import PALETTE, fixed_colors, with_fixed_colors
from explorable.theme import Theme


@dataclass(frozen=True)
class Entry:
    """A page as templates see it."""

    site: Site
    page: Page
    article: Article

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
                self.page.front.title or self.article.title[1],
                keep_math="katex" in self.article.title[0],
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
    def __init__(self, site: Site, entries: list[Entry], theme: Theme, cache: Cache) -> None:
        self.site, self.entries, self.theme, self.cache = site, entries, theme, cache
        self.assets = Assets(site, theme)
        self.essays = [entry for entry in entries if entry.page.name]
        self.front = next(entry for entry in entries if not entry.page.name)
        self.files: dict[str, bytes] = {}

    def assemble(self, audit_rows: list[dict[str, Any]]) -> dict[str, bytes]:
        self._add({"audit.json": json.dumps(audit_rows, indent=1).encode(), ".nojekyll": b""})
        self._add(self.assets.shared_files(any(e.article.data.get("charts") for e in self.entries)))
        for n, entry in enumerate(self.essays):
            earlier, later = self.essays[max(0, n - 1) : n], self.essays[n + 1 : n + 2]
            self._add_page("essay.html", entry, earlier=earlier, later=later)
        self._add_page("index.html", self.front, essays=self.essays)
        if self.site.config.url:
            self._add_web_files()
        for entry in self.entries:
            pieces = self.assets.piece_files(entry.article.pieces)
            self._add(entry.article.files | pieces, entry.page.path)
        return self.files

    def _add(self, files: dict[str, bytes], source: Path | None = None) -> None:
        for name, content in files.items():
            if self.files.setdefault(name, content) != content:
                cause = f"Two different files would be published as `{name}`."
                raise AuthorError(cause, "Rename the one this page links to.", source)

    def _add_page(self, template: str, entry: Entry, **others: list[Entry]) -> None:
        key = {role: [other.article.identity for other in group] for role, group in others.items()}
        html = self.cache.remember(
            ("layout", entry.address),
            (entry.article.identity, key),
            {},
            lambda: self._lay_out(template, entry, others),
        )
        if len(html) > limits.PAGE_BYTES:
            raise limits.page_too_large(len(html)).at(entry.page.path, 1)
        self._add({entry.address: html}, entry.page.path)

    def _lay_out(self, template: str, entry: Entry, others: dict[str, list[Entry]]) -> bytes:
        from explorable.drawing import with_id_prefix

        article, config = entry.article, self.site.config
        mentioned = [e.article.title + e.article.abstract for g in others.values() for e in g]
        text = f"{config} {entry.authors} {article.prose} {article.html} {mentioned}"
        charts = bool(article.data.get("charts"))
        assets = self.assets.for_page(entry.address, text, charts, article.pieces)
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
            link=lambda target: relative_url(target, entry.address),
            picture=lambda other, n: with_id_prefix(other.article.picture, f"picture{n}"),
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
            self._add({name: text.encode()})
        for entry in self.entries:
            candidates = [entry, *self.essays] if entry is self.front else [entry]
            picture = next((e.article.picture for e in candidates if e.article.picture), "")
            width = 19 if picture else 36
            lines = textwrap.wrap(entry.article.title[1], width, max_lines=5, placeholder="…")
            svg = self.theme.render("card.svg", lines=lines, site=config, picture=_placed(picture))
            self._add({entry.card: self._png(entry.card, with_fixed_colors(svg, config.colors))})

    def _png(self, address: str, svg: str) -> bytes:
        def convert() -> bytes:
            import vl_convert

            return vl_convert.svg_to_png(svg)

        return self.cache.remember(("card", address), svg, {}, convert)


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
