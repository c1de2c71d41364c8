"""Reading and rewriting Vega's expressions, without mistaking what is in quotes for code."""

import json
import re
from collections.abc import Callable, Iterator

from explorable.charts.walk import FieldPath

QUOTED = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
# A slash opens a pattern, and does not divide, where it starts an argument.
_PATTERN = r"(?<=[(,])\s*/(?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\])+/"
_STEP = rf"\s*(?:\.\s*([\w$]+)|\[\s*({QUOTED}|\d+)\s*\])"
# A row, with as much of the way into it as is spelt out.
DATUM = rf"(?<![\w$])datum(?![\w$])(?:{_STEP})*"
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_LETTERS = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0", strict=True))


def find(pattern: str, expression: str) -> Iterator[re.Match[str]]:
    matches = re.finditer(_in_code(pattern), expression)
    return (match for match in matches if match["code"] is not None)


def replace(pattern: str, new: Callable[[re.Match[str]], str], expression: str) -> str:
    return re.sub(_in_code(pattern), lambda m: m[0] if m["code"] is None else new(m), expression)


def paths_read(expression: str) -> list[FieldPath]:
    """What it reads of a row. An empty path is the whole row, or a field that is computed."""
    return [datum_path(match[0]) for match in find(DATUM, expression)]


def datum_path(text: str) -> FieldPath:
    path = tuple(name or unquoted(key) for name, key in re.findall(_STEP, text))
    # A mark that is drawn from another mark finds the row one step further in.
    return path[1:] if path[:1] == ("datum",) and len(path) > 1 else path


def datum(path: FieldPath) -> str:
    """An expression for a field, which is undefined if anything on the way to it is."""
    steps = [f"[{json.dumps(key, ensure_ascii=False)}]" for key in path]
    return " && ".join("datum" + "".join(steps[: n + 1]) for n in range(len(steps)))


def unquoted(literal: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2]
        return chr(int(code, 16)) if code else _LETTERS.get(escape[3], escape[3])

    text = _ESCAPE.sub(character, literal[1:-1] if literal[0] in "'\"" else literal)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def rewrite_calls(expression: str, call: Callable[[str, list[str]], str]) -> str:
    """With each call, innermost first, replaced by `call` of its name and its arguments' text."""
    opened: list[tuple[str, list[str]]] = [("", [""])]
    for match in re.finditer(rf"{QUOTED}|{_PATTERN}|[\w$]+\s*\(|[\w$]+|.", expression, re.DOTALL):
        token = match[0]
        if token[-1] in "([{":
            opened.append((token, [""]))
        elif token == ",":
            opened[-1][1].append("")
        elif token in ")]}" and len(opened) > 1:
            start, parts = opened.pop()
            name = start[:-1].strip()
            opened[-1][1][-1] += call(name, parts) if name else start + ",".join(parts) + token
        else:
            opened[-1][1][-1] += token
    return "".join(start + ",".join(parts) for start, parts in opened)


def _in_code(pattern: str) -> str:
    return rf"(?P<code>{pattern})|{QUOTED}|{_PATTERN}"
