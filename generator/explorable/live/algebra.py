"""Linear algebra, written out in elementwise operations, sums and matrix products."""

import functools
import math
import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from explorable.live.tape import refuse
from explorable.live.traced import cast, common_kind, emit, lift, plain

# A product of fewer terms or fewer numbers is faster fused with the operations around it.
FEW_TERMS, FEW_PRODUCTS = 4, 500


def _sum_of_products(a: Any, b: Any, axis: Any) -> Any:
    """Without making the array of products, if this amounts to multiplying matrices."""
    shape = np.broadcast_shapes(a.shape, b.shape)
    a, b = (x.reshape((1,) * (len(shape) - x.ndim) + x.shape) for x in (lift(a), lift(b)))
    summed = list(normalize_axis_tuple(axis, len(shape)))
    rest = [n for n in range(len(shape)) if n not in summed]
    rows, columns = ([n for n in rest if x.shape[n] < shape[n]] for x in (b, a))
    stack = [n for n in rest if n not in rows + columns]
    count, height, terms, width = (
        math.prod(shape[n] for n in axes) for axes in (stack, rows, summed, columns)
    )
    large = terms > FEW_TERMS and count * height * terms * width > FEW_PRODUCTS
    alike = all(a.shape[n] == b.shape[n] for n in summed)
    if not (large and alike and min(height, width) > 1 and common_kind(a, b) == "f"):
        products = a * b
        return products.sum(axis, dtype=products.dtype)
    left = a.transpose(stack + rows + summed + columns).reshape(count, height, terms)
    right = b.transpose(stack + summed + columns + rows).reshape(count, terms, width)
    product = emit("matmul", "f", (count, height, width), cast(left, "f"), cast(right, "f"))
    order = stack + rows + columns
    return product.reshape([shape[n] for n in order]).transpose(np.argsort(order).tolist()).copy()


def matmul(x1: Any, x2: Any) -> Any:
    a, b = lift(x1), lift(x2)
    if not (a.ndim and b.ndim) or a.shape[-1] != b.shape[-min(2, b.ndim)]:
        raise ValueError(f"matmul: shapes {a.shape} and {b.shape} do not match")
    if b.ndim == 1:
        return _sum_of_products(a, b, -1)
    return _sum_of_products(a[..., None], b if a.ndim == 1 else b[..., None, :, :], -2)


def tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    a, b = lift(a), lift(b)
    pairs = (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes
    left, right = (np.atleast_1d(side).astype(int).tolist() for side in pairs)
    count = len(left)
    a, b = np.moveaxis(a, left, range(count)), np.moveaxis(b, right, range(count))
    if a.shape[:count] != b.shape[:count]:
        raise ValueError(f"cannot sum over axes of lengths {a.shape[:count]} and {b.shape[:count]}")
    spread_a = a.reshape(a.shape + (1,) * (b.ndim - count))
    spread_b = np.expand_dims(b, tuple(range(count, a.ndim)))
    return _sum_of_products(spread_a, spread_b, tuple(range(count)))


def dot(a: Any, b: Any) -> Any:
    a, b = lift(a), lift(b)
    return tensordot(a, b, (-1, -min(2, b.ndim))) if a.ndim and b.ndim else a * b


def inner(a: Any, b: Any) -> Any:
    a, b = lift(a), lift(b)
    return tensordot(a, b, (-1, -1)) if a.ndim and b.ndim else a * b


def einsum(subscripts: Any, *operands: Any, optimize: Any = False) -> Any:
    if not isinstance(subscripts, str):
        refuse("`np.einsum` needs its subscripts as a string.", 'Write them like "ij,j->i"')
    arrays = [lift(operand) for operand in operands]
    given, arrow, wanted = subscripts.replace(" ", "").partition("->")
    terms = given.split(",")
    if not arrow:
        wanted = "..." + "".join(sorted(c for c in given if c.isalpha() and given.count(c) == 1))
    summed = "".join(sorted({c for c in given if c.isalpha() and c not in wanted}))
    before, _, after = (wanted + summed).rpartition("...")

    def aligned(term: str, array: Any) -> Any:
        """The operand with an axis for every letter. An einsum that sums nothing only moves."""
        letters = before + after
        own = "".join(c for c in letters if c in term)
        cells = np.asarray(np.einsum(f"{term}->...{own}", array.cells))
        return array.rearranged(
            cells[(..., *(slice(None) if c in term else None for c in letters))]
        )

    factors = [aligned(term, array) for term, array in zip(terms, arrays, strict=True)]
    axes = tuple(range(-len(summed), 0))
    if len(factors) == 1:
        total = lift(factors[0]).sum(axes, dtype=factors[0].dtype)
    else:
        total = _sum_of_products(functools.reduce(operator.mul, factors[:-1]), factors[-1], axes)
    first = total.ndim - len(before + after) + len(summed)
    return np.moveaxis(total, range(first, first + len(before)), range(len(before)))


def cross(a: Any, b: Any) -> Any:
    a, b = lift(a), lift(b)
    if a.shape[-1:] != (3,) or b.shape[-1:] != (3,):
        refuse("`np.cross` needs vectors of length 3.", "Write `a[0] * b[1] - a[1] * b[0]`")
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    size, ord = np.abs(lift(x).astype(float)), plain(ord)
    of_matrices = size.ndim > 1 if axis is None else np.size(axis) > 1
    if axis is None and not keepdims and (ord in (None, "fro") or (ord == 2 and not of_matrices)):
        return np.sqrt(size.ravel() @ size.ravel())  # As NumPy does, so that it rounds alike.
    if ord in (None, "fro") or (ord == 2 and not of_matrices):
        return np.sqrt((size * size).sum(axis, keepdims=keepdims))
    if of_matrices:
        refuse(f"The matrix norm of order {ord} cannot run in the page.", "Use the default norm")
    if ord in (np.inf, -np.inf):
        return (size.max if ord > 0 else size.min)(axis, keepdims=keepdims)
    if ord == 0:
        return (size != 0).sum(axis, float, keepdims=keepdims)
    return (size**ord).sum(axis, keepdims=keepdims) ** (1 / ord)


def _square(a: Any) -> Any:
    matrix = lift(a).astype(float)
    if matrix.ndim < 2 or matrix.shape[-1] != matrix.shape[-2]:
        raise np.linalg.LinAlgError("Last 2 dimensions of the array must be square")
    return matrix


def _eliminate(rest: Any) -> tuple[list[Any], Any]:
    """Gaussian elimination with pivoting: each row from its pivot on, and the swaps' sign."""
    rows: list[Any] = []
    sign: Any = np.float64(1)
    while rest.shape[-2] > 1:
        best = np.argmax(np.abs(rest[..., :1]), axis=-2, keepdims=True)
        top = np.take_along_axis(lift(rest), best, -2)
        below = np.arange(1, rest.shape[-2])[:, None]
        others = np.where(below == best, rest[..., :1, :], rest[..., 1:, :])
        factors = others[..., :1] / np.where(top[..., :1] == 0, 1, top[..., :1])
        rest = others[..., 1:] - factors * top[..., 1:]
        rows.append(top[..., 0, :])
        sign = np.where(best[..., 0, 0] == 0, sign, -sign)
    return [*rows, rest[..., 0, :]], sign


def det(a: Any) -> Any:
    rows, sign = _eliminate(_square(a))
    return functools.reduce(operator.mul, (row[..., 0] for row in rows), sign)


def slogdet(a: Any) -> Any:
    rows, sign = _eliminate(_square(a))
    pivots = np.stack([row[..., 0] for row in rows])
    result = type(np.linalg.slogdet([[1]]))
    return result(sign * np.sign(pivots).prod(0), np.log(np.abs(pivots)).sum(0))


def solve(a: Any, b: Any) -> Any:
    a, b = _square(a), lift(b)
    if b.ndim == 1:
        return solve(a, b[:, None])[..., 0]
    stack = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    sides = [np.broadcast_to(side, stack + side.shape[-2:]) for side in (a, b)]
    rows, _ = _eliminate(np.concatenate(sides, axis=-1))
    solved: list[Any] = []
    for row in reversed(rows):
        right = row[..., 1 + len(solved) :]
        if solved:
            right = right - (row[..., 1 : 1 + len(solved), None] * np.stack(solved, -2)).sum(-2)
        solved.insert(0, right / row[..., :1])
    return np.stack(solved, -2)


def inv(a: Any) -> Any:
    return solve(a, np.eye(_square(a).shape[-1]))


def cholesky(a: Any) -> Any:
    rest, columns = _square(a), list[Any]()
    for done in range(rest.shape[-1]):
        column = rest[..., 0] / np.sqrt(rest[..., :1, 0])
        columns.append(np.concatenate([np.zeros((*column.shape[:-1], done)), column], axis=-1))
        rest = rest[..., 1:, 1:] - column[..., 1:, None] * column[..., None, 1:]
    return np.stack(columns, axis=-1)


def matrix_power(a: Any, n: int) -> Any:
    n = operator.index(n)
    if n < 0:
        return matrix_power(inv(a), -n)
    if n < 2:
        return a if n else np.broadcast_to(np.eye(a.shape[-1], dtype=a.dtype), a.shape).copy()
    half = matrix_power(a, n // 2)
    return half @ half @ a if n % 2 else half @ half
