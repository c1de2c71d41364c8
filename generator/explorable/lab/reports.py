"""What passes between the build and a lab's process: plain data, readable without NumPy."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from explorable.cache import Cache
from explorable.lab.controls import Control


@dataclass(frozen=True)
class LabFile:
    """All that a process needs to open a lab."""

    path: Path
    source: str
    content: Path
    # A digest of the data files beside it and of the modules it could import.
    surroundings: str
    cache: Cache


@dataclass(frozen=True)
class Contents:
    controls: dict[str, Control]
    experiments: list[str]
    charts: list[str]
    # Module-level numbers and strings, which prose may quote.
    constants: dict[str, Any]


@dataclass(frozen=True)
class Reference:
    """A value named in prose, such as `descent(rate=1).x[steps]`."""

    root: str
    # None until the experiment is called; then its controls are fixed.
    pinned: tuple[tuple[str, Any], ...] | None = None
    # Attribute names and indices, in order. An index may be another reference.
    path: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Resolved:
    default: Any
    # How the page finds the value at other settings; None if no control affects it.
    recipe: dict[str, Any] | None
    keys: tuple[str, ...] = ()
    controls: tuple[str, ...] = ()


@dataclass(frozen=True)
class Routes:
    """The filters between a table and a chart's marks. filters.py makes and runs them."""

    # JSON: the Vega transforms on each way from the table.
    steps: str
    # The signals that no control affects, and the fields that the filters read.
    constants: dict[str, Any]
    fields: list[str]


@dataclass(frozen=True)
class TableUse:
    """What one chart needs of one table. None stands for every column, or for every row."""

    columns: frozenset[str] | None
    routes: Routes | None
    # The columns that must stay numbers, even where they are too large to be exact.
    quantities: frozenset[str]


@dataclass(frozen=True)
class ChartReport:
    name: str
    description: str
    path: Path
    line: int
    # Vega-Lite, with a parameter for each control and an empty named dataset for each table.
    spec: dict[str, Any]
    # Dataset and signal names, each to the "experiment/entry" or control that feeds it.
    tables: dict[str, str]
    signals: dict[str, str]
    # By "experiment/entry".
    uses: dict[str, TableUse]
    # The default setting's rows, as Vega data definitions.
    rows: dict[str, dict[str, Any]]
    controls: list[str]
    drag: str | None
    # The plot's height over its width, when the axes keep equal units.
    equal_aspect: float | None


@dataclass(frozen=True)
class AuditReport:
    name: str
    claim: str
    pinned: str
    settings: int
    checks: int
    passed: int
    source: str


@dataclass(frozen=True)
class Shipment:
    """The results a page needs: what it reads at once, and pieces it loads when they are due."""

    experiments: dict[str, Any]
    pieces: dict[str, bytes]
    # How the replays compared with the author's functions.
    samples: int
    largest_error: float
    sensitive: int
