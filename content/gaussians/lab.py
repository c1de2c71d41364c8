import altair as alt
import numpy as np

from explorable import Point, Slider, audit, chart, experiment, iterate, marks, shapes
from explorable.marks import color
from geometry import apply, close, cosine, differences, inner, norm, softmax, vector
from methods import POWER, colored, key, powers_of_ten, stroke, stroked
from normals import (
    LOG,
    MOMENTS,
    SIGMA,
    SQUARE,
    TARGET,
    corrected_log_step,
    corrected_step,
    density,
    equal_kl,
    fisher,
    geodesic_step,
    gradient,
    kl,
    log_density,
    loss,
    natural_flow,
    natural_gradient,
    score,
)

spot = Point(
    x=Slider(-1, 1, step=0.05, default=-0.5, label="Mean μ"),
    y=Slider(0.25, 2, step=0.05, default=0.5, label="Width σ"),
    label="the distribution",
)
center = Point(
    x=Slider(-1, 1, step=0.1, default=0, label="Mean μ"),
    y=Slider(0.5, 1.5, step=0.05, default=1, label="Width σ"),
    label="the distribution",
)
width = Slider(0.75, 1.5, step=0.05, default=0.9, label="Width σ")
radius = Slider(0.05, 0.6, step=0.05, default=0.5, label="Length δ")
start = Point(
    x=Slider(-2, -0.8, step=0.05, default=-1.8, label="Start μ"),
    y=Slider(0.5, 2, step=0.05, default=0.9, label="Start σ"),
    label="the start",
)
eta = Slider(0.05, 1, step=0.05, default=0.6, label="Step size η")

STEPS = 30
ORIGIN = np.array([-1.5, 1.0])
X = np.linspace(-4, 4, 161)
ALONG = np.linspace(0, 1, 25)
HALVED = 1 / 2.0 ** np.arange(10)
SYSTEMS = {"sigma": SIGMA, "log": LOG, "square": SQUARE}

PAIR = {"plain": "plain", "natural": "natural"}
FLOWS = {"plain σ": "plain", "log σ": "plain-log", "σ²": "plain-square", "natural": "natural"}
ADDED = {"added to σ": "natural", "added to log σ": "natural-other"}
GAPS = {"natural": "natural", "corrected": "corrected"}
RACE = {"plain, σ": "plain", "natural, σ": "natural", "natural, log σ": "natural-other"}

# Each view is (horizontal domain, vertical domain).
PAIRS = ((-1.2, 2.2), (0, 2.6))
NEIGHBOURS = ((-2, 2), (0, 3.8))
AROUND = ((-3.3, 0.5), (0, 3.8))
RUNS, LOG_RUNS = ((-2, 0.5), (0.7, 3.2)), ((-1.6, 0.2), (-0.4, 1.4))
LANDINGS = ((-1.9, 1.9), (0.4, 3.6))
VIEWS = {
    "sigma": ((-2.4, 0.4), (0, 2.8)),
    "log": ((-2.4, 0.4), (-1.2, 1.6)),
    "square": ((-3.7, 1.7), (0, 5.4)),
}
CLOSE_UP = ((-1.6, 1.6), (-1.6, 1.6))


def names(methods):
    return np.array(list(methods))[:, None]


def bell(w):
    """The graph of each density, sampled where it bends and then out to both edges."""
    z = np.concatenate([[-40], np.linspace(-4, 4, 49), [40]])
    w = w[..., None, :]
    x = np.clip(w[..., 0] + w[..., 1] * z, X[0], X[-1])
    return shapes.path(vector(x, density(x, w)))


def magnified(points, w, radius):
    """Moves from w in units of δσ, in which the Fisher ellipse never changes."""
    return (points - w) / (radius * w[1])


# Experiments


