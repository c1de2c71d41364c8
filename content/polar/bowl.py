"""One bowl in two coordinate systems. A point is p = (x, y), or w = (r, θ)."""

import numpy as np

from geometry import matrix, natural, vector

MINIMUM = np.array([1.0, 0.0])


def f(p):
    return (p[..., 0] - 1) ** 2 + p[..., 1] ** 2


def grad_f(p):
    return 2 * (p - MINIMUM)


def g(w):
    r, theta = w[..., 0], w[..., 1]
    return r**2 - 2 * r * np.cos(theta) + 1


def grad_g(w):
    r, theta = w[..., 0], w[..., 1]
    return vector(2 * r - 2 * np.cos(theta), 2 * r * np.sin(theta))


def cartesian(w):
    r, theta = w[..., 0], w[..., 1]
    return vector(r * np.cos(theta), r * np.sin(theta))


def polar(p):
    return vector(np.hypot(p[..., 0], p[..., 1]), np.arctan2(p[..., 1], p[..., 0]))


def jacobian(w):
    r, theta = w[..., 0], w[..., 1]
    return matrix(np.cos(theta), -r * np.sin(theta), np.sin(theta), r * np.cos(theta))


def metric(w):
    return matrix(1.0, 0.0, 0.0, w[..., 0] ** 2)


def natural_gradient(w):
    return natural(metric(w), grad_g(w))


def plain_step(w, eta):
    return w - eta * grad_g(w)


def natural_step(w, eta):
    """At r = 0 the metric has no inverse and the step is undefined, so the run stays there."""
    return np.where(w[..., :1] == 0, w, w - eta * natural_gradient(w))


def straight_step(w, eta):
    p = cartesian(w)
    return polar(p - eta * grad_f(p))


def corrected_step(w, eta):
    """The natural step, bent to follow the straight line to second order."""
    v = -eta * natural_gradient(w)
    r, v_r, v_theta = w[..., 0], v[..., 0], v[..., 1]
    return w + v + vector(r * v_theta**2 / 2, -v_r * v_theta / r)
