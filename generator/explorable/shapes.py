"""Tables for awkward shapes, to return from an experiment and draw with `explorable.marks`."""

from typing import Any

import contourpy
import numpy as np

from explorable.live import as_array

Table = dict[str, Any]


def contours(x: Any, y: Any, z: Any, levels: Any) -> Table:
    """Level curves of z, given on the grid of `np.meshgrid(x, y)`. Baked experiments only."""
    x, y, z = np.asarray(x), np.asarray(y), np.asarray(z)
    tracer = contourpy.contour_generator(x, y, z, line_type="Separate")
    curves = [(level, np.asarray(curve)) for level in levels for curve in tracer.lines(level)]
    lengths = [len(curve) for _, curve in curves]
    points = np.concatenate([np.empty((0, 2)), *(curve for _, curve in curves)])
    # Finer than any screen, and a fraction of the bytes.
    digits = [4 - int(np.floor(np.log10(np.ptp(axis)))) for axis in (x, y)]
    return {
        "x": points[:, 0].round(digits[0]),
        "y": points[:, 1].round(digits[1]),
        "level": np.repeat([level for level, _ in curves], lengths),
        "line": np.repeat(np.arange(len(curves)), lengths),
        "order": np.arange(len(points)),
    }


def path(points: Any, **columns: Any) -> Table:
    """Curves through points of shape (n, 2), or (curves, n, 2). Extra columns broadcast."""
    points = as_array(points)
    line = np.arange(int(np.prod(points.shape[:-2]))).reshape(*points.shape[:-2], 1)
    order = np.arange(points.shape[-2])
    return {"x": points[..., 0], "y": points[..., 1], "line": line, "order": order, **columns}


def arrows(tails: Any, vectors: Any, length: float | None = None, **columns: Any) -> Table:
    """Arrows from `tails` along `vectors`, both of shape (…, 2); all one `length`, if given."""
    tails, vectors = as_array(tails), as_array(vectors)
    if length is not None:
        size = np.linalg.norm(vectors, axis=-1, keepdims=True)
        vectors = vectors * (length / np.maximum(size, 1e-12))
    tips = tails + vectors
    ends = {"x": tails[..., 0], "y": tails[..., 1], "x2": tips[..., 0], "y2": tips[..., 1]}
    return ends | columns


def ellipse(center: Any, matrix: Any, radius: Any = 1.0, points: int = 49) -> Any:
    """Points center + u with uᵀ·matrix·u = radius², for `path`. Leading axes give several."""
    center, matrix = as_array(center), as_array(matrix)
    a, b, c = (matrix[..., i, j, None] for i, j in ((0, 0), (0, 1), (1, 1)))
    angle = np.linspace(0, 2 * np.pi, points)
    # The circle under the inverse of the Cholesky factor, so thin ellipses keep round ends.
    y = radius * np.sin(angle) / np.sqrt(c - b * b / a)
    x = radius * np.cos(angle) / np.sqrt(a) - b / a * y
    return center[..., None, :] + np.stack([x, y], axis=-1)


def lattice(x: Any, y: Any) -> Any:
    """Every pairing of x and y values, as points of shape (len(y), len(x), 2)."""
    return np.stack(np.meshgrid(x, y), axis=-1)