@experiment
def scenery():
    def levels(view, system=SIGMA):
        (left, right), (low, high) = view
        x, y = np.linspace(left, right, 49), np.linspace(low or 0.1, high, 61)
        heights = np.log1p(loss(system.back(shapes.lattice(x, y))))
        return shapes.contours(x, y, heights, np.log1p([0.03, 0.12, 0.3, 0.5, 0.8, 1.5, 3, 8]))

    rows = [(0.3, 0.4), (0.6, 0.6), (1.2, 1.2), (2.4, 2.4)]
    centers = np.array([(mu, s) for s, gap in rows for mu in np.arange(-1.2, 1.3, gap)])
    mu = np.linspace(-3, 3, 41)
    return {name: levels(VIEWS[name], system) for name, system in SYSTEMS.items()} | {
        "around": levels(AROUND),
        "landings": levels(LANDINGS),
        "runs": levels(RUNS),
        "log_runs": levels(LOG_RUNS, LOG),
        "rulers": shapes.path(shapes.ellipse(centers, fisher(centers), radius=0.25, points=25)),
        "origin": shapes.path(ORIGIN[None]),
        "flow": shapes.path(natural_flow(ORIGIN, ALONG)),
        "log_flow": shapes.path(LOG.of(natural_flow(ORIGIN, ALONG))),
        "geodesic": shapes.path(geodesic_step(ORIGIN, ALONG[:, None])),
        "edge": shapes.path(vector(mu, mu**2)),
    }


@experiment(live=True)
def pair(spot):
    other = spot + np.array([1.0, 0.0])
    return {
        "sigma": spot[1],
        "kl": kl(spot, other),
        "segment": shapes.path(np.stack([spot, other])),
        "other": shapes.path(other[None]),
        "first": bell(spot),
        "second": bell(other),
    }


@experiment(live=True)
def slices(width):
    """KL along each axis, in both orders, beside its second-order term."""
    w, sizes = vector(0.0, width), np.linspace(-0.3, 0.3, 41)

    def along(axis):
        u = sizes[:, None] * np.array(axis)
        term = inner(u, fisher(w), u) / 2
        return {"x": sizes, "forward": kl(w, w + u), "reverse": kl(w + u, w), "term": term}

    return {"mean": along([1.0, 0.0]), "spread": along([0.0, 1.0])}


@experiment(live=True)
def scores(width):
    w, x = vector(0.0, width), np.linspace(-8, 8, 201)
    weighted = density(x, w)[:, None] * score(x, w) ** 2
    shown = slice(38, -38)
    return {
        "area": weighted.sum(axis=0) * (x[1] - x[0]),
        "mean": {"x": x[shown], "y": weighted[shown, 0], "p": density(x[shown], w)},
        "spread": {"x": x[shown], "y": weighted[shown, 1], "p": density(x[shown], w)},
    }


@experiment(live=True)
def neighbours(center, radius):
    level = radius**2 / 2
    exact, ellipse = equal_kl(center, level), shapes.ellipse(center, fisher(center), radius)
    ratio = kl(center, ellipse) / level
    return {
        "level": level,
        "least": ratio.min(),
        "most": ratio.max(),
        "exact": shapes.path(exact),
        "ellipse": shapes.path(ellipse),
        "exact_close": shapes.path(magnified(exact, center, radius)),
        "ellipse_close": shapes.path(magnified(ellipse, center, radius)),
        "here": bell(center),
        "others": bell(exact[:-1:10]),
    }


@experiment(live=True)
def touching(start, radius):
    """The lowest point of the Fisher ellipse, found by trying it at every degree."""
    F = fisher(start)
    ellipse = shapes.ellipse(start, F, radius, points=361)
    best = ellipse[np.argmin(loss(ellipse))]
    contour = equal_kl(TARGET, loss(best), points=161, widest=5)
    u = np.stack([-gradient(start), -natural_gradient(start)])
    moves = radius * u / norm(u, F)[:, None]
    return {
        "best": best,
        "miss": np.degrees(np.arccos(np.minimum(cosine(moves, best - start), 1))),
        "ellipse": shapes.path(ellipse[::6]),
        "contour": shapes.path(contour),
        "moves": shapes.arrows(start, moves, method=names(PAIR)[:, 0]),
        "point": shapes.path(best[None]),
        "ellipse_close": shapes.path(magnified(ellipse[::6], start, radius)),
        "contour_close": shapes.path(magnified(contour, start, radius)),
        "moves_close": shapes.arrows(
            np.zeros(2), magnified(start + moves, start, radius), method=names(PAIR)[:, 0]
        ),
        "point_close": shapes.path(magnified(best, start, radius)[None]),
    }


