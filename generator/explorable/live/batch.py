"""Replaying a recording in NumPy, for many settings at once.

The settings lie along the last axis, which has length 1 where a value is the same for all. Then
broadcasting needs no help, and the inner loop of every operation is long and contiguous.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorable.errors import AuthorError
from explorable.live.recording import DTYPES, LARGEST_INTEGER, Node, Recording, Task

Array = NDArray[Any]
_HELD_AS = {"b": np.bool_, "i": np.float64, "f": np.float64}


def replay(recording: Recording, inputs: Mapping[str, Any]) -> dict[str, Array]:
    """The traced outputs. Every input and every output has a leading axis of settings."""
    count = max(map(len, inputs.values()), default=1)
    nodes = recording.nodes
    values: dict[int, Any] = {}

    def run(tasks: list[Task]) -> None:
        for number, body, spent in tasks:
            node = nodes[number]
            if node.op == "loop":
                values[number] = loop(node, body)
            elif node.op == "input":
                given = np.asarray(inputs[node.detail]).reshape(-1, *node.shape)
                values[number] = np.moveaxis(given, 0, -1).astype(_HELD_AS[node.kind], order="C")
            else:
                values[number] = _compute(node, [values[arg] for arg in node.args])
            for done in spent:
                del values[done]

    def loop(node: Node, body: list[Task]) -> list[Array]:
        (starts, states, results), steps = node.loop_args(), node.detail[1]
        state = [values[start] for start in starts]
        stacks = [np.empty((steps + 1, *part.shape[:-1], count), part.dtype) for part in state]
        for step in range(steps + 1):
            for stack, part in zip(stacks, state, strict=True):
                stack[step] = part
            if step < steps:
                values.update(zip(states, state, strict=True))
                run(body)
                state = [values[result] for result in results]
        return stacks

    def output(number: int) -> Array:
        value = values[number].astype(DTYPES[nodes[number].kind], copy=False)
        return np.moveaxis(np.broadcast_to(value, (*nodes[number].shape, count)), -1, 0)

    with np.errstate(all="ignore"):
        run(recording.schedule)
    return {name: output(number) for name, number in recording.results.items()}


def _compute(node: Node, args: list[Any]) -> Array:
    if node.op in _MOVES:
        return np.asarray(_MOVES[node.op](node, *args), _HELD_AS[node.kind])
    kernel = _KERNELS.get(node.op)
    computed = kernel(node, *args) if kernel else getattr(np, node.op)(*args, order="C")
    result: Array = np.asarray(computed, _HELD_AS[node.kind])
    if node.kind != "i":
        return result
    if not ((np.abs(result) <= LARGEST_INTEGER) & (result == np.trunc(result))).all():
        raise AuthorError(
            "At some setting an integer is not exact: it reaches 2**53, is made from an infinity "
            "or NaN, or is raised to a negative power.",
            "Compute with floats, or drop `live=True` to bake the experiment.",
        )
    return np.asarray(result + 0.0)  # Integers have no negative zero.


def _flat(array: Array) -> Array:
    return array.reshape(-1, array.shape[-1])


def _view(node: Node, source: Array) -> Array:
    source, (offset, *strides) = np.ascontiguousarray(source), node.detail
    row = source.shape[-1] * source.itemsize
    steps = (*(stride * row for stride in strides), source.itemsize)
    return np.ndarray((*node.shape, source.shape[-1]), source.dtype, source, offset * row, steps)


def _join(node: Node, *parts: Array) -> Array:
    count = max(part.shape[-1] for part in parts)
    joined, filled = np.empty((node.size, count), _HELD_AS[node.kind]), 0
    for part in map(_flat, parts):
        joined[filled : filled + len(part)] = part
        filled += len(part)
    return joined.reshape(*node.shape, count)


def _pick(_node: Node, source: Array, positions: Array) -> Array:
    rows = positions.astype(np.intp)
    if rows.shape[-1] == 1:
        return np.take(_flat(source), rows[..., 0], axis=0)
    count = source.shape[-1]
    return np.asarray(np.take(source, rows * count + np.arange(count)))


def _position(_node: Node, index: Array, length: Array) -> Array:
    outside = (index < -length) | (index >= length)
    if outside.any():
        raise AuthorError(
            f"At some setting index {index[outside][0]:.0f} is outside an axis of length "
            f"{length.item():.0f}.",
            "Keep it in range with `np.clip`.",
        )
    return np.where(index < 0, index + length, index)


def _accumulate(node: Node, rows: Array) -> Array:
    ufunc, result = getattr(np, node.detail), rows.copy()
    if len(rows) > rows[0].size:
        return np.asarray(ufunc.accumulate(rows))
    for index in range(1, len(rows)):  # Whole rows at a time beat NumPy's walk down each column.
        ufunc(result[index - 1], rows[index], out=result[index])
    return result


def _bitwise(node: Node, a: Array, b: Array) -> Array:
    dtype = DTYPES[node.kind]
    return np.asarray(getattr(np, node.op)(np.asarray(a, dtype), np.asarray(b, dtype)))


# These cannot make an inexact integer, so their results need no check.
_MOVES: dict[str, Callable[..., Any]] = {
    "constant": lambda node: np.frombuffer(node.detail).reshape(*node.shape, 1),
    "history": lambda node, stacks: stacks[node.detail],
    "view": _view,
    "gather": lambda node, a: _flat(a)[np.frombuffer(node.detail, np.int32).reshape(node.shape)],
    "join": _join,
    "pick": _pick,
    "where": lambda _, test, a, b: np.where(test, a, b),
    "sort": lambda _, rows: np.sort(rows, axis=0),
    "argsort": lambda _, rows: np.argsort(rows, axis=0, kind="stable"),
    "position": _position,
}
_KERNELS: dict[str, Callable[..., Array]] = {
    "reduce": lambda node, rows: getattr(np, node.detail).reduce(rows),
    "accumulate": _accumulate,
    "bitwise_and": _bitwise,
    "bitwise_or": _bitwise,
    "bitwise_xor": _bitwise,
}
