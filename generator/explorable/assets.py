"""Styles, scripts and fonts: shared files for a site, or all inside the page for a single file."""

import base64
import functools
import re

from explorable.addresses import data_url
from explorable.cache import digest
from explorable.files import read_text
from explorable.sources import Site, relative_url
from explorable.style import palette_css
from explorable.theme import Theme

# Folders that start with `_` hold no pages, so no page can collide with these.
THEME_FOLDER, DATA_FOLDER = "_theme", "_data"
_FONT_FACE = re.compile(r"@font-face\s*\{[^}]*\}")


class Assets:
    def __init__(self, site: Site, theme: Theme) -> None:
        self.site, self.theme = site, theme
        self.version = digest(theme.key, site.config.colors)[:8]

    @functools.cached_property
    def stylesheet(self) -> str:
        # In name order, except that these two must win over the rest.
        last = {"style/print.css": 1, "style/custom.css": 2}
        names = sorted(self.theme.under("style/"), key=lambda name: last.get(name, 0))
        paths = [self.theme.paths[name] for name in ["vendor.css", *names]]
        return palette_css(self.site.config.colors) + "\n".join(map(read_text, paths))

    def shared_files(self, charts: bool) -> dict[str, bytes]:
        if self.site.single_file:
            return {}
        names = ["page.js", "licenses.txt", *["vega.js"] * charts]
        names += [name for name in self._urls(self.stylesheet) if name in self.theme.paths]
        files = {f"{THEME_FOLDER}/{name}": self.theme.paths[name].read_bytes() for name in names}
        return files | {f"{THEME_FOLDER}/style.css": self.stylesheet.encode()}

    def piece_files(self, pieces: dict[str, bytes]) -> dict[str, bytes]:
        if self.site.single_file:
            return {}
        return {
            f"{DATA_FOLDER}/{name}.js": _piece_script(name, body).encode()
            for name, body in pieces.items()
        }

    def for_page(
        self, address: str, text: str, charts: bool, pieces: dict[str, bytes]
    ) -> dict[str, object]:
        """What base.html needs to link or embed them. `text` decides which fonts to embed."""
        scripts = ["page.js", *["vega.js"] * charts]
        if not self.site.single_file:
            url = {
                n: f"{relative_url(f'{THEME_FOLDER}/{n}', address)}?v={self.version}"
                for n in ["style.css", *scripts]
            }
            return {
                "stylesheet_url": url["style.css"],
                "script_urls": [url[name] for name in scripts],
                "pieces_url": relative_url(DATA_FOLDER, address) + "/",
            }
        sources = [_piece_script(name, body) for name, body in pieces.items()]
        sources += [read_text(self.theme.paths[name]) for name in scripts]
        notices = read_text(self.theme.paths["licenses.txt"]).replace("*/", "* /")
        return {
            "stylesheet": self._embedded_stylesheet(text).replace("</", "<\\/"),
            "scripts": [
                re.sub(r"<(?=/script|!--)", r"\\x3c", s, flags=re.I)
                for s in [*sources, f"/*\n{notices}*/"]
            ],
            "pieces_url": "",
        }

    def _embedded_stylesheet(self, text: str) -> str:
        letters = set(map(ord, text))

        def keep_if_used(face: re.Match[str]) -> str:
            spans = re.findall(r"U\+([0-9A-F]+)(?:-([0-9A-F]+))?", face[0], re.IGNORECASE)
            used = any(int(a, 16) <= n <= int(b or a, 16) for a, b in spans for n in letters)
            return face[0] if (used if spans else "KaTeX" not in face[0] or "katex" in text) else ""

        css = _FONT_FACE.sub(keep_if_used, self.stylesheet)
        for name in self._urls(css):
            if name in self.theme.paths:
                css = css.replace(name, data_url(name, self.theme.paths[name].read_bytes()))
        return css

    @staticmethod
    def _urls(css: str) -> list[str]:
        return sorted(set(re.findall(r"""url\(["']?([^"')]+)""", css)))


def _piece_script(name: str, body: bytes) -> str:
    """A script, because a page opened from disk may load scripts but may not fetch."""
    return f'(self.explorablePieces??={{}})["{name}"]="{base64.b64encode(body).decode()}"'
