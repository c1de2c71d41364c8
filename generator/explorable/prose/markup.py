"""Shielded Markdown as HTML, with its tokens still in place."""

import re
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.extensions.attr_list import get_attrs_and_remainder
from markdown.inlinepatterns import InlineProcessor

from explorable.prose.pieces import TOKEN, Code, Figure, Formula, Page, escape

_EXTENSIONS = [
    "markdown.extensions.admonition",
    "markdown.extensions.attr_list",
    "markdown.extensions.def_list",
    "markdown.extensions.md_in_html",
    "markdown.extensions.sane_lists",
    "markdown.extensions.smarty",
    "markdown.extensions.tables",
    "pymdownx.details",
    "pymdownx.saneheaders",
    "pymdownx.tabbed",
    "pymdownx.tilde",
]
_OPTIONS = {"pymdownx.tabbed": {"alternate_style": True}, "pymdownx.tilde": {"subscript": False}}
_PARAGRAPH = re.compile(r"(<p(?: [^<>]*)?>)((?:[^<]++|<(?!/?p[ >]))*+)</p>")
_PHRASE_TAG = re.compile(r"<(/?)(?:a|em|strong|span|del)\b")


class _BracketedSpan(InlineProcessor):
    """Pandoc's `[words]{.class}`."""

    def handleMatch(self, m: re.Match[str], data: str) -> tuple[Element, int, int]:  # type: ignore[override]
        span = Element("span")
        span.text = m[1]
        for name, value in get_attrs_and_remainder(m[2])[0]:
            if name == ".":
                name, value = "class", f"{span.get('class', '')} {value}".strip()
            span.set(name, value or "")
        return span, m.start(), m.end()


class Converter:
    """Converts a page's body, captions and notes, which share their link definitions."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.markdown = Markdown(
            extensions=_EXTENSIONS, extension_configs=_OPTIONS, output_format="html"
        )
        span = _BracketedSpan(r"\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\]\{:? ?([.#][^{}\n]*+)\}")
        self.markdown.inlinePatterns.register(span, "bracketed_span", 175)
        # Displayed formulas that are a whole paragraph.
        self.alone: set[str] = set()

    def convert(self, text: str) -> str:
        html = re.sub(r"(?<=\ufdd1) +</p>", "</p>", self.markdown.convert(text))
        # A loop repeats a token, but each appearance has its own number.
        html = TOKEN.sub(lambda token: self.page.token(self.page.piece(token[0])), html)
        html = _PARAGRAPH.sub(self.lift_blocks, html)
        html = re.sub(r"<th(\s[^<>]*)?>\s*</th>", r"<td\1></td>", html)
        html = re.sub(rf"<th(?:\s[^<>]*)?>{TOKEN.pattern}(?=</th>)", self.name_header, html)
        html = re.sub(r"<table\b", r'<div class="table-box" tabindex="0">\g<0>', html)
        return html.replace("</table>", "</table></div>").replace("<pre>", '<pre tabindex="0">')

    def name_header(self, header: re.Match[str]) -> str:
        """MathML gives a cell no accessible name, so a header of pure math gets words too."""
        piece = self.page.pieces[int(header[1])]
        if not isinstance(piece, Formula):
            return header[0]
        words = " ".join(re.findall(r"[^\W_]+", piece.tex)) or "symbol"
        return f'{header[0]}<span class="unseen">{words}</span>'

    def lift_blocks(self, paragraph: re.Match[str]) -> str:
        """Close the paragraph around each block in it."""
        opening, text = paragraph.groups()
        parts, position = [], 0
        for token in TOKEN.finditer(text):
            piece = self.page.piece(token[0])
            if (
                isinstance(piece, Formula)
                and piece.display
                and paragraph[0] == f"<p>{token[0]}</p>"
            ):
                self.alone.add(token[0])
                return token[0]
            if isinstance(piece, Code | Figure):
                before = text[position : token.start()]
                if sum(-1 if slash else 1 for slash in _PHRASE_TAG.findall(before)):
                    cause = f"`{piece.source}` is inside a link or emphasis."
                    self.page.report(piece.line, cause, "Put it on a line of its own.")
                parts += [_paragraph(before), token[0]]
                position = token.end()
        if not parts:
            return paragraph[0]
        return "".join([*parts, _paragraph(text[position:])]).replace("<p>", opening, 1)


def _paragraph(text: str) -> str:
    return f"<p>{text.strip()}</p>" if text.strip() else ""


def code_html(block: Code) -> str:
    body = _highlighted(block) if block.language else escape(block.code)
    return f'<div class="highlight"><pre tabindex="0"><code>{body}</code></pre></div>'


def _highlighted(block: Code) -> str:
    # Most pages list no code.
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_by_name(block.language, stripnl=False)
    except ClassNotFound:
        return escape(block.code)
    return highlight(block.code, lexer, HtmlFormatter(nowrap=True)).removesuffix("\n")
