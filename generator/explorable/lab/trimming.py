"""Cutting an experiment's tables down to what charts draw, in values that a browser can hold."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorable.lab.filters import rows_kept
from explorable.lab.reports import ChartReport, Routes, TableUse
from explorable.lab.results import Leaves, table_in

Columns = dict[str, Any]
# What charts need of an experiment's tables, by entry.
Uses = dict[str, list[TableUse]]
# Stands in for dropped columns that decided how many rows there are. downloads.js leaves it out.
PLACEHOLDER = "_row"
LARGEST_EXACT = 2**53
_ROWS_AT_ONCE = 200_000


def table_uses(charts: Iterable[ChartReport]) -> dict[str, Uses]:
    """By experiment."""
    uses: dict[str, Uses] = {}
    for chart in charts:
        for key, use in chart.uses.items():
            experiment, entry = key.split("/")
            uses.setdefault(experiment, {}).setdefault(entry, []).append(use)
    return uses


def trimmed(tables: Sequence[Columns], uses: Sequence[TableUse]) -> list[Columns]:
    """One table at several settings, with only the columns and rows that some use needs."""
    names = [n for n in dict.fromkeys(n for table in tables for n in table) if is_used(n, uses)]
    numeric = {name for use in uses for name in use.quantities}
    shapes = [_shape(table.values()) if row_count(table) else (0,) for table in tables]
    kept = [
        {n: as_drawn(table[n], n in numeric) for n in names if n in table}
        if all(shape)
        else {n: np.empty(0) for n in names}
        for table, shape in zip(tables, shapes, strict=True)
    ]
    if all(use.routes for use in uses):
        masks = [_masks(kept, shapes, routes) for routes in (u.routes for u in uses) if routes]
        for at, each in enumerate(zip(*masks, strict=True)):
            if not (mask := np.logical_or.reduce(each)).all():
                kept[at] = {n: _flat(v, shapes[at])[mask] for n, v in kept[at].items()}
                shapes[at] = (int(mask.sum()),)
    fillers = [placeholder(shape, table) for shape, table in zip(shapes, kept, strict=True)]
    if any(fillers):
        return [t | {PLACEHOLDER: np.array(0)} | f for t, f in zip(kept, fillers, strict=True)]
    return kept


def trimmed_results(results: Sequence[Leaves], uses: Uses, whole: Container[str]) -> list[Leaves]:
    """An experiment's results at several settings, with only what the page needs.

    The leaves in `whole` are read by more than charts, so they stay as they are, and the rest of
    their table keeps its rows.
    """
    kept = [{key: v for key, v in leaves.items() if key in whole} for leaves in results]
    for entry, each in uses.items():
        others = frozenset(name for leaves in kept for name in table_in(leaves, entry))
        each = [*each, TableUse(others, None, others)] if others else each
        tables = trimmed([table_in(leaves, entry) for leaves in results], each)
        for leaves, table in zip(kept, tables, strict=True):
            leaves |= {f"{entry}/{name}": values for name, values in table.items()} | leaves
    return kept


def trimmed_recording(
    constants: Leaves,
    shapes: Mapping[str, tuple[int, ...]],
    uses: Uses,
    whole: Container[str],
) -> tuple[Leaves, list[str]]:
    """The same for a live experiment: its constants, and which outputs of those in `shapes` stay.

    A table keeps its rows if the page computes any column that is drawn.
    """
    outputs = [key for key in shapes if key in whole]
    for entry, each in uses.items():
        drawn = [name for name in table_in(dict(shapes), entry) if is_used(name, each)]
        outputs += [f"{entry}/{name}" for name in drawn]
    computed = {key.split("/")[0] for key in outputs}
    uses = {
        entry: [replace(use, routes=None) for use in each] if entry in computed else each
        for entry, each in uses.items()
    }
    blanks = {key: np.broadcast_to(0, shape) for key, shape in shapes.items()}
    [kept] = trimmed_results([constants | blanks], uses, whole)
    return {key: values for key, values in kept.items() if key not in shapes}, outputs


def is_used(column: str, uses: Sequence[TableUse]) -> bool:
    return any(use.columns is None or column in use.columns for use in uses)


def placeholder(shape: tuple[int, ...], kept: Columns) -> Columns:
    """What `kept` needs beside it, if anything, to broadcast to as many rows as `shape` has."""
    have = _shape(kept.values())
    have = (1,) * (len(shape) - len(have)) + have
    if kept and have == shape:
        return {}
    missing = [1 if length == other else length for length, other in zip(shape, have, strict=True)]
    return {PLACEHOLDER: np.zeros(missing, int)}


def as_drawn(values: Any, numeric: bool = False) -> np.ndarray:
    """A float32 becomes the decimal that it prints as, and too large an integer its digits."""
    array = np.asarray(values)
    if array.dtype.kind == "f" and array.dtype.itemsize < 8:
        return array.astype(str).astype(float)
    if array.dtype.kind in "iu" and array.size:
        large = (array > LARGEST_EXACT) | (array < -LARGEST_EXACT)
        if large.any() and numeric:
            return array.astype(float)
        if large.any():
            return np.where(large, array.astype(str).astype(object), array)
    if (
        array.dtype.kind in "UO"
        and encodable(text := "".join(map(str, array.ravel().tolist()))) != text
    ):
        return np.vectorize(encodable, [object])(array)
    return array


def encodable(value: Any) -> Any:
    """Text that was decoded with errors can hold halves of characters, which no file can."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def row_count(table: Columns) -> int:
    return math.prod(_shape(table.values())) if table else 0


def flat(table: Columns) -> dict[str, np.ndarray]:
    shape = _shape(table.values())
    return {name: _flat(values, shape) for name, values in table.items()}


def _masks(tables: list[Columns], shapes: list[tuple[int, ...]], routes: Routes) -> list[Any]:
    """Which rows stay at each setting. Settings alike in what the filters read are tested once."""
    batches: dict[tuple[str, ...], dict[object, tuple[int, Columns]]] = {}
    keys = []
    for table, shape in zip(tables, shapes, strict=True):
        read = {name: table[name] for name in routes.fields if name in table}
        keys.append((shape, *((n, v.shape, v.dtype, _content(v)) for n, v in read.items())))
        batch = batches.setdefault(tuple(read), {})
        if keys[-1] not in batch:
            batch[keys[-1]] = math.prod(shape), {n: _flat(v, shape) for n, v in read.items()}
    masks: dict[object, np.ndarray] = {}
    for names, batch in batches.items():
        pending = list(batch.items())
        step = max(1, _ROWS_AT_ONCE // max(1, *(count for count, _ in batch.values())))
        for start in range(0, len(pending), step):
            some = dict(pending[start : start + step])
            columns = {n: [v for _, t in some.values() for v in t[n].tolist()] for n in names}
            ends = np.cumsum([count for count, _ in some.values()])
            flags = np.array(rows_kept(routes, columns, int(ends[-1])), bool)
            masks |= zip(some, np.split(flags, ends[:-1]), strict=True)
    return [masks[key] for key in keys]


def _content(values: np.ndarray) -> object:
    return tuple(values.flat) if values.dtype.kind == "O" else values.tobytes()


def _shape(columns: Iterable[Any]) -> tuple[int, ...]:
    return np.broadcast_shapes(*{np.shape(values) for values in columns})


def _flat(values: Any, shape: tuple[int, ...]) -> np.ndarray:
    return np.broadcast_to(values, shape).ravel()
