"""One choice of signs, bases and order, where a decomposition leaves them open.

LAPACK's results and the page's both pass through these formulas, so they come out the same.
"""

from typing import Any

import numpy as np

from explorable.live.loops import last_state
from explorable.live.traced import varies

# Values count as equal if they differ by no more than this, as a share of the largest.
SAME_VALUE = 1e-12
# An entry counts as zero if its square is below this share of the largest. It is no round number,
# so that no matrix of round numbers lands on it.
_NEGLIGIBLE = 1.1e-6


def groups_of(values: Any) -> Any:
    """For sorted values: a number for each, which equal values share."""
    tolerance = SAME_VALUE * abs(values).max(-1, keepdims=True)
    return (abs(np.diff(values, prepend=values[..., :1])) > tolerance).cumsum(-1)


def _first_to_count(squares: Any) -> Any:
    """Marks the first entry of each column that is not negligible."""
    counts = squares > _NEGLIGIBLE * squares.max(-2, keepdims=True)
    return counts & (counts.cumsum(-2) == 1)


def basis(vectors: Any, groups: Any) -> Any:
    """Columns that span what each group's columns span, and depend on nothing else.

    Each is the shadow of the first axis that casts one on what is left of its group's space. For a
    group of one, that makes the first entry positive.
    """
    places = np.arange(vectors.shape[-1])
    if not varies(vectors) and (groups == places).all():
        return vectors * np.sign((vectors * _first_to_count(vectors**2)).sum(-2, keepdims=True))

    def choose(state: Any) -> Any:
        left, chosen, place = state
        own = left * (groups == groups[..., place, None])[..., None, :]
        axis = _first_to_count((own * own).sum(-1, keepdims=True))
        shadow = (own * (own * axis).sum(-2, keepdims=True)).sum(-1, keepdims=True)
        shadow = shadow / np.sqrt((shadow * shadow).sum(-2, keepdims=True))
        left = left - shadow * (shadow * own).sum(-2, keepdims=True)
        return left, np.where(places == place, shadow, chosen), place + 1

    return last_state(choose, (vectors, vectors, 0), len(places))[1]


def singular_vectors(left: Any, values: Any, right: Any, columns: int) -> tuple[Any, Any]:
    """For a tall matrix. `right` decides the signs, and `left` grows to `columns` columns."""
    groups = groups_of(np.concatenate([values, 0 * values[..., :1]], -1))
    zero = (groups[..., :-1] == groups[..., -1:])[..., None, :]
    chosen = basis(right, groups[..., :-1])
    left = np.where(zero, 0, left) @ (right.mT @ chosen)
    if varies(left) or zero.any():
        left = np.where(zero, _completed(left, zero, left.shape[-1]), left)
    if columns > left.shape[-1]:
        extra = _completed(left, np.zeros((1, left.shape[-1]), bool), columns)
        left = np.concatenate([left, extra[..., left.shape[-1] :]], -1)
    return left, chosen


def _completed(given: Any, missing: Any, columns: int) -> Any:
    """The first axes, reflected until they lie along the given columns that are not missing."""
    *stack, rows, count = given.shape

    def reflect(state: Any) -> Any:
        axes, place = state
        here = np.arange(count) == place
        axis = axes[..., place, None]
        target = np.where(missing, 0, given * here).sum(-1, keepdims=True)
        # Onto the target or its opposite: a mirror between two close vectors would be inexact.
        mirror = axis + np.where((axis * target).sum(-2, keepdims=True) > -0.31, target, -target)
        share = 2 * (mirror * axes).sum(-2, keepdims=True) / (mirror**2).sum(-2, keepdims=True)
        return axes - mirror * share, place + 1

    start = np.broadcast_to(np.eye(rows, columns), (*stack, rows, columns))
    return last_state(reflect, (np.where(np.isnan(given[..., :1, :1]), np.nan, start), 0), count)[0]


def in_order(real: Any, imag: Any) -> tuple[Any, Any]:
    """Eigenvalues by real part and then imaginary part. What is zero but for rounding is zero."""
    largest = np.hypot(real, imag).max(-1, keepdims=True)
    real, imag = (np.where(abs(x) <= SAME_VALUE * largest, 0.0, x) for x in (real, imag))
    # A pair that is about to meet on the real axis has real parts with only half their digits.
    gap, tolerance = real[..., None] - real[..., None, :], 1e-7 * largest[..., None]
    after = np.where(abs(gap) <= tolerance, imag[..., None] - imag[..., None, :], 0)
    order = np.argsort((np.where(after == 0, gap, after) > 0).sum(-1), -1, stable=True)
    return np.take_along_axis(real, order, -1), np.take_along_axis(imag, order, -1)