def plain_path(system, w):
    """The curve that tiny plain steps follow, traced by midpoint steps of even length."""

    def move(w):
        u = -apply(system.jacobian(w), system.gradient(w))
        length = np.minimum(0.07, np.linalg.norm(w - TARGET) / 7)
        return length * u / np.maximum(np.linalg.norm(u), 1e-12)

    return iterate(lambda w: w + move(w + move(w) / 2), w, steps=60)


@experiment(live=True)
def flows(start):
    plain = [plain_path(system, start) for system in SYSTEMS.values()]
    w = np.stack([*plain, natural_flow(start, np.linspace(1, 0, 61))])
    drawn = {name: shapes.path(s.of(w), method=names(FLOWS)) for name, s in SYSTEMS.items()}
    halfway = np.stack([np.interp(start[0] / 2, path[:, 0], path[:, 1]) for path in w])
    return drawn | {"w": w, "halfway": halfway}


def two_steps(w, eta):
    return np.stack([SIGMA.natural_step(w, eta), LOG.natural_step(w, eta)])


def two_corrected_steps(w, eta):
    return np.stack([corrected_step(w, eta), corrected_log_step(w, eta)])


def gap(landings):
    return np.linalg.norm(landings[0] - landings[1], axis=-1)


@experiment(live=True)
def added(eta):
    """Natural descent from ORIGIN, with steps added in (μ, σ) and in (μ, log σ)."""

    def step(w):
        return np.stack([SIGMA.natural_step(w[0], eta), LOG.natural_step(w[1], eta)])

    w = iterate(step, np.stack([ORIGIN] * 2), steps=80).swapaxes(0, 1)
    return {
        "gap": gap(w[:, 1]),
        "stops": shapes.path(w, method=names(ADDED)),
        "log_stops": shapes.path(LOG.of(w), method=names(ADDED)),
    }


@experiment(live=True)
def bent(eta):
    """One step from ORIGIN. Each curve holds the landings of all the smaller step sizes."""
    sizes = eta * ALONG[:, None]
    straight, corrected = two_steps(ORIGIN, sizes), two_corrected_steps(ORIGIN, sizes)
    geodesic = geodesic_step(ORIGIN, eta)
    gaps = np.stack([gap(straight[:, -1]), gap(corrected[:, -1])])
    return {
        "gap": gaps,
        "loss": loss(np.stack([straight[0, -1], corrected[0, -1], geodesic])),
        "straight": shapes.path(straight, method=names(ADDED)),
        "straight_ends": shapes.path(straight[:, -1:], method=names(ADDED)),
        "corrected": shapes.path(corrected),
        "corrected_ends": shapes.path(corrected[:, -1:]),
        "miss": np.linalg.norm(np.stack([straight, corrected])[:, :, -1] - geodesic, axis=-1),
        "geodesic_end": shapes.path(geodesic[None]),
        "chosen": {"eta": eta, "gap": gaps, "method": names(GAPS)[:, 0]},
    }


@experiment
def gaps():
    def between(sizes):
        sizes = sizes[:, None]
        return np.stack([gap(two_steps(ORIGIN, sizes)), gap(two_corrected_steps(ORIGIN, sizes))])

    halved, sizes = between(HALVED), np.geomspace(HALVED[-1], 1, 60)
    return {
        "ratio": halved[:, -2] / halved[:, -1],
        "table": {"eta": sizes, "gap": between(sizes), "method": names(GAPS)},
    }


@experiment(live=True)
def matched(start, eta):
    """Natural descent with steps added to the moments."""
    w = iterate(lambda w: MOMENTS.natural_step(w, eta), start, steps=STEPS)
    flow = natural_flow(start, ALONG)
    return {
        "w": w,
        "loss": np.maximum(loss(w), 0),
        "stops": shapes.path(w),
        "flow": shapes.path(flow),
        "moment_stops": shapes.path(MOMENTS.of(w)),
        "moment_flow": shapes.path(MOMENTS.of(flow)),
    }


