"""Singular values, and the routines that rest on them."""

import math
from typing import Any

import numpy as np

from explorable.live.loops import iterate
from explorable.live.traced import lift

# Columns whose cosine is below this are left alone. Turning them would only stir up the others.
_ORTHOGONAL = 4e-16


def _sweeps(columns: int) -> int:
    """Most matrices need about 8. Repeated or widely spread singular values need nearly all."""
    return max(10, round(6 * math.log2(columns)) - 7) if columns > 2 else 2


def _orthogonalised(a: Any) -> tuple[Any, Any]:
    """A V and V, for a rotation V that makes the columns of A V orthogonal (one-sided Jacobi)."""
    *stack, rows, columns = a.shape
    half = (columns + 1) // 2
    start = np.concatenate([a, np.broadcast_to(np.eye(columns), (*stack, columns, columns))], -2)
    start = np.pad(start, [(0, 0)] * (a.ndim - 1) + [(0, columns % 2)])
    # Columns change partners as in a round-robin tournament, so that every pair meets.
    seats = [0, half, *range(1, half - 1), *range(half + 1, 2 * half), half - 1]

    def rotate(both: Any) -> Any:
        left, right = both[..., :half], both[..., half:]
        x, y = left[..., :rows, :], right[..., :rows, :]
        overlap, xx, yy = (product.sum(-2, keepdims=True) for product in (x * y, x * x, y * y))
        done = abs(overlap) <= _ORTHOGONAL * np.sqrt(xx) * np.sqrt(yy)
        angle = np.where(done, 0, np.arctan(2 * overlap / (xx - yy)) / 2)
        cos, sin = np.cos(angle), np.sin(angle)
        turned = np.concatenate([cos * left + sin * right, cos * right - sin * left], -1)
        return turned[..., seats] if half > 1 else turned

    def sweep(both: Any) -> Any:
        return iterate(rotate, both, steps=2 * half - 1)[-1]

    end = iterate(sweep, start, steps=_sweeps(columns))[-1]
    return end[..., :rows, :columns], end[..., rows:, :columns]


def svdvals(x: Any) -> Any:
    a = lift(x).astype(float)
    columns, _ = _orthogonalised(a if a.shape[-2] >= a.shape[-1] else a.mT)
    return np.sort(np.linalg.norm(columns, axis=-2))[..., ::-1]


def eigvalsh(a: Any) -> Any:
    a = lift(a).astype(float)
    symmetric = np.tril(a) + np.tril(a, -1).mT
    _, vectors = _orthogonalised(symmetric + _bound(symmetric) * np.eye(a.shape[-1]))
    return np.sort((vectors * (symmetric @ vectors)).sum(-2))


def eigh(a: Any, triangle: str) -> tuple[Any, Any]:
    """With whatever signs the rotations leave, as has `svd`; linalg.py settles them."""
    if triangle.upper() not in ("L", "U"):
        raise ValueError("UPLO argument must be 'L' or 'U'")
    a = a if triangle.upper() == "L" else a.mT
    symmetric = np.tril(a) + np.tril(a, -1).mT
    _, vectors = _converged(symmetric + _bound(symmetric) * np.eye(a.shape[-1]))
    vectors = vectors / np.linalg.norm(vectors, axis=-2, keepdims=True)
    values = (vectors * (symmetric @ vectors)).sum(-2)
    order = np.argsort(values, stable=True)
    return np.sort(values), _columns(vectors, order)


def svd(a: Any) -> tuple[Any, Any, Any]:
    """Of a tall matrix. A left vector means nothing where its singular value is zero."""
    columns, rotation = _converged(a)
    values = np.linalg.norm(columns, axis=-2)
    order = np.argsort(-values, stable=True)
    left = _columns(columns / values[..., None, :], order)
    return left, np.sort(values)[..., ::-1], _columns(rotation, order).mT


def _converged(a: Any) -> tuple[Any, Any]:
    """NaN if the sweeps did not suffice, rather than vectors that are only nearly right."""
    columns, rotation = _orthogonalised(a)
    overlaps = abs(columns.mT @ columns)
    worst, largest = (x.max((-2, -1), keepdims=True) for x in (np.triu(overlaps, 1), overlaps))
    factor = np.where(worst <= 1e-11 * largest, 1, np.nan)
    return columns * factor, rotation * factor


def _columns(a: Any, order: Any) -> Any:
    return np.take_along_axis(a, order[..., None, :], -1)


def _bound(symmetric: Any) -> Any:
    """A shift that makes every eigenvalue positive, so that singular vectors are eigenvectors."""
    return 2 * np.linalg.norm(symmetric, axis=(-2, -1), keepdims=True)


def pinv(a: Any, rcond: Any = 1e-15) -> Any:
    a = lift(a).astype(float)
    if a.shape[-2] < a.shape[-1]:
        return pinv(a.mT, rcond).mT
    columns, rotation = _orthogonalised(a)
    squares = (columns * columns).sum(-2, keepdims=True)
    negligible = squares <= rcond**2 * squares.max(-1, keepdims=True)
    return np.where(negligible, 0, rotation / squares) @ columns.mT


def lstsq(a: Any, b: Any, rcond: Any = None) -> Any:
    a, b = lift(a), lift(b)
    rcond = np.finfo(float).eps * max(a.shape) if rcond is None else rcond
    solution, singular = pinv(a, rcond) @ b, svdvals(a)
    tall = a.shape[0] > a.shape[1]
    residuals = np.atleast_1d(np.square(b - a @ solution).sum(0)) if tall else np.empty(0)
    return solution, residuals, (singular > rcond * singular[0]).sum(), singular


def polyfit(x: Any, y: Any, deg: int) -> Any:
    powers = np.vander(lift(x).astype(float), deg + 1)
    scale = np.linalg.norm(powers, axis=0)
    return (lstsq(powers / scale, y)[0].T / scale).T
