"""The mathematics that every essay shares. Vectors lie along the last axis, so it batches."""

import numpy as np


def vector(*components):
    return np.stack(np.broadcast_arrays(*components), axis=-1)


def matrix(a, b, c, d):
    """[[a, b], [c, d]]"""
    entries = vector(a, b, c, d)
    return entries.reshape(*entries.shape[:-1], 2, 2)


def apply(matrix, u):
    return (matrix * u[..., None, :]).sum(axis=-1)


def inner(u, metric, v):
    """uᵀ G v"""
    return (u * apply(metric, v)).sum(axis=-1)


def norm(u, metric):
    return np.sqrt(inner(u, metric, u))


def natural(metric, gradient):
    """G⁻¹ ∇L, for a 2 × 2 metric."""
    a, b, c, d = (metric[..., i, j] for i in (0, 1) for j in (0, 1))
    return apply(matrix(d, -b, -c, a), gradient) / (a * d - b * c)[..., None]


def cosine(u, v):
    return (u * v).sum(axis=-1) / (np.linalg.norm(u, axis=-1) * np.linalg.norm(v, axis=-1))


def degrees_between(u, v):
    """Rounding can take the cosine of parallel vectors past ±1, so it is clipped."""
    return np.degrees(np.arccos(np.clip(cosine(u, v), -1, 1)))


def heading(degrees):
    """The unit vector at this angle."""
    return vector(np.cos(np.radians(degrees)), np.sin(np.radians(degrees)))


def log_softmax(z):
    z = z - z.max(axis=-1, keepdims=True)
    return z - np.log(np.exp(z).sum(axis=-1, keepdims=True))


def softmax(z):
    return np.exp(log_softmax(z))


def differences(function, point, h=1e-6):
    """Central finite differences, with one entry on the last axis for each coordinate."""
    moves = h * np.eye(point.shape[-1])
    return np.stack([(function(point + m) - function(point - m)) / (2 * h) for m in moves], axis=-1)


def close(a, b, tolerance=1e-12):
    """Equal, give or take rounding."""
    return np.abs(a - b) <= tolerance * (1 + np.abs(b))
