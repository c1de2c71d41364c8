"""The eigenvalues of a small matrix that need not be symmetric, by the shifted QR algorithm."""

from typing import Any

import numpy as np

from explorable.live.loops import last_state
from explorable.live.traced import lift

# A step finds about a third of an eigenvalue. The spare ones are for repeated eigenvalues.
_STEPS_EACH, _SPARE_STEPS = 10, 30


def eigenvalues(a: Any) -> Any:
    """Complex, and in no order. They are NaN if the steps did not suffice."""
    n = a.shape[-1]
    if n == 1:
        return a[..., 0].astype(complex)
    a = _balanced(a)
    largest = abs(a).max((-2, -1), keepdims=True)
    scale = np.where(largest == 0, 1, _power_of_two(largest))
    count = np.zeros((*a.shape[:-2], 1, 1), int)
    start = (_hessenberg(a / scale).astype(complex), count + n - 1, count)
    h, last, _ = last_state(_step, start, _STEPS_EACH * n + _SPARE_STEPS)
    return np.where(last[..., 0] == 0, h.diagonal(0, -2, -1) * scale[..., 0], np.nan)


def _power_of_two(x: Any) -> Any:
    """The nearest one. Scaling by it rounds nothing."""
    return 2.0 ** np.rint(np.log2(x))


def _balanced(a: Any) -> Any:
    """A similar matrix whose rows and columns are of like size, as if in better units."""
    off_diagonal = ~np.eye(a.shape[-1], dtype=bool)

    def rescale(state: Any) -> Any:
        size = abs(state[0]) * off_diagonal
        rows, columns = size.sum(-1), size.sum(-2)
        factor = _power_of_two(np.where((rows > 0) & (columns > 0), rows / columns, 1) ** 0.25)
        return (state[0] * factor[..., None, :] / factor[..., None],)

    return last_state(rescale, (a,), 12)[0]


def _hessenberg(a: Any) -> Any:
    """A similar matrix with zeros below the first subdiagonal, by Householder's reflections."""
    rows = np.arange(a.shape[-1])[:, None]
    for column in range(len(rows) - 2):
        x, top = a[..., column, None] * (rows > column), a[..., column + 1, column, None, None]
        mirror = x + np.copysign(np.sqrt((x * x).sum(-2, keepdims=True)), top) * (
            rows == column + 1
        )
        square = (mirror * mirror).sum(-2, keepdims=True)
        doubled = np.where(square == 0, 0, 2 * mirror / square)
        a = a - doubled * (mirror * a).sum(-2, keepdims=True)
        a = a - (a * mirror.mT).sum(-1, keepdims=True) * doubled.mT
    return np.triu(a, -1)


def _step(state: Any) -> Any:
    """Rows after `last` are done. `tries` counts the steps since one was added to them."""
    h, last, tries = state
    n = h.shape[-1]
    rows = np.arange(n)[:, None]

    def entry(row: Any, column: Any) -> Any:
        return np.where((rows == row) & (column == rows.T), h, 0).sum((-2, -1), keepdims=True)

    done = (last > 0) & (abs(entry(last, last - 1)) < 1e-15)
    last, tries = last - done, np.where(done, 0, tries + 1)
    shift = _shift([entry(last - up, last - left) for up in (1, 0) for left in (1, 0)], tries)

    h, rotations = lift(h - shift * np.eye(n)), []
    for row in range(n - 1):
        upper, lower = h[..., row, None, :].copy(), h[..., row + 1, None, :].copy()
        x, y = upper[..., row, None], lower[..., row, None]
        size = np.hypot(abs(x), abs(y))
        idle = (row >= last) | (abs(y) < 1e-18)
        cos, sin = np.where(idle, 1, x * (1 / size)), np.where(idle, 0, y * (1 / size))
        h[..., row, None, :] = cos.conj() * upper + sin.conj() * lower
        h[..., row + 1, None, :] = cos * lower - sin * upper
        rotations.append((cos, sin))
    h = np.triu(h)
    for column, (cos, sin) in enumerate(rotations):
        left, right = h[..., column, None].copy(), h[..., column + 1, None].copy()
        h[..., column, None] = left * cos + right * sin
        h[..., column + 1, None] = right * cos.conj() - left * sin.conj()
    return h + shift * np.eye(n), last, tries


def _shift(corner: list[Any], tries: Any) -> Any:
    """Wilkinson's: the eigenvalue of [[a, b], [c, d]] that is nearer to d."""
    a, b, c, d = corner
    half = (a - d) * 0.5
    root = np.sqrt(half * half + b * c)
    far = np.where((half.conj() * root).real < 0, half - root, half + root)
    nearer = d - np.where(far == 0, 0, b * c / far)
    # That shift leaves some matrices as they are, such as a cycle's, so now and then take another.
    return np.where(tries % 8 == 7, d + abs(c) * (0.6 + 0.45j), nearer)