@experiment(live=True)
def race(start, eta):
    def step(w):
        plain = SIGMA.plain_step(w[0], eta)
        return np.stack([plain, SIGMA.natural_step(w[1], eta), LOG.natural_step(w[2], eta)])

    w = iterate(step, np.stack([start] * 3), steps=STEPS).swapaxes(0, 1)
    losses = np.maximum(loss(w), 1e-8)
    return {
        "sigma": w[:, 1, 1],
        "loss": losses,
        "losses": {"step": np.arange(STEPS + 1), "loss": losses, "method": names(RACE)},
    }


# Charts

INK, GRAY = color("ink"), color("gray")


def cross(x, y):
    return marks.dots(alt.InlineData([{"x": x, "y": y}]), shape="cross", size=70, color=INK)


def landscape(view, levels, title, second="σ", goal=1):
    drawn = marks.axes(*view, "μ", second) + marks.contours(levels) + cross(0, goal)
    return drawn.properties(title=title)


def close_up():
    frame = marks.axes(*CLOSE_UP, "change in μ, in units of δσ", "change in σ, in units of δσ")
    return frame.properties(title="Magnified")


def densities(top, title):
    return marks.axes((-4, 4), (0, top), "x", "density").properties(title=title, height=215)


def filled(table, fill, y="y"):
    return alt.Chart(table).mark_area(color=fill, opacity=0.18).encode(x="x:Q", y=f"{y}:Q")


def curve(table, y, **style):
    return alt.Chart(table).mark_line(**style).encode(x="x:Q", y=f"{y}:Q")


def note(text, row, fill):
    """One row of a key in the top left corner."""
    style = {"x": 8, "y": 9 + 16 * row, "align": "left", "fontWeight": 600, "color": fill}
    return alt.Chart(alt.InlineData([{}])).mark_text(text=text, **style)


def pointing(table):
    return alt.layer(
        *(
            marks.arrows(table, color(method), width=2.5).transform_filter(alt.datum.method == name)
            for name, method in PAIR.items()
        )
    )


def ribbon(table, fill="natural"):
    """A wide, pale line for a curve that steps are compared with."""
    return marks.lines(table, color=color(fill), strokeWidth=7, opacity=0.22)


@chart(drag=spot, aspect="equal")
def pair_points(pair):
    """Two points of the (μ, σ) plane, level with each other and 1 apart."""
    segment = marks.lines(pair.segment, color=GRAY) + marks.dots(pair.other, color=GRAY, size=90)
    return (marks.axes(*PAIRS, "μ", "σ") + segment).properties(title="The parameters")


@chart
def pair_densities(pair):
    """Their two densities, which barely overlap at small σ and nearly coincide at large σ."""
    first = filled(pair.first, INK) + marks.lines(pair.first, color=INK)
    second = filled(pair.second, GRAY) + marks.lines(pair.second, color=GRAY, strokeWidth=1)
    return densities(1.7, "The distributions") + second + first


def sliced(table, name):
    frame = marks.axes((-0.3, 0.3), (0, 0.4), f"change in {name}", "divergence", tickCount=5)
    term = curve(table, "term", color=color("natural"), strokeWidth=7, opacity=0.3)
    forward = curve(table, "forward", color=INK, strokeWidth=1.5)
    reverse = curve(table, "reverse", color=GRAY, strokeWidth=1.5, strokeDash=[2, 3])
    return (frame + term + forward + reverse).properties(title=f"Moving {name}", height=215)


@chart
def mean_slice(slices):
    """KL against a change in μ. In either order it is exactly a parabola."""
    notes = note("KL(old ‖ new)", 0, INK) + note("KL(new ‖ old), dotted", 1, GRAY)
    return sliced(slices.mean, "μ") + notes + note("parabola", 2, color("natural"))


@chart
def spread_slice(slices):
    """KL against a change in σ. The two orders differ, but share one parabola near zero."""
    return sliced(slices.spread, "σ")


def weighted(table, name):
    frame = marks.axes((-5, 5), (0, 1.3), "x", "density × score²")
    area = filled(table, color("natural")) + curve(table, "y", color=color("natural"))
    drawn = frame + curve(table, "p", color=GRAY, strokeWidth=1, strokeDash=[2, 3]) + area
    return drawn.properties(title=f"Information about {name}", height=200)


@chart
def mean_information(scores):
    """The density times the squared score for μ: two humps, one on each flank."""
    return weighted(scores.mean, "μ") + note("density, dotted", 0, GRAY)


