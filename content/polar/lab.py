import altair as alt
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
from explorable import Point, Slider, audit, chart, experiment, iterate, marks, shapes
from explorable.marks import color
from geometry import apply, close, cosine, differences, heading, norm, vector
from methods import POWER, colored, key, powers_of_ten, stroked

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
NAMES = np.array(list(METHODS))[:, None]
PAIR = {"plain": "plain", "natural": "natural"}
GAPS = {"natural": "natural", "corrected": "corrected"}

# Each view is (horizontal domain, vertical domain). The near ones are close-ups.
WHOLE_RECTANGLE, WHOLE_PLANE = ((-np.pi, np.pi),) * 2, ((-2.5, 2.5),) * 2
NEAR_RECTANGLE, NEAR_PLANE = ((0, 3), (-0.8, 2.2)), ((-0.8, 3.2), (-1.1, 2.9))


# Experiments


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
        "miss": np.degrees(np.arccos(np.clip(cosine(in_plane[0], MINIMUM - p), -1, 1))),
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
        "table": {"eta": HALVED, "gap": gap, "method": np.array(list(GAPS))[:, None]},
    }


# Charts


def picture(view, levels, titles, title, minima=((1, 0),)):
    spots = alt.InlineData([{"x": x, "y": y} for x, y in minima])
    goal = marks.dots(spots, shape="cross", size=70, color=color("ink"))
    return (marks.axes(*view, *titles) + marks.contours(levels) + goal).properties(title=title)


def rectangle(scenery):
    return picture(NEAR_RECTANGLE, scenery.near_rectangle, "rθ", "The rectangle")


def plane(scenery):
    return picture(NEAR_PLANE, scenery.near_plane, "xy", "The plane")


def whole_rectangle(scenery):
    minima = [(1, 0), (-1, np.pi), (-1, -np.pi)]
    return picture(WHOLE_RECTANGLE, scenery.whole_rectangle, "rθ", "The rectangle", minima)


def whole_plane(scenery):
    return picture(WHOLE_PLANE, scenery.whole_plane, "xy", "The plane")


def walked(curves, stops, methods):
    shown = alt.FieldOneOfPredicate(field="method", oneOf=list(methods))
    lines = marks.lines(curves).encode(**stroked(methods)).transform_filter(shown)
    dots = marks.dots(stops, size=32).encode(**colored(methods)).transform_filter(shown)
    return lines + dots + key(methods)


def pointing(table, methods):
    layers = [
        marks.arrows(table, color(method), width=3).transform_filter(alt.datum.method == name)
        for name, method in methods.items()
    ]
    return alt.layer(*layers)


def sight_line(table):
    return marks.lines(table, color=color("gray"), strokeWidth=1, strokeDash=[2, 3])


def here(directions):
    return marks.dots(directions.here, color=color("ink"), size=45)


def field(table, method):
    return marks.arrows(table, color(method), width=1, opacity=0.55)


@chart(drag=start, aspect="equal")
def race_rectangle(scenery, trails):
    """Plain and natural descent from one start, with r across and θ up."""
    return whole_rectangle(scenery) + walked(trails.rectangle, trails.rectangle_stops, PAIR)


@chart(aspect="equal")
def race_plane(scenery, trails):
    """The same two runs in the plane, where the contours are circles around (1, 0)."""
    return whole_plane(scenery) + walked(trails.plane, trails.plane_stops, PAIR)


@chart(drag=probe, aspect="equal")
def cartesian_field(scenery, downhill):
    """The negative gradient of f over circular contours. Every arrow aims at (1, 0)."""
    arrows = marks.arrows(scenery.downhill, color("gray"), width=1, opacity=0.7)
    drawn = plane(scenery) + arrows + sight_line(downhill.ray)
    return drawn + marks.arrows(downhill.arrow, width=3)


@chart(drag=spot, aspect="equal")
def plain_field_rectangle(scenery, directions):
    """The negative gradient of g in the rectangle, at right angles to the contours."""
    arrow = pointing(directions.rectangle, {"plain": "plain"})
    return rectangle(scenery) + field(scenery.plain_rectangle, "plain") + arrow


