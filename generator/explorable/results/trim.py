"""Cutting an experiment's tables down to what charts draw."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorable.protocol import Routes, TableUse
from explorable.results.arrays import common_shape
from explorable.results.columns import Columns, as_drawn, flat_column, row_count
from explorable.results.entries import Leaves, entry_name, leaves_named, table_in
from explorable.system import javascript

# What charts need of an experiment, by entry. One that is a parameter, not a table, has no uses.
Uses = dict[str, list[TableUse]]
# Stands in for dropped columns that decided how many rows there are. downloads.js leaves it out.
PLACEHOLDER = "_row"
_ROWS_AT_ONCE = 200_000


def rows_kept(routes: Routes, table: dict[str, list[Any]] | list[Any], count: int) -> list[bool]:
    """Which rows pass the filters, by Vega's own code. `table` is columns or rows."""
    flags = javascript.call(
        "parser.js", "parser.rowsKept", routes.steps, routes.constants, table, count
    )
    return [flag == "1" for flag in flags]


def trimmed(tables: Sequence[Columns], uses: Sequence[TableUse]) -> list[Columns]:
    """One table at several settings, with only the columns and rows that some use needs."""
    names = [n for n in dict.fromkeys(n for table in tables for n in table) if is_used(n, uses)]
    numeric = {name for use in uses for name in use.quantities}
    shapes = [common_shape(table.values()) if row_count(table) else (0,) for table in tables]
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
                kept[at] = {n: flat_column(v, shapes[at])[mask] for n, v in kept[at].items()}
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
        if not each:
            for leaves, result in zip(kept, results, strict=True):
                leaves |= {entry: as_drawn(result[entry])} | leaves if entry in result else {}
            continue
        others = frozenset(name for leaves in kept for name in table_in(leaves, entry))
        each = [*each, TableUse(others, None, others)] if others else each
        tables = trimmed([table_in(leaves, entry) for leaves in results], each)
        for leaves, table in zip(kept, tables, strict=True):
            leaves |= leaves_named(entry, table) | leaves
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
    outputs = [key for key in shapes if key in whole or key in uses]
    for entry, each in uses.items():
        drawn = [name for name in table_in(dict(shapes), entry) if is_used(name, each)]
        outputs += leaves_named(entry, dict.fromkeys(drawn))
    computed = set(map(entry_name, outputs))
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
    have = common_shape(kept.values())
    have = (1,) * (len(shape) - len(have)) + have
    if kept and have == shape:
        return {}
    missing = [1 if length == other else length for length, other in zip(shape, have, strict=True)]
    return {PLACEHOLDER: np.zeros(missing, int)}


def _masks(tables: list[Columns], shapes: list[tuple[int, ...]], routes: Routes) -> list[Any]:
    """Which rows stay at each setting. Settings alike in what the filters read are tested once."""
    batches: dict[tuple[str, ...], dict[object, tuple[int, Columns]]] = {}
    keys = []
    for table, shape in zip(tables, shapes, strict=True):
        read = {name: table[name] for name in routes.fields if name in table}
        keys.append((shape, *((n, v.shape, v.dtype, _content(v)) for n, v in read.items())))
        batch = batches.setdefault(tuple(read), {})
        if keys[-1] not in batch:
            batch[keys[-1]] = math.prod(shape), {n: flat_column(v, shape) for n, v in read.items()}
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