@chart
def spread_information(scores):
    """The density times the squared score for σ: a hump at the centre and one in each tail."""
    return weighted(scores.spread, "σ")


def outlines(exact, ellipse):
    return marks.lines(exact, color=INK) + marks.lines(ellipse, color=color("natural"))


@chart(drag=center, aspect="equal")
def neighbours_map(scenery, neighbours):
    """Fisher ellipses, which grow in proportion to σ, and one true contour of KL."""
    field = marks.lines(scenery.rulers, color=color("natural"), strokeWidth=1, opacity=0.35)
    frame = marks.axes(*NEIGHBOURS, "μ", "σ").properties(title="The parameters")
    notes = note("equal KL", 0, INK) + note("Fisher ellipse", 1, color("natural"))
    return frame + field + outlines(neighbours.exact, neighbours.ellipse) + notes


@chart(aspect="equal")
def neighbours_close(neighbours):
    """The contour and the ellipse, magnified. They merge as δ shrinks."""
    center = marks.dots(alt.InlineData([{"x": 0, "y": 0}]), color=INK, size=30)
    return close_up() + outlines(neighbours.exact_close, neighbours.ellipse_close) + center


@chart
def neighbours_densities(neighbours):
    """The chosen density among four from its contour: narrower, wider, and one to each side."""
    others = marks.lines(neighbours.others, color=GRAY, strokeWidth=1)
    here = filled(neighbours.here, INK) + marks.lines(neighbours.here, color=INK)
    return densities(1.2, "Four from the contour").properties(height=265) + others + here


def touched(ellipse, contour, moves, point):
    outline = marks.lines(ellipse, color=color("natural"), strokeWidth=1)
    level = marks.lines(contour, color=INK, strokeWidth=1.25)
    return outline + level + pointing(moves) + marks.dots(point, color=INK, size=45)


@chart(drag=start, aspect="equal")
def touching_map(scenery, touching):
    """A Fisher ellipse among the contours of the loss. One contour just touches it."""
    drawn = touched(touching.ellipse, touching.contour, touching.moves, touching.point)
    return landscape(AROUND, scenery.around, "Contours of the loss") + drawn


@chart(aspect="equal")
def touching_close(touching):
    """Magnified. As δ shrinks, the touching point moves to the tip of the natural arrow."""
    t = touching
    drawn = touched(t.ellipse_close, t.contour_close, t.moves_close, t.point_close)
    return close_up() + drawn + key(PAIR)


def flowing(scenery, flows, name, second, goal=1):
    frame = landscape(VIEWS[name], getattr(scenery, name), f"Drawn in (μ, {second})", second, goal)
    return frame + marks.lines(getattr(flows, name)).encode(**stroked(FLOWS)) + key(FLOWS)


@chart(drag=start, aspect="equal")
def flows_sigma(scenery, flows):
    """Three different plain paths and one natural flow, from the start to the target."""
    return flowing(scenery, flows, "sigma", "σ")


@chart(aspect="equal")
def flows_log(scenery, flows):
    """The same four paths with log σ upwards."""
    return flowing(scenery, flows, "log", "log σ", goal=0)


@chart(aspect="equal")
def flows_square(scenery, flows):
    """The same four paths with σ² upwards."""
    return flowing(scenery, flows, "square", "σ²")


def walked(flow, stops):
    lines = marks.lines(stops).encode(**stroked(ADDED))
    return ribbon(flow) + lines + marks.dots(stops, size=32).encode(**colored(ADDED)) + key(ADDED)


@chart(aspect="equal")
def added_sigma(scenery, added):
    """Two runs of natural steps. They leave the natural flow, and each other, as η grows."""
    return landscape(RUNS, scenery.runs, "Drawn in (μ, σ)") + walked(scenery.flow, added.stops)


@chart(aspect="equal")
def added_log(scenery, added):
    """The same two runs with log σ upwards."""
    frame = landscape(LOG_RUNS, scenery.log_runs, "Drawn in (μ, log σ)", "log σ", goal=0)
    return frame + walked(scenery.log_flow, added.log_stops)


