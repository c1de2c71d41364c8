"""A table's columns as a chart gets them: flat, and in values that a browser can hold."""

import math
from typing import Any

import numpy as np

from explorable.formats import json_number
from explorable.results.arrays import common_shape
from explorable.results.transfer import kind_of

Columns = dict[str, Any]
LARGEST_EXACT = 2**53


def as_drawn(values: Any, numeric: bool = False) -> np.ndarray:
    """A float32 becomes the decimal that it prints as, and too large an integer its digits."""
    array: np.ndarray = np.asarray(values)
    if array.dtype.kind == "f" and array.dtype.itemsize < 8:
        return array.astype(str).astype(float)
    if kind_of(array) == "int" and array.size:
        large = (array > LARGEST_EXACT) | (array < -LARGEST_EXACT)
        if large.any() and numeric:
            return array.astype(float)
        if large.any():
            return np.where(large, array.astype(str).astype(object), array)
    if (
        array.dtype.kind in "UO"
        and encodable(text := "".join(map(str, array.ravel().tolist()))) != text
    ):
        return np.asarray(np.vectorize(encodable, [object])(array))
    return array


def encodable(value: Any) -> Any:
    """Text that was decoded with errors can hold halves of characters, which no file can."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def row_count(table: Columns) -> int:
    return math.prod(common_shape(table.values())) if table else 0


def flat(table: Columns) -> dict[str, np.ndarray]:
    shape = common_shape(table.values())
    return {name: flat_column(values, shape) for name, values in table.items()}


def flat_column(values: Any, shape: tuple[int, ...]) -> np.ndarray:
    return np.broadcast_to(values, shape).ravel()


def records(columns: dict[str, np.ndarray]) -> list[dict[str, Any]]:
    lists = [map(json_number, values.tolist()) for values in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def unbounded(columns: dict[str, np.ndarray]) -> list[str]:
    """The columns that hold an infinity or a NaN, which must be parsed back from text."""
    return [n for n, v in columns.items() if v.dtype.kind == "f" and not np.isfinite(v).all()]
