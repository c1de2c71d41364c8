"""What an experiment returns: named entries, each a number, a string, an array or a table."""

import numbers
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from explorable.errors import AuthorError, suggest
from explorable.live import as_array, is_traced

# A result taken apart into arrays, keyed "entry" or "entry/column".
Leaves = dict[str, Any]


class Table(dict[str, Any]):
    """Columns that broadcast against each other. They read as attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        raise AttributeError(f"This table has no column `{name}`. {suggest(name, self)}")


class Result:
    """An experiment's entries at one setting. Each read is a copy, so no reader can alter them."""

    def __init__(self, name: str, entries: dict[str, Any]) -> None:
        self._name, self._entries = name, entries

    def __getitem__(self, name: str) -> Any:
        if name not in self._entries:
            raise AuthorError(f"`{self._name}` has no entry `{name}`.", suggest(name, self))
        entry = self._entries[name]
        if isinstance(entry, AuthorError):
            raise entry
        return _copy(entry)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __repr__(self) -> str:
        return f"{self._name}({self._entries!r})"


def to_result(name: str, returned: object) -> Result:
    if isinstance(returned, Result):
        return Result(name, returned._entries)
    if not isinstance(returned, Mapping):
        raise AuthorError(
            f"`{name}` returned {type(returned).__name__}, not a dict.",
            'Name its results: return {"x": x}.',
        )
    for key in returned:
        if not isinstance(key, str) or "/" in key:
            raise AuthorError(f"`{name}` has an entry named {key!r}.", "Use a plain word.")
    return Result(name, {key: _entry(f"{name}.{key}", value) for key, value in returned.items()})


def leaves_of(result: Result) -> Leaves:
    leaves = {}
    for name, entry in result._entries.items():
        if _is_frame(entry):
            entry = {str(c): _array(f"{name}.{c}", entry[c]) for c in entry.columns}
        if isinstance(entry, dict):
            leaves.update({f"{name}/{column}": values for column, values in entry.items()})
        else:
            leaves[name] = entry
    return leaves


def from_leaves(name: str, leaves: Leaves) -> Result:
    entries: dict[str, Any] = {}
    for key, values in leaves.items():
        entry, slash, column = key.partition("/")
        if isinstance(values, AuthorError) or not slash:
            entries[entry] = values
        elif not isinstance(entries.get(entry), AuthorError):
            entries.setdefault(entry, Table())[column] = values
    return Result(name, entries)


def with_frames_of(original: Result, rebuilt: Result) -> Result:
    """`rebuilt`, with each table that was a DataFrame in `original` a DataFrame again."""
    frames = {name: entry for name, entry in original._entries.items() if _is_frame(entry)}
    return Result(rebuilt._name, rebuilt._entries | frames)


def table_in(leaves: Leaves, entry: str) -> dict[str, Any]:
    prefix = f"{entry}/"
    return {key.removeprefix(prefix): v for key, v in leaves.items() if key.startswith(prefix)}


def flat_columns(table: dict[str, Any]) -> dict[str, np.ndarray]:
    """A table's columns broadcast and flattened, one element to a row."""
    return dict(zip(table, map(np.ravel, np.broadcast_arrays(*table.values())), strict=True))


def same(first: Any, second: Any) -> bool:
    first, second = np.asarray(first), np.asarray(second)
    kind = first.dtype.kind
    return kind == second.dtype.kind and np.array_equal(first, second, equal_nan=kind == "f")


def _entry(name: str, value: Any) -> Any:
    if _is_frame(value):
        # A pandas index with a name, as groupby leaves, is data.
        named = any(getattr(getattr(value, "index", None), "names", ()))
        frame = value.reset_index() if named else _copy(value)
        leaves_of(Result(name, {name: frame}))  # So that a bad column is blamed on its experiment.
        return frame
    if not isinstance(value, Mapping):
        return _array(name, value)
    table = Table({str(key): _array(f"{name}.{key}", column) for key, column in value.items()})
    shapes = {key: getattr(column, "shape", ()) for key, column in table.items()}
    try:
        np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"`{key}` {shape}" for key, shape in shapes.items())
        raise AuthorError(
            f"The columns of `{name}` do not broadcast against each other: {listed}.",
            "Give them one length, or add an axis with column[:, None].",
        ) from None
    return table


def _array(name: str, value: Any) -> Any:
    if isinstance(value, str | float):
        return value
    try:
        array = as_array(value)
    except ValueError:
        raise AuthorError(
            f"The rows of `{name}` differ in length.", "Pad them, or make it a table."
        ) from None
    if is_traced(array):
        return array
    if array.dtype.kind == "O":
        array = _from_objects(name, array)
    elif array.dtype.kind == "M":
        array = np.datetime_as_string(array.astype("datetime64[ms]"))
    elif array.dtype.kind not in "biufU":
        raise AuthorError(
            f"`{name}` holds {array.dtype} values, which a page cannot show.",
            "Return real numbers, booleans or text.",
        )
    return array.copy() if array.ndim else array[()]


def _from_objects(name: str, array: np.ndarray) -> np.ndarray:
    """Object arrays come from DataFrames and from lists with gaps."""
    items = [
        None if str(v) in ("nan", "<NA>", "NaT") and not isinstance(v, str) else v
        for v in array.flat
    ]
    present = [item for item in items if item is not None]
    if array.ndim or present:
        if all(isinstance(item, numbers.Real) for item in present):
            return np.array(items, dtype=float).reshape(array.shape)
        if all(isinstance(item, str) or hasattr(item, "isoformat") for item in present):
            texts = [v if v is None or isinstance(v, str) else v.isoformat() for v in items]
            return np.array(texts, dtype=object).reshape(array.shape)
    found = " and ".join(sorted({type(item).__name__ for item in present})) or "None"
    if found == "dict":
        raise AuthorError(
            f"`{name}` is a list of rows.", "Return a dict of columns, or a DataFrame."
        )
    raise AuthorError(
        f"`{name}` holds {found}.",
        "Use numbers (np.nan for none) or text, of one kind; .astype(str) turns labels into text.",
    )


def _is_frame(value: object) -> bool:
    return hasattr(type(value), "columns")


def _copy(entry: Any) -> Any:
    if isinstance(entry, Table):
        return Table({key: _copy(column) for key, column in entry.items()})
    return entry.copy() if hasattr(entry, "copy") else entry