@chart(aspect="equal")
def bent_steps(scenery, bent):
    """One step in two coordinate systems. The corrected steps stay closer to the geodesic."""
    frame = landscape(LANDINGS, scenery.landings, "One step") + ribbon(scenery.geodesic, "gray")
    frame += marks.dots(bent.geodesic_end, color=GRAY, size=60)
    straight = marks.lines(bent.straight).encode(**stroked(ADDED))
    straight += marks.dots(bent.straight_ends, size=45).encode(**colored(ADDED))
    corrected = marks.lines(bent.corrected, **stroke("corrected"))
    corrected += marks.dots(bent.corrected_ends, color=color("corrected"), size=45)
    notes = key(ADDED) + note("both, corrected", 1, color("corrected")) + note("geodesic", 2, GRAY)
    return frame + straight + corrected + marks.dots(scenery.origin, color=INK, size=45) + notes


@chart
def gap_by_step(gaps, bent):
    """The gap between the two landings against step size, on logarithmic axes: slopes 2 and 3."""
    x = alt.X("eta:Q", title="step size η").scale(type="log", domain=[0.002, 1.2], nice=False)
    place = [x.axis(values=[0.01, 0.1, 1], labelExpr=POWER), powers_of_ten("gap", "gap", -9, 1, 3)]
    lines = alt.Chart(gaps.table).mark_line().encode(*place, **stroked(GAPS))
    chosen = alt.Chart(bent.chosen).mark_circle(size=70, opacity=1).encode(*place, **colored(GAPS))
    return (lines + chosen + key(GAPS)).properties(title="Between the landings", height=320)


def stepping(flow, stops):
    return ribbon(flow) + marks.dots(stops, color=color("natural-other"), size=36)


@chart(drag=start, aspect="equal")
def matched_sigma(scenery, matched):
    """Steps added to the moments, drawn in (μ, σ). Every one lands on the natural flow."""
    frame = landscape(VIEWS["sigma"], scenery.sigma, "Drawn in (μ, σ)")
    return frame + stepping(matched.flow, matched.stops)


@chart(aspect="equal")
def matched_moments(scenery, matched):
    """In the coordinates (μ, μ² + σ²) the natural flow is a straight line to the target."""
    frame = marks.axes((-4.25, 4.25), (0, 8.5), "μ", "μ² + σ²") + cross(0, 1)
    edge = marks.lines(scenery.edge, color=GRAY, strokeWidth=1)
    edge += marks.label("σ = 0", 1.6, 2, align="left", color=GRAY)
    drawn = frame + edge + stepping(matched.moment_flow, matched.moment_stops)
    return drawn.properties(title="Drawn in the moments")


@chart
def race_losses(race):
    """Loss after each step of a plain run and two natural runs, on a logarithmic axis."""
    x = alt.X("step:Q").scale(domain=[0, STEPS], nice=False)
    y = powers_of_ten("loss", "loss", -8, 1.5, every=2)
    lines = alt.Chart(race.losses).mark_line().encode(x, y, **stroked(RACE))
    return lines + marks.end_labels(race.losses, "step", "loss", "method").encode(**colored(RACE))


# Audits


def quadrature(w):
    """Points and weights for an expectation under the normal w."""
    x = w[0] + w[1] * np.linspace(-9, 9, 37)
    return x, density(x, w) * w[1] / 2


def hessian(function, w):
    return differences(lambda a: differences(function, a, 1e-4), w, 1e-4)


@audit
def kl_formula(spot):
    """The formula for KL between two normals agrees with numerical integration."""
    x, weights = quadrature(spot)
    other = np.array([0.3, 0.7])
    integral = (weights * (log_density(x, spot) - log_density(x, other))).sum()
    return close(kl(spot, other), integral, 1e-9)


@audit
def one_apart(pair):
    """Means 1 apart give a KL of 1 / 2σ²: 8 at σ = 0.25, and 0.125 at σ = 2."""
    return close(pair.kl, 1 / (2 * pair.sigma**2))


@audit
def score_formula(spot):
    """The score agrees with finite differences of the log density, and its mean is zero."""
    x, weights = quadrature(spot)
    s = score(x, spot)
    slopes = differences(lambda w: log_density(x, w), spot)
    return close(s, slopes, 1e-6).all(axis=0) & close(weights @ s, 0, 1e-9)


