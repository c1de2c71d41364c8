"""The scanner's parts as a Jinja template, and the way back from its lines to the author's."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from jinja2 import TemplateSyntaxError

from explorable.prose import tex, text_limits
from explorable.prose.guards import UNCLOSED_BLOCK
from explorable.prose.pieces import MARKS, Draft, Formula, Hidden, Mistake, Piece, Tag

# Jinja sees only the tags that the scanner found, because no other text can hold these marks.
DELIMITERS: dict[str, Any] = {
    "variable_start_string": "\ufdd2",
    "variable_end_string": "\ufdd3",
    "block_start_string": "\ufdd4",
    "block_end_string": "\ufdd5",
    "comment_start_string": "\ufdd6",
    "comment_end_string": "\ufdd7",
}
_VAL = re.compile(r"\\val\s*(?=\{)")
_JINJA_IN_TEX = re.compile(r"\{\{\s*+(([a-zA-Z_]\w*+)(?:\s*+\|[^{}]*+|[.\[(][^{}\\]*+)?)\s*+\}\}")
_ASSIGNED = re.compile(r"\{%[-+]?\s*(?:set|for)\s+([\w\s,]+?)(?:=|\bin\b|-?%\})")
_CONTINUATION = re.compile(r"\{%[-+]?\s*(?:end|else|elif)")


def shield(parts: Sequence[str | Piece], page: Draft) -> str:
    """The parts as Markdown with tokens, for text in which Jinja does not run."""
    return "".join(part if isinstance(part, str) else _token(part, page) for part in parts)


def fill_values(formula: str, tokens: Sequence[str]) -> str:
    filled, position = "", 0
    for (match, _, end), token in zip(tex.commands(formula, _VAL), tokens, strict=False):
        filled += formula[position : match.start()] + (token or "{}")
        position = end
    return filled + formula[position:]


def _token(piece: Piece, page: Draft) -> str:
    if isinstance(piece, Mistake):
        page.report(piece.line, piece.cause, piece.remedy)
    return "" if isinstance(piece, Mistake | Hidden) else page.token(piece)


def _jinja(source: str) -> str:
    """A tag in our delimiters. It starts a new line, so that Jinja's line numbers name one tag."""
    start, end = "\ufdd2\ufdd3" if source.startswith("{{") else "\ufdd4\ufdd5"
    body = re.sub(f"[{MARKS}]", "\ufffd", source[2:-2])
    sign = body[:1] if body.startswith(("-", "+")) else ""
    return f"{start}{sign}\n{body.removeprefix(sign)}{end}"


def _without_tag_lines(parts: Sequence[str | Piece]) -> list[str | Piece]:
    """A statement or comment alone on a line takes the line with it: a loop can build a table."""
    result = ["\n", *parts]
    for index in range(1, len(result) - 1):
        before, part, after = result[index - 1 : index + 2]
        is_statement = isinstance(part, Tag) and re.match(r"\{%(?![-+]?\s*(end)?call)", part.source)
        if not (is_statement or isinstance(part, Hidden)):
            continue
        original = parts[index - 2] if index > 1 else "\n"
        if isinstance(before, str) and isinstance(after, str) and isinstance(original, str):
            starts_line = original.rstrip(" \t").endswith("\n")
            if starts_line and after.lstrip(" \t").startswith("\n"):
                result[index - 1], result[index + 1] = before.rstrip(" \t"), after.lstrip(" \t")[1:]
    return result[1:]


class TemplateSource:
    def __init__(
        self, parts: Sequence[str | Piece], page: Draft, names: Mapping[str, object]
    ) -> None:
        self.page = page
        self.chunks: list[str] = []
        # The tag behind each chunk that is Jinja, by the chunk's position.
        self.tags: dict[int, Tag] = {}
        self.dropped_statement = False
        self.assigned = {
            name
            for part in parts
            if isinstance(part, Tag) and (targets := _ASSIGNED.match(part.source))
            for name in re.findall(r"\w+", targets[1])
        }
        for part in _without_tag_lines(parts):
            if isinstance(part, Tag):
                self.add_tag(part, part.source)
            elif isinstance(part, Formula):
                self.add_formula(part, names)
            else:
                self.chunks.append(shield([part], page))

    def add_tag(self, tag: Tag, jinja: str) -> None:
        if len(self.tags) == text_limits.JINJA_TAGS:
            cause = f"This page has over {text_limits.JINJA_TAGS:,} Jinja tags."
            self.page.abandon(tag.line, cause, "Write a loop, or split the page.")
        self.tags[len(self.chunks)] = tag
        self.chunks.append(_jinja(jinja))

    def add_formula(self, formula: Formula, names: Mapping[str, object]) -> None:
        def line_of(match: re.Match[str]) -> int:
            return formula.line + formula.tex.count("\n", 0, match.start())

        for match in _JINJA_IN_TEX.finditer(formula.tex):
            if match[2] in self.assigned or match[2] in names:
                remedy = rf"Write `\val{{{match[1].strip()}}}`, or single braces for the symbol."
                self.page.report(line_of(match), f"`{match[0]}` does not work inside TeX.", remedy)
        token = self.page.token(formula)
        if not (values := list(tex.commands(formula.tex, _VAL))):
            self.chunks.append(token)
            return
        whole = Tag(formula.source, formula.line)
        self.add_tag(whole, f"{{% call _formula({token[1:-1]}) %}}")
        for match, expression, _ in values:
            self.add_tag(Tag(rf"\val{{{expression}}}", line_of(match)), f"{{{{ {expression} }}}}")
            self.chunks.append(",")
        self.add_tag(whole, "{% endcall %}")

    def text(self) -> str:
        self.starts = list(accumulate((chunk.count("\n") for chunk in self.chunks), initial=1))
        self.positions = list(self.tags)
        self.tag_lines = [self.starts[position] + 1 for position in self.positions]
        return "".join(self.chunks)

    def without_tags(self) -> str:
        return "".join(chunk for index, chunk in enumerate(self.chunks) if index not in self.tags)

    def position_at(self, lineno: int) -> int:
        return self.positions[max(0, bisect_right(self.tag_lines, lineno) - 1)]

    def tag_at(self, lineno: int) -> Tag:
        return self.tags[self.position_at(lineno)]

    def drop(self, error: TemplateSyntaxError) -> None:
        """Report the tag that a syntax error is about, and remove it."""
        message = re.sub("[\ufdd3\ufdd5]", "the end of the tag", error.message or "")
        position = self.position_at(error.lineno)
        if block := UNCLOSED_BLOCK.search(message):
            position = self.unclosed(block[1], position)
            message = f"it is never closed with `{{% end{block[1]} %}}`."
        tag = self.tags.pop(position)
        self.chunks[position] = ""
        # The `endif` of a dropped `if` is no new mistake.
        if not (self.dropped_statement and _CONTINUATION.match(tag.source)):
            remedy = "Mend the Jinja, or put it in backticks to show it as it is."
            if spec := re.search(r":([-+,\d.]*[a-z%])\s*\}\}$", tag.source):
                remedy = f'To format a value, write `| fmt("{spec[1]}")`.'
            self.page.report(tag.line, f"Cannot read `{tag.source}`: {message}", remedy)
        self.dropped_statement |= tag.source.startswith("{%")

    def unclosed(self, statement: str, otherwise: int) -> int:
        opened = []
        for position, tag in self.tags.items():
            if match := re.match(rf"\{{%[-+]?\s*(end)?{statement}\b(?!(?<=set)[^|]*=)", tag.source):
                if not match[1]:
                    opened.append(position)
                elif opened:
                    opened.pop()
        return opened[-1] if opened else otherwise
