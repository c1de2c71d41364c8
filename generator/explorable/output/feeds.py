"""What makes sense only at a known address: the sitemap, the feed, the 404 page, preview cards."""

import functools
import re
import textwrap

from explorable.cache.dependencies import digest
from explorable.cache.kinds import Kind, Slot
from explorable.cache.store import Cache
from explorable.output.entry import Entry
from explorable.sources.theme import Theme
from explorable.style import PALETTE, with_fixed_colors
from explorable.system.output import Output, checksum_of


def add_sharing_files(
    output: Output,
    front: Entry,
    essays: list[Entry],
    theme: Theme,
    cache: Cache,
) -> None:
    config, entries = front.site.config, [front, *essays]
    updated = max((entry.page.date for entry in entries if entry.page.date), default=None)
    for name in ("sitemap.xml", "feed.xml", "404.html"):
        text = theme.render(name, site=config, essays=essays, updated=updated, palette=PALETTE)
        output.add(name, text.encode())

    def add_card(address: str, svg: str) -> None:
        png = functools.cache(functools.partial(_png, svg))
        checksum = cache.remember(
            Slot(Kind.FILE_DIGEST, address), digest(svg), {}, lambda _: checksum_of(png())
        )
        output.promise(address, checksum, png)

    for entry in entries:
        candidates = entries if entry is front else [entry]
        picture = next((e.summary.picture for e in candidates if e.summary.picture), "")
        width = 19 if picture else 36
        lines = textwrap.wrap(entry.summary.title[1], width, max_lines=5, placeholder="…")
        svg = theme.render("card.svg", lines=lines, site=config, picture=_placed(picture))
        add_card(entry.card, with_fixed_colors(svg, config.colors))


def _png(svg: str) -> bytes:
    import vl_convert

    return vl_convert.svg_to_png(svg)


def _placed(svg: str) -> str:
    """Without its own size, a nested picture fills the box that holds it."""
    return re.sub(r' width="[\d.]+" height="[\d.]+"', "", svg, count=1)