@audit
def fisher_formula(spot):
    """The mean of s sᵀ, and minus the mean Hessian of log p, both equal diag(1/σ², 2/σ²)."""
    x, weights = quadrature(spot)
    s, weights = score(x, spot), weights[:, None, None]
    outer = (weights * s[:, :, None] * s[:, None, :]).sum(axis=0)
    curvature = (weights * differences(lambda w: score(x, w), spot)).sum(axis=0)
    return close(outer, fisher(spot), 1e-9) & close(-curvature, fisher(spot), 1e-6)


@audit
def second_order(spot):
    """In either order, KL has zero slope at u = 0 and its Hessian there is F."""
    orders = [lambda w: kl(spot, w), lambda w: kl(w, spot)]
    flat = np.stack([close(differences(f, spot), 0, 1e-7) for f in orders])
    curved = np.stack([close(hessian(f, spot), fisher(spot), 1e-4) for f in orders])
    return np.append(flat, curved)


@audit
def areas(scores, width):
    """The two shaded areas are 1/σ² and 2/σ²."""
    return close(scores.area, np.array([1, 2]) / width**2, 1e-3)


@audit
def seven_probabilities():
    """For 100 random distributions on seven tokens, a small move has KL = ½ Σ u²/p, within 0.1%."""
    rng = np.random.default_rng(0)
    p = softmax(rng.normal(size=(100, 7)))
    u = 1e-4 * (softmax(rng.normal(size=(100, 7))) * p)
    u -= p * u.sum(axis=1, keepdims=True)
    divergence = -(p * np.log1p(u / p)).sum(axis=1)
    return close(divergence / ((u**2 / p).sum(axis=1) / 2), 1, 5e-4)


@audit
def true_contour(neighbours, center, radius):
    """Every point of the true contour has KL δ²/2."""
    points = vector(neighbours.exact.x, neighbours.exact.y)
    return close(kl(center, points), radius**2 / 2, 1e-9).all()


@audit
def same_shape(neighbours, radius):
    """Magnified, the true contour is the same around every normal."""
    standard = magnified(equal_kl(TARGET, radius**2 / 2), TARGET, radius)
    return close(vector(neighbours.exact_close.x, neighbours.exact_close.y), standard, 1e-9).all()


@audit
def sits_higher(neighbours, center, radius):
    """The true contour's top and bottom both lie above the ellipse's."""
    y, reach = neighbours.exact.y - center[1], radius * center[1] / np.sqrt(2)
    return (y.max() > reach) & (y.min() > -reach)


@audit(radius=0.05)
def ellipse_fits(neighbours):
    """At δ = 0.05, KL is within 7% of δ²/2 all round the ellipse."""
    return (neighbours.least > 0.93) & (neighbours.most < 1.07)


@audit(radius=0.6)
def ellipse_misleads(neighbours):
    """At δ = 0.6, part of the ellipse has more than twice that KL."""
    return neighbours.most > 2


@audit
def gradients(start):
    """In all four coordinate systems, the gradient and F agree with finite differences."""
    checks = []
    for system in (SIGMA, LOG, SQUARE, MOMENTS):
        c, back = system.of(start), system.back
        slope = differences(lambda c, back=back: loss(back(c)), c)
        curvature = hessian(lambda c, back=back: kl(start, back(c)), c)
        checks.append(close(system.gradient(start), slope, 1e-6))
        checks.append(close(system.fisher(start), curvature, 1e-3).ravel())
    return np.concatenate(checks)


@audit(radius=0.05)
def touches(touching):
    """At δ = 0.05, the lowest point of the ellipse is within 4° of the natural direction."""
    return touching.miss[1] < 4


@audit(start=(-1, 2), radius=0.6)
def plain_can_be_closer(touching):
    """From (−1, 2) at δ = 0.6, the plain direction is the closer to the best move."""
    return touching.miss[0] < touching.miss[1]


@audit
def newton_differs(start):
    """The loss's Hessian equals F at the target, and is indefinite where μ² + σ² > 3."""
    margin = 3 - (start**2).sum()
    H = differences(gradient, start)
    signs = (np.abs(margin) < 1e-6) | ((np.linalg.det(H) < 0) == (margin < 0))
    return signs & close(differences(gradient, TARGET), fisher(TARGET), 1e-7).all()


