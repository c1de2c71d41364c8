"""Complex arithmetic and functions, in terms of the real and imaginary parts.

Terms that are zero are kept, as in NumPy: the sign of a zero picks the side of a branch cut.
"""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from explorable.live.pairs import pair, parts
from explorable.live.traced import emit, lift, varies

# Below this, NumPy too takes a whole power by multiplying.
_MULTIPLIED_POWERS = 100


def rough(x: Any) -> Any:
    """Marks a value whose last digits may not be NumPy's."""
    return emit("nudge", "f", x.shape, x, detail=0) if varies(x) and x.size else x


def _is_zero(part: Any) -> bool:
    return not varies(part) and not np.any(part)


def add(x: Any, y: Any) -> Any:
    (a, b), (c, d) = parts(x), parts(y)
    return pair(a + c, b + d)


def subtract(x: Any, y: Any) -> Any:
    (a, b), (c, d) = parts(x), parts(y)
    return pair(a - c, b - d)


def multiply(x: Any, y: Any) -> Any:
    (a, b), (c, d) = parts(x), parts(y)
    if any(map(_is_zero, (a, b, c, d))):
        return pair(a * c - b * d, a * d + b * c)
    # NumPy may round a product and a sum as one. Marking one term shows it even if the two cancel.
    return pair(rough(a * c - rough(b * d)), rough(a * d + rough(b * c)))


def divide(x: Any, y: Any) -> Any:
    """Smith's method, which scales by the divisor's larger part so that no square overflows."""
    (a, b), (c, d) = parts(x), parts(y)
    wide = abs(c) >= abs(d)
    large, small = np.where(wide, c, d), np.where(wide, d, c)
    ratio = np.where(large == 0, 0.0, small / large)
    scale = 1 / np.where(large == 0, 0.0, large + small * ratio)
    real = np.where(wide, a + rough(b * ratio), rough(a * ratio) + b)
    imag = np.where(wide, b - rough(a * ratio), rough(b * ratio) - a)
    return pair(rough(real * scale), rough(imag * scale))


def power(x: Any, y: Any) -> Any:
    base, exponent = pair(*parts(x)), lift(y)
    if exponent.known and exponent.ndim == 0:
        n = complex(exponent.value())
        if n == 0.5:
            return sqrt(base)
        if n.imag == 0 and n.real.is_integer() and abs(n) < _MULTIPLIED_POWERS:
            return _whole_power(base, int(n.real))
    at_zero = np.where(exponent.real > 0, 0j, complex(np.nan, np.nan))
    result = np.where(equal(base, 0), at_zero, exp(multiply(exponent, log(base))))
    return np.where(exponent == 0, 1, result)


def _whole_power(z: Any, n: int) -> Any:
    if n < 0:
        return divide(1, _whole_power(z, -n))
    if n < 2:
        return z if n else np.ones_like(z)
    half = _whole_power(z, n // 2)
    return multiply(multiply(half, half), z) if n % 2 else multiply(half, half)


def exp(z: Any) -> Any:
    a, b = parts(z)
    size = np.exp(a)
    return pair(size * np.cos(b), np.where(b == 0, b, size * np.sin(b)))


def log(z: Any) -> Any:
    a, b = parts(z)
    return pair(np.log(np.hypot(a, b)), np.arctan2(b, a))


def sqrt(z: Any) -> Any:
    a, b = parts(z)
    large = np.sqrt(abs(a) / 2 + np.hypot(a, b) / 2)
    small = np.where(large == 0, 0.0, abs(b) / (2 * large))
    return pair(np.where(a < 0, small, large), np.copysign(np.where(a < 0, large, small), b))


def sinh(z: Any) -> Any:
    a, b = parts(z)
    return pair(np.sinh(a) * np.cos(b), np.cosh(a) * np.sin(b))


def cosh(z: Any) -> Any:
    a, b = parts(z)
    return pair(np.cosh(a) * np.cos(b), np.sinh(a) * np.sin(b))


def tanh(z: Any) -> Any:
    a, b = parts(z)
    a = np.clip(a, -300, 300)  # The result has long been ±1, and the squares would overflow.
    size = np.sinh(a) ** 2 + np.cos(b) ** 2
    return pair(np.sinh(a) * np.cosh(a) / size, np.sin(b) * np.cos(b) / size)


def turned(z: Any) -> Any:
    """i z, exactly."""
    a, b = parts(z)
    return pair(-b, a)


def sign(z: Any) -> Any:
    a, b = parts(z)
    size = np.hypot(a, b)
    return pair(np.where(size == 0, 0.0, a / size), np.where(size == 0, 0.0, b / size))


def equal(x: Any, y: Any) -> Any:
    (a, b), (c, d) = parts(x), parts(y)
    return (a == c) & (b == d)


def cumprod(a: Any, axis: int | None = None) -> Any:
    """In log n rounds, each of which doubles the run of factors that an element holds."""
    rows = lift(a).flatten() if axis is None else np.moveaxis(lift(a).copy(), axis, 0)
    reach = 1
    while reach < len(rows):
        rows = np.concatenate([rows[:reach], rows[reach:] * rows[:-reach]])
        reach *= 2
    return np.moveaxis(rows, 0, axis or 0)


def prod(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    a = lift(a)
    axes = normalize_axis_tuple(range(a.ndim) if axis is None else axis, a.ndim)
    rows = np.moveaxis(a, axes, range(len(axes)))
    total = cumprod(rows.reshape(-1, *rows.shape[len(axes) :]), 0)[-1]
    return np.expand_dims(total, axes) if keepdims else total
