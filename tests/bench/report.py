"""Figures as Markdown tables, with each target's ratio and whether it is met."""

import itertools
from dataclasses import dataclass

OURS = "explorable"


@dataclass(frozen=True)
class Row:
    what: str
    unit: str
    # By tool.
    values: dict[str, float]
    # Our figure may be at most this share of a peer's or, under the name "", this much.
    targets: dict[str, float]

    def verdicts(self):
        for peer, bound in self.targets.items():
            if peer and peer not in self.values:
                yield f"≤ {bound:g}× {peer}: not measured"
                continue
            found = self.values[OURS] / self.values[peer] if peer else self.values[OURS]
            verdict = "met" if found <= bound else "**missed**"
            if peer:
                yield f"{found:.2f}× {peer} (≤ {bound:g}): {verdict}"
            else:
                yield f"≤ {bound:g} {self.unit}: {verdict}"


def number(value, unit):
    return f"{value:,.0f} {unit}" if value >= 10 else f"{value:.2f} {unit}"


def print_table(title, header, rows):
    print(f"\n## {title}\n")
    for cells in itertools.chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(cells)} |", flush=True)


def print_rows(title, rows):
    tools = list(dict.fromkeys(tool for row in rows for tool in row.values))
    cells = [
        [
            row.what,
            *(number(row.values[tool], row.unit) if tool in row.values else "" for tool in tools),
            "; ".join(row.verdicts()),
        ]
        for row in rows
    ]
    print_table(title, ["", *tools, "Ratio and target"], cells)