@chart(aspect="equal")
def plain_field_plane(scenery, directions):
    """The same arrows carried to the plane, where most miss the minimum."""
    arrow = pointing(directions.plane, {"plain": "plain"})
    drawn = plane(scenery) + field(scenery.plain_plane, "plain") + sight_line(directions.ray)
    return drawn + arrow + here(directions)


@chart(drag=spot, aspect="equal")
def segment_rectangle(scenery, segment):
    """A straight segment of fixed length in the rectangle."""
    return rectangle(scenery) + marks.lines(segment.rectangle, color=color("ink"), strokeWidth=4)


@chart(aspect="equal")
def segment_plane(scenery, segment, directions):
    """The same segment in the plane: an arc whose length depends on its place and direction."""
    arc = marks.lines(segment.plane, color=color("ink"), strokeWidth=4)
    return plane(scenery) + arc + here(directions)


def rulers(fixed, moving):
    faint = marks.lines(fixed, color=color("natural"), strokeWidth=1, opacity=0.5)
    return faint + marks.lines(moving, color=color("natural"), strokeWidth=2.5)


@chart(drag=spot, aspect="equal")
def rulers_rectangle(scenery, directions):
    """Ellipses of equal true length in the rectangle: tall at small r, flat at large r."""
    return rectangle(scenery) + rulers(scenery.rulers_rectangle, directions.ruler_rectangle)


@chart(aspect="equal")
def rulers_plane(scenery, directions):
    """In the plane the same ellipses are circles, all of one size."""
    return plane(scenery) + rulers(scenery.rulers_plane, directions.ruler_plane) + here(directions)


@chart(aspect="equal")
def best_move(slopes):
    """Moves of equal true length. The natural one ends where a level line touches the ellipse."""
    frame = marks.axes((-1.25, 1.25), (-1.25, 1.25), "change in r", "change in θ")
    outline = marks.lines(slopes.ruler, color=color("natural"), strokeWidth=1)
    moves = pointing(slopes.moves, PAIR) + marks.arrows(slopes.your_move, width=1.5)
    drawn = frame + sight_line(slopes.level) + outline + moves + key(PAIR)
    return drawn.properties(title="Equally long moves")


@chart
def descent_rates(slopes):
    """Rate of descent against direction. The natural direction is at the peak."""
    frame = marks.axes((0, 360), (-6, 6), "direction (°)", "fall in g per unit length", grid=True)
    frame.encoding.x["axis"] = alt.Axis(values=[0, 90, 180, 270, 360])
    curve = alt.Chart(slopes.curve).mark_line(color=color("gray")).encode(x="x:Q", y="y:Q")
    marked = marks.dots(slopes.marked, size=110).encode(**colored(PAIR))
    drawn = frame + curve + marked + marks.dots(slopes.chosen, color=color("ink"), size=45)
    return drawn.properties(title="How fast each one descends", height=268)


@chart(drag=spot, aspect="equal")
def both_fields_rectangle(scenery, directions):
    """Plain and natural directions in the rectangle. Neither aims at the minimum."""
    fields = field(scenery.plain_rectangle, "plain") + field(scenery.natural_rectangle, "natural")
    return rectangle(scenery) + fields + pointing(directions.rectangle, PAIR) + key(PAIR)


@chart(aspect="equal")
def both_fields_plane(scenery, directions):
    """In the plane, every natural arrow aims at the minimum."""
    fields = field(scenery.plain_plane, "plain") + field(scenery.natural_plane, "natural")
    arrows = sight_line(directions.ray) + pointing(directions.plane, PAIR) + here(directions)
    return plane(scenery) + fields + arrows


@chart(drag=start, aspect="equal")
def three_rectangle(scenery, trails):
    """Three runs in the rectangle, where the straight-line run is the curved one."""
    return whole_rectangle(scenery) + walked(trails.rectangle, trails.rectangle_stops, METHODS)


@chart(aspect="equal")
def three_plane(scenery, trails):
    """The three runs in the plane. The natural step leaves along the straight line, then bends."""
    return whole_plane(scenery) + walked(trails.plane, trails.plane_stops, METHODS)


@chart
def three_losses(trails):
    """Loss after each step of the three runs, on a logarithmic axis."""
    lines = (
        alt.Chart(trails.losses)
        .mark_line()
        .encode(
            alt.X("step:Q").scale(domain=[0, STEPS], nice=False),
            powers_of_ten("loss", "loss", -12, 1.5, every=4),
            **stroked(METHODS),
        )
    )
    names = marks.end_labels(trails.losses, "step", "loss", "method").encode(**colored(METHODS))
    return (lines + names).properties(title="Loss at each step", height=265)