@audit
def one_flow(start):
    """Each coordinate system's own natural gradient gives the velocity of the one drawn flow."""
    left = np.linspace(0.1, 1, 10)
    w = natural_flow(start, left)
    ahead, behind = (natural_flow(start, left * np.exp(-t)) for t in (1e-6, -1e-6))
    velocities = [
        close(-s.natural_gradient(w), (s.of(ahead) - s.of(behind)) / 2e-6, 1e-6)
        for s in (SIGMA, LOG, SQUARE, MOMENTS)
    ]
    return np.stack(velocities).all(axis=-1)


@audit
def paths_arrive(flows):
    """All four paths reach the target, and the loss falls all along each."""
    falling = (np.diff(loss(flows.w), axis=1) <= 1e-12).all(axis=1)
    return falling & close(flows.w[:, -1], TARGET, 0.01).all(axis=1)


@audit
def right_angles(flows):
    """Each plain path runs within 3° of the negative gradient of its own coordinates."""
    checks = []
    for w, system in zip(flows.w[:3], SYSTEMS.values(), strict=True):
        downhill = -system.gradient((w[1:] + w[:-1]) / 2)
        checks.append(cosine(np.diff(system.of(w), axis=0), downhill).min() > np.cos(np.radians(3)))
    return np.stack(checks)


@audit(start=(-2, 0.5))
def detours(flows):
    """From (−2, 0.5), all four paths grow wider than the target, no two by the same amount."""
    widest = flows.w[..., 1].max(axis=1)
    return np.append(widest > 1, np.diff(np.sort(widest)) > 0.01)


@audit
def gap_orders(gaps):
    """Halving a small step divides the gap by 4, and by 8 with the correction, to within 2%."""
    return np.abs(gaps.ratio / [4, 8] - 1) < 0.02


@audit
def correction_narrows(bent):
    """The correction narrows the gap, and moves both landings nearer the geodesic's."""
    return np.append(bent.gap[1] < bent.gap[0], bent.miss[1] < bent.miss[0])


@audit
def follows_geodesic(start):
    """The geodesic has constant Fisher speed, and both corrected steps match it to second order."""
    sizes = np.linspace(0, 0.1, 6)[:, None]
    velocity = (geodesic_step(start, sizes + 1e-6) - geodesic_step(start, sizes - 1e-6)) / 2e-6
    speed = norm(velocity, fisher(geodesic_step(start, sizes)))
    halved = np.array([[1e-3], [5e-4]])
    miss = two_corrected_steps(start, halved) - geodesic_step(start, halved)
    miss = np.linalg.norm(miss, axis=-1)
    steady = close(speed, norm(natural_gradient(start), fisher(start)), 1e-6)
    return np.append(steady, miss[:, 0] > 7.5 * miss[:, 1])


@audit(eta=1)
def correction_can_lose(bent):
    """At η = 1, the corrected step and the exact geodesic both land higher than the step in σ."""
    return bent.loss[1:] > bent.loss[0]


@audit
def on_the_flow(matched, start, eta):
    """Steps added to the moments land on the natural flow, and never raise the loss."""
    left = (1 - eta) ** np.arange(STEPS + 1)
    landed = close(matched.w, natural_flow(start, left), 1e-10).all()
    return landed & (np.diff(matched.loss) <= 1e-12).all()


@audit(eta=1)
def one_step(matched):
    """In the moments, a natural step of 1 reaches the target."""
    return close(matched.w[1], TARGET)


@audit(start=(-2, 0.5), eta=1)
def overshoots(race):
    """From (−2, 0.5) at η = 1, the log σ step lands highest but recovers; plain descent stalls."""
    plain, _, in_log = race.loss
    return np.array([in_log[1] > plain[1], in_log[-1] < 1e-6, plain[-1] > 0.99 * plain[1]])


@audit(start=(-2, 0.5), eta=0.05)
def plain_leads(race):
    """From (−2, 0.5) at η = 0.05, plain descent leads after one step and trails after thirty."""
    return np.append(race.loss[0, 1] < race.loss[1:, 1], race.loss[0, -1] > race.loss[1:, -1])


@audit
def finite(race):
    """Every loss in the last figure is finite and below the top of its axis."""
    return (race.loss < 10**1.5).all(axis=1)
