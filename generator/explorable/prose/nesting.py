"""Which lists, call-outs and notes a line is inside, however its author indents."""

import re
from collections import defaultdict
from dataclasses import dataclass

from explorable.prose.pieces import TOKEN, Code, Figure, Page

QUOTES = re.compile(r"(?:[ \t]*+> ?)*+")
ITEM = re.compile(r"(?:[-+*]|\d{1,9}[.)])[ \t]+(?=\S)")
_RULE = re.compile(r"([-*])(?: *+\1){2,}+ *$")
_CALL_OUT = re.compile(r'(?:!!!|\?\?\?\+?|===[+!]*) +[\w"]')
_NOTE = re.compile(rf"(?:\[\^[^\]\s]+\]|{TOKEN.pattern}):")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ |:-]+$")


@dataclass(frozen=True)
class Line:
    # How many containers enclose the line, not counting one that it opens.
    depth: int
    is_code: bool = False
    # It opens a list or call-out directly under other text.
    interrupts: bool = False


@dataclass(frozen=True)
class _Container:
    indent: int
    is_item: bool


class Nesting:
    """Reads lines in order. Anything indented two columns past a marker belongs to it."""

    def __init__(self) -> None:
        self.open: list[_Container] = []
        self.after_blank = True

    def read(self, line: str) -> Line:
        text = line.lstrip(" \t")
        after_blank, self.after_blank = self.after_blank, not text
        if not text:
            return Line(len(self.open))
        indent = len(line[: len(line) - len(text)].expandtabs(4))
        depth = sum(indent >= container.indent + 2 for container in self.open)
        margin = self.open[depth - 1].indent + 4 if depth else 0
        if after_blank and indent >= margin + 4:
            del self.open[depth:]
            self.after_blank = True
            return Line(depth, is_code=True)

        has_sibling = depth < len(self.open) and self.open[depth].is_item
        is_item = bool(ITEM.match(text)) and not _RULE.match(text)
        if is_item and text[0].isdigit() and not (after_blank or has_sibling):
            # A sentence may wrap just before "1984. Then …".
            is_item = text.startswith(("1.", "1)"))
        if is_item or _CALL_OUT.match(text) or (not depth and _NOTE.match(text)):
            self.open[depth:] = [_Container(indent, is_item)]
            opens_list = (
                is_item and not has_sibling and not (depth and self.open[depth - 1].is_item)
            )
            return Line(depth, interrupts=not after_blank and (opens_list or not is_item))
        if after_blank or text.startswith("#"):
            del self.open[depth:]
        return Line(depth)


def regularize(text: str, page: Page) -> str:
    """Give shielded text the four-column indents and blank lines that Python-Markdown demands."""
    nestings: defaultdict[int, Nesting] = defaultdict(Nesting)
    lines = text.split("\n")
    result: list[str] = []
    in_list_paragraph = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        quotes, rest = split_quotes(line)
        nesting = nestings[quotes.count(">")]
        if not line.strip():
            for each in nestings.values():
                each.read("")
        after_blank = nesting.after_blank
        place = nesting.read(rest)
        rest = rest.lstrip(" \t")
        if quotes and not quotes.startswith(">"):
            outer = nestings[0].read(line)
            quotes = "    " * outer.depth + quotes.lstrip()
        is_item = bool(ITEM.match(rest))
        is_block = bool(TOKEN.fullmatch(rest.rstrip())) and isinstance(
            page.piece(rest.rstrip()), Code | Figure
        )
        opens_table = "|" in rest and bool(_TABLE_RULE.match(split_quotes(following)[1]))
        # An item directly under a later paragraph of the previous one would join that paragraph.
        resumes_list = is_item and in_list_paragraph
        if place.interrupts or is_block or opens_table or resumes_list:
            result.append(quotes)
        if rest:
            in_paragraph = in_list_paragraph or after_blank or is_block or opens_table
            in_list_paragraph = bool(place.depth) and not is_item and in_paragraph
        if is_item and nesting.open and nesting.open[-1].is_item:
            rest = re.sub(r"^(\d+)\)", r"\1.", rest)
        result.append(quotes + "    " * place.depth + rest)
        if is_block:
            result.append(quotes)
            nesting.read("")
    return "\n".join(result)


def split_quotes(line: str) -> tuple[str, str]:
    """A line's leading `>` marks, and the rest."""
    rest = QUOTES.sub("", line, count=1)
    return line[: len(line) - len(rest)], rest
