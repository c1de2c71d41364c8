"""The controls, and what is computed from them."""

import numpy as np

from bowl import (
    MINIMUM,
    cartesian,
    corrected_step,
    f,
    g,
    grad_f,
    grad_g,
    jacobian,
    metric,
    natural_gradient,
    natural_step,
    plain_step,
    polar,
    straight_step,
)
from explorable import Point, Slider, experiment, iterate, shapes
from geometry import apply, degrees_between, heading, norm, vector
from methods import names

eta = Slider(0.05, 0.7, step=0.05, default=0.5, label="Step size η")
start = Point(
    x=Slider(0.1, 2.3, step=0.05, default=2, label="Start r"),
    y=Slider(-3.1, 3.1, step=0.05, default=1, label="Start θ"),
    label="the start",
)
probe = Point(
    x=Slider(-0.6, 3, step=0.05, default=2.2, label="Point x"),
    y=Slider(-1, 2.6, step=0.05, default=1.8, label="Point y"),
    label="the point",
)
spot = Point(
    x=Slider(0.4, 2.4, step=0.05, default=2, label="Point r"),
    y=Slider(0.1, 1.5, step=0.05, default=1, label="Point θ"),
    label="the point",
)
angle = Slider(0, 360, step=5, default=90, label="Direction (°)")

STEPS = 12
MOVE = 0.4
RULER = 0.3
ALONG = np.linspace(0, 1, 17)[:, None]
HALVED = 0.25 / 2.0 ** np.arange(9)
METHODS = {"plain": "plain", "natural": "natural", "straight": "natural-other"}
NAMES = names(METHODS)
GAPS = {"natural": "natural", "corrected": "corrected"}

# Each view is (horizontal domain, vertical domain). The near ones are close-ups.
WHOLE_RECTANGLE, WHOLE_PLANE = ((-np.pi, np.pi),) * 2, ((-2.5, 2.5),) * 2
NEAR_RECTANGLE, NEAR_PLANE = ((-0.1, 3), (-0.8, 2.3)), ((-0.8, 3.2), (-1.1, 2.9))


@experiment
def scenery():
    def levels(view, function):
        x, y = (np.linspace(*domain, 41) for domain in view)
        distance = np.sqrt(np.abs(function(shapes.lattice(x, y))))
        return shapes.contours(x, y, distance, np.arange(0.4, 4.1, 0.5))

    p = shapes.lattice(np.arange(-0.4, 3, 0.4), np.arange(-0.8, 2.7, 0.4))
    w = shapes.lattice(np.arange(0.4, 2.9, 0.4), np.arange(-0.4, 1.7, 0.4))
    centers = shapes.lattice([0.5, 1.0, 1.5, 2.0, 2.5], [0.0, 0.7, 1.4])
    rulers = shapes.ellipse(centers, metric(centers), radius=0.15, points=25)
    plain, best = -grad_g(w), -natural_gradient(w)
    return {
        "whole_rectangle": levels(WHOLE_RECTANGLE, g),
        "whole_plane": levels(WHOLE_PLANE, f),
        "near_rectangle": levels(NEAR_RECTANGLE, g),
        "near_plane": levels(NEAR_PLANE, f),
        "downhill": shapes.arrows(p, -grad_f(p), length=0.2),
        "plain_rectangle": shapes.arrows(w, plain, length=0.18),
        "plain_plane": shapes.arrows(cartesian(w), apply(jacobian(w), plain), length=0.22),
        "natural_rectangle": shapes.arrows(w, best, length=0.18),
        "natural_plane": shapes.arrows(cartesian(w), apply(jacobian(w), best), length=0.22),
        "rulers_rectangle": shapes.path(rulers),
        "rulers_plane": shapes.path(cartesian(rulers)),
    }


@experiment(live=True)
def runs(start, eta):
    def step(w):
        return np.stack([plain_step(w[0], eta), natural_step(w[1], eta), straight_step(w[2], eta)])

    w = iterate(step, np.stack([start] * 3), steps=STEPS).swapaxes(0, 1)
    return {"w": w}


