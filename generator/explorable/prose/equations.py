"""LaTeX's numbering of equations, and the labels that references look up."""

import re
from dataclasses import dataclass, field

from explorable.errors import AuthorError, suggest
from explorable.prose import tex

_ENVIRONMENT = re.compile(
    r"\\begin\{(?P<name>equation|displaymath|multline|align|flalign|alignat|gather|eqnarray)"
    r"(?P<star>\*?)\}(?P<body>.*)\\end\{(?P=name)(?P=star)\}",
    re.DOTALL,
)
_LABEL = re.compile(r"\\label\s*(?=\{)")
_TAG = re.compile(r"\\tag(\*?)\s*(?=\{)")
_NO_NUMBER = re.compile(r"\\(?:nonumber|notag)(?![a-zA-Z])")


@dataclass(frozen=True)
class Target:
    kind: str
    number: str
    id: str

    def text(self, command: str) -> str:
        """What `\\ref`, `\\eqref` or one of the forms that name their kind shows."""
        forms = {"ref": self.number, "eqref": f"({self.number})"}
        return forms.get(command, f"{self.kind}\N{NO-BREAK SPACE}{self.number}")


class Labels:
    def __init__(self) -> None:
        self.targets: dict[str, Target] = {}

    def add(self, label: str, kind: str, number: str) -> str:
        label = label.strip()
        if label in self.targets:
            raise AuthorError(f"The label `{label}` is used twice.", "Rename one of them.")
        self.targets[label] = Target(kind, number, re.sub(r"\s+", "-", label))
        return self.targets[label].id

    def find(self, label: str) -> Target:
        if (target := self.targets.get(label.strip())) is None:
            advice = r'Put `\label{…}` in an equation, or `label="…"` in a figure.'
            raise AuthorError(f"Unknown label `{label}`.", suggest(label, self.targets, advice))
        if not target.number:
            remedy = r"Remove its `*` or `\nonumber`, or give it a `\tag{…}`."
            raise AuthorError(f"`{label}` labels something that has no number.", remedy)
        return target


@dataclass
class Equation:
    r"""A displayed formula in which every number is an explicit `\tag`."""

    tex: str = ""
    # Each label with its row's number, and each number as shown.
    labels: list[tuple[str, str]] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)


class Numbering:
    def __init__(self) -> None:
        self.count = 0

    def equation(self, source: str) -> Equation:
        equation = Equation()
        if not (match := _ENVIRONMENT.search(source)):
            equation.tex = self.row(source, bool(_LABEL.search(source)), equation)
            return equation
        name, body = match["name"], match["body"]
        numbered = not match["star"] and name != "displaymath"
        before, after = source[: match.start()], source[match.end() :]
        if name in ("equation", "displaymath", "multline"):
            body = rf"\begin{{gathered}}{body}\end{{gathered}}" if name == "multline" else body
            equation.tex = self.row(before + body + after, numbered, equation)
            return equation
        # A label written just outside the environment belongs to the nearest row.
        before, early = tex.extract(before, _LABEL)
        after, late = tex.extract(after, _LABEL)
        rows = tex.split(body, r"\\")
        if len(rows) > 1 and not rows[-1].strip():
            rows.pop()
        for index, outside in ((0, early), (-1, late)):
            rows[index] += "".join(rf"\label{{{label}}}" for _, label in outside)
        if name == "eqnarray":
            rows = [_two_columns(row) for row in rows]
        body = r"\\".join(self.row(row, numbered, equation) for row in rows)
        name = name if name in ("gather", "alignat") else "align"
        equation.tex = rf"{before}\begin{{{name}*}}{body}\end{{{name}*}}{after}"
        return equation

    def row(self, row: str, numbered: bool, equation: Equation) -> str:
        row, labels = tex.extract(row, _LABEL)
        row, tags = tex.extract(row, _TAG)
        row, suppressed = _NO_NUMBER.subn(" ", row)
        star = number = ""
        if tags:
            star, number = tags[-1][0][1], tags[-1][1]
        elif numbered and not suppressed:
            self.count += 1
            number = str(self.count)
        equation.labels += [(label, number) for _, label in labels]
        if not number:
            return row
        equation.tags.append(number if star else f"({number})")
        return rf"{row} \tag{star}{{{number}}}"


def _two_columns(row: str) -> str:
    """`a &=& b` as `a &= b`."""
    left, *rest = tex.split(row, "&")
    return f"{left}&{' '.join(rest)}" if rest else left
