"""The half of the scanner that reads the starts of lines: code blocks, in lists and quotes too."""

import re
import textwrap
from collections import defaultdict

from explorable.prose import comments, foreign
from explorable.prose.containers import ITEM, Nesting, split_quotes
from explorable.prose.delimiters import Closers
from explorable.prose.pieces import Code, Formula, Hidden, Mistake, Piece

_FENCE = re.compile(r"(`{3,}+(?!.*`)|~{3,}+)[ \t]*(\{?)(\.?)([\w+#-]*)")
_DRAFT_KEY = re.compile(r"""[\ufeff{"]*+draft"? *+[:=] *+["']?(?:true|yes|on)["',} ]*+""", re.I)

# The piece that was found, if any, and where scanning goes on.
Found = tuple[Piece | None, int]


class LineScanner:
    def __init__(self, text: str, first_line: int) -> None:
        self.text, self.first_line = text, first_line
        self.closers = Closers(text)
        self.nestings: defaultdict[int, Nesting] = defaultdict(Nesting)
        # Inside HTML and Jinja blocks, indentation is layout and does not make code.
        self.open_blocks = 0
        # Of the current line: how many `>` it has, and where its text begins.
        self.quote_depth = 0
        self.content_start = 0

    def place(self, start: int, end: int) -> tuple[str, int]:
        return self.text[start:end], self.first_line + self.closers.lines_before(start)

    def unclosed(self, match: re.Match[str], closer: str, end: int = 0) -> Found:
        end = end or match.end()
        cause = f"`{match[0]}` is never closed."
        remedy = f"Add `{closer}`, or put it in backticks to show it as it is."
        return Mistake(*self.place(match.start(), end), cause, remedy), end

    def unquoted(self, text: str) -> str:
        return re.sub(rf"\n(?:[ \t]*+> ?){{0,{self.quote_depth}}}", "\n", text)

    def line_start(self, match: re.Match[str]) -> Found:
        end = self.closers.line_end(match.start())
        quotes, rest = split_quotes(self.text[match.start() : end])
        self.quote_depth = quotes.count(">")
        if not self.quote_depth and len(self.nestings) > 1:
            self.nestings = defaultdict(Nesting, {0: self.nestings[0]})
        is_code = self.nestings[self.quote_depth].read(rest).is_code and not self.open_blocks
        start = end - len(rest.lstrip(" \t"))
        if is_code and not _FENCE.match(self.text, start):
            return self.indented_code(end - len(rest), end)
        item = ITEM.match(self.text, start)
        self.content_start = start = item.end() if item else start
        if fence := _FENCE.match(self.text, start):
            return self.fenced_code(fence, end)
        if not item and _DRAFT_KEY.fullmatch(self.text, start, end):
            return foreign.stray_draft_key(*self.place(start, end)), end
        if not item and (after := comments.before_tex(self.text, match.start(), start)):
            return Hidden(*self.place(start, after)), after
        if self.text.startswith(":::", start):
            source, line = self.place(start, end)
            return foreign.fenced_div(source, line) if source.strip(": ") else Hidden(
                source, line
            ), end
        return None, match.end()

    def indented_code(self, start: int, end: int) -> Found:
        nesting = self.nestings[self.quote_depth]
        margin = nesting.open[-1].indent + 4 if nesting.open else 0
        lines, cursor = [self.text[start:end]], end
        while cursor < len(self.text):
            line = self.unquoted(self.text[cursor : (cursor := self.closers.line_end(cursor + 1))])
            if line.strip() and not line[1:].expandtabs(4).startswith(" " * (margin + 4)):
                break
            lines.append(line)
            end = cursor if line.strip() else end
        # The container's own indentation stays outside, so that the code stays inside it.
        start += len(lines[0][:margin]) - len(lines[0][:margin].lstrip(" "))
        return Code(*self.place(start, end), textwrap.dedent("".join(lines)).rstrip()), end

    def fenced_code(self, fence: re.Match[str], line_end: int) -> Found:
        marks, brace, dot, language = fence.groups()
        closing = re.compile(rf"\n[ \t>]*+{marks}{marks[0]}*+[ \t]*+(?=\n|\Z)")
        if not (close := closing.search(self.text, line_end)):
            return self.unclosed(fence, marks, len(self.text))
        place = self.place(fence.start(), close.end())
        if brace and not dot and language:
            return foreign.executable_cell(*place, language), close.end()
        body = self.unquoted(self.text[line_end : close.start()])
        indent = len(self.unquoted(close[0])[1:].partition(marks[0])[0])
        code = re.sub(rf"\n[ \t]{{0,{indent}}}", "\n", body)[1:]
        if language == "math":
            return Formula.written(*place, "\n" + code, display=True), close.end()
        return Code(*place, code, language), close.end()