@experiment(live=True)
def trails(runs):
    """What is drawn of the runs. A step is straight in the coordinates that it was added in."""
    w, p = runs.w, cartesian(runs.w)

    def between(points):
        tails, tips = points[:, :-1, None], points[:, 1:, None]
        return tails + ALONG * (tips - tails)

    curved = np.concatenate([between(w[:2]), polar(between(p[2:]))])
    # A step of more than a full turn is too tangled to draw; its two ends still show.
    tangled = np.abs(np.diff(w[..., 1], axis=1))[..., None, None] > 2 * np.pi
    curved = np.where(tangled, np.nan, curved).reshape(3, -1, 2)
    loss = f(p)
    return {
        "loss": loss,
        "landing": w[:, 1],
        "steps_needed": np.argmax(loss < 1e-10, axis=1),
        "rectangle": shapes.path(cut_at_seam(wrapped(curved)), method=NAMES),
        "plane": shapes.path(cartesian(curved), method=NAMES),
        "rectangle_stops": shapes.path(wrapped(w), method=NAMES),
        "plane_stops": shapes.path(p, method=NAMES),
        "losses": {"step": np.arange(STEPS + 1), "loss": np.maximum(loss, 1e-12), "method": NAMES},
    }


def wrapped(w):
    return vector(w[..., 0], (w[..., 1] + np.pi) % (2 * np.pi) - np.pi)


def cut_at_seam(w):
    jumps = np.abs(np.diff(w[..., 1], axis=1, prepend=w[:, :1, 1])) > np.pi
    return np.where(jumps[..., None], np.nan, w)


@experiment(live=True)
def downhill(probe):
    return {
        "gradient": grad_f(probe),
        "arrow": shapes.arrows(probe, -grad_f(probe) / 4),
        "ray": shapes.path(np.stack([probe, MINIMUM])),
    }


@experiment(live=True)
def directions(spot):
    p, both = cartesian(spot), np.stack([-grad_g(spot), -natural_gradient(spot)])
    in_plane = apply(jacobian(spot), both)
    ruler = shapes.ellipse(spot, metric(spot), radius=RULER)
    return {
        "miss": degrees_between(in_plane[0], MINIMUM - p),
        "reach": RULER / spot[0],
        "rectangle": shapes.arrows(spot, both, length=0.55, method=NAMES[:2, 0]),
        "plane": shapes.arrows(p, in_plane, length=0.7, method=NAMES[:2, 0]),
        "here": shapes.path(p[None]),
        "ray": shapes.path(np.stack([p, MINIMUM])),
        "ruler_rectangle": shapes.path(ruler),
        "ruler_plane": shapes.path(p + apply(jacobian(spot), ruler - spot)),
    }


@experiment(live=True)
def segment(spot, angle):
    w = spot + np.linspace(0, MOVE, 33)[:, None] * heading(angle)
    pieces, middles = np.diff(w, axis=0), (w[1:] + w[:-1]) / 2
    return {
        "by_metric": norm(pieces, metric(middles)).sum(),
        "measured": np.linalg.norm(np.diff(cartesian(w), axis=0), axis=-1).sum(),
        "rectangle": shapes.path(w),
        "plane": shapes.path(cartesian(w)),
    }


@experiment(live=True)
def slopes(spot, angle):
    """The rate of descent along moves of unit true length."""
    gradient, G = grad_g(spot), metric(spot)

    def unit(u):
        return u / norm(u, G)[..., None]

    def rate(u):
        return -(unit(u) * gradient).sum(axis=-1)

    around = np.arange(0, 361, 3)
    both = np.stack([-gradient, -natural_gradient(spot)])
    along_level = vector(-gradient[1], gradient[0]) / np.linalg.norm(gradient)
    length = np.minimum(1, spot[0])  # So that the ellipse always fills its panel.
    return {
        "yours": rate(heading(angle)),
        "plain": rate(both[0]),
        "natural": rate(both[1]),
        "curve": {"x": around, "y": rate(heading(around))},
        "chosen": {"x": angle, "y": rate(heading(angle))},
        "marked": {
            "x": np.degrees(np.arctan2(both[:, 1], both[:, 0])) % 360,
            "y": rate(both),
            "method": NAMES[:2, 0],
        },
        "ruler": shapes.path(shapes.ellipse(np.zeros(2), G, radius=length)),
        "level": shapes.path(length * unit(both[1]) + np.array([[-3.0], [3.0]]) * along_level),
        "moves": shapes.arrows(np.zeros(2), length * unit(both), method=NAMES[:2, 0]),
        "your_move": shapes.arrows(np.zeros(2), length * unit(heading(angle))),
    }


@experiment(live=True)
def gaps(spot):
    sizes = HALVED[:, None]
    target = cartesian(straight_step(spot, sizes))
    landings = np.stack([natural_step(spot, sizes), corrected_step(spot, sizes)])
    gap = np.linalg.norm(cartesian(landings) - target, axis=-1)
    return {
        "ratio": gap[:, -2] / gap[:, -1],
        "table": {"eta": HALVED, "gap": gap, "method": names(GAPS)},
    }