@chart
def gap_by_step(gaps):
    """Distance from the straight step against step size, on logarithmic axes: slopes 2 and 3."""
    x = alt.X("eta:Q", title="step size η").scale(type="log", domain=[8e-4, 0.3], nice=False)
    base = alt.Chart(gaps.table).encode(
        x.axis(values=[0.001, 0.01, 0.1], labelExpr=POWER),
        powers_of_ten("gap", "distance from the straight step", -12, 1, every=4),
    )
    tips = [alt.Tooltip("eta:Q", format=".3g"), alt.Tooltip("gap:Q", format=".3g")]
    points = base.mark_circle(size=55, opacity=1).encode(tooltip=tips, **colored(GAPS))
    names = marks.end_labels(gaps.table, "eta", "gap", "method").encode(**colored(GAPS))
    return base.mark_line().encode(**stroked(GAPS)) + points + names


# Audits


@audit
def gradients(start):
    """Both gradient formulas agree with finite differences."""
    p = cartesian(start)
    return close(grad_f(p), differences(f, p), 1e-7) & close(
        grad_g(start), differences(g, start), 1e-7
    )


@audit
def same_function(start):
    """g in polar coordinates equals f at the same point."""
    return close(g(start), f(cartesian(start)))


@audit
def aims_at_minimum(probe):
    """Half the negative Cartesian gradient leads exactly to (1, 0)."""
    return close(probe - differences(f, probe) / 2, MINIMUM, 1e-7)


@audit
def metric_from_jacobian(start):
    """The Jacobian agrees with finite differences, and G = JᵀJ."""
    J = jacobian(start)
    return close(J, differences(cartesian, start), 1e-7) & close(J.T @ J, metric(start))


@audit
def plain_misses(directions, spot):
    """Off the x axis, the plain direction aims at the minimum only where r = 1."""
    return (directions.miss < 1e-4) == (spot[0] == 1)


@audit
def lengths_agree(segment):
    """A curve's length under G equals its length measured in the plane."""
    return close(segment.by_metric, segment.measured, 1e-4)


@audit
def steepest(slopes):
    """No move of unit true length descends faster than the natural one."""
    return np.append(slopes.curve.y, [slopes.yours, slopes.plain]) <= slopes.natural + 1e-12


@audit
def same_arrow(start):
    """Carried to the plane, the natural gradient is the Cartesian gradient: J G⁻¹∇g = ∇f."""
    return close(jacobian(start) @ natural_gradient(start), grad_f(cartesian(start)))


@audit(eta=0.5)
def half_step(runs, start):
    """A step of 0.5 added to (r, θ) gives (cos θ, θ − sin θ / r); taken straight, (1, 0)."""
    r, theta = start
    added = close(runs.w[1, 1], vector(np.cos(theta), theta - np.sin(theta) / r))
    return added & close(cartesian(runs.w[2, 1]), MINIMUM)


@audit(eta=0.5, start=(2, 1))
def the_table(trails):
    """From (2, 1) the natural step lands lower than the plain one, yet both need six steps."""
    return np.append(trails.steps_needed == [6, 6, 1], trails.loss[1, 1] < trails.loss[0, 1])


@audit(eta=0.5, start=(2, np.pi / 2))
def reaches_the_pole(runs):
    """From (2, π/2), a natural step of 0.5 reaches r = 0."""
    return close(runs.w[1, 1, 0], 0)


@audit(eta=0.5, start=(0.1, 0.6))
def natural_can_lose(trails):
    """From (0.1, 0.6) the first natural step raises the loss; the first plain step lowers it."""
    return trails.loss[1, 1] > trails.loss[1, 0] > trails.loss[0, 1]


@audit
def in_view(runs):
    """Every step of every run is finite and inside both pictures."""
    return np.isfinite(runs.w[..., 1]) & (np.abs(runs.w[..., 0]) <= WHOLE_PLANE[0][1])


@audit
def gap_orders(gaps):
    """Halving a small step divides the gap by 4, and by 8 with the correction, to within 2%."""
    return np.abs(gaps.ratio / [4, 8] - 1) < 0.02
