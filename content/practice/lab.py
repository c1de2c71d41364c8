import altair as alt
import numpy as np

from explorable import Point, Slider, audit, chart, experiment, iterate, marks, shapes
from explorable.marks import color
from geometry import close, cosine, differences, heading, inner, natural, norm, softmax, vector
from line_fit import (
    EPSILON,
    FISHER,
    IDENTITY,
    MEAN_PHI_PHI,
    PENALTY,
    PHI,
    TRUTH,
    N,
    X,
    Y,
    damped_gradient,
    diagonal_gradient,
    empirical_fisher,
    empirical_gradient,
    excess,
    gradient,
    jacobian,
    loss,
    natural_gradient,
    operations,
    optimum,
    shifted_fisher,
)
from methods import POWER, colored, key, powers_of_ten, stroke, stroked
from three_arms import (
    FIRST_POLICY,
    GOAL,
    REWARDS,
    advantage,
    natural_estimate,
    natural_policy,
    natural_policy_step,
    plain_estimate,
    plain_policy_step,
    policy_fisher,
    pull,
    steps_to_goal,
)

eta = Slider(0.1, 0.5, step=0.05, default=0.3, label="Step size η")
start = Point(
    x=Slider(-0.5, 4.5, step=0.1, default=2, label="Intercept"),
    y=Slider(-0.5, 4.5, step=0.1, default=4.5, label="Slope"),
    label="the start",
)
angle = Slider(0, 180, step=2, default=90, label="Direction (°)")
noise = Slider(0.3, 2, step=0.1, default=1, label="Noise in the data σ")
log_damping = Slider(-2, 2, step=0.1, default=-0.5, label="Damping, log₁₀ λ")
origin = Slider(-0.5, 3, step=0.05, default=0, label="Measure x from c")
log_size = Slider(3, 7, step=0.25, default=4, label="Size, log₁₀ d")
best = Slider(0.01, 0.89, step=0.01, default=0.01, label="Probability of the best arm")
plain_power = Slider(-2, 6.5, step=0.5, default=-1, label="Plain, log₂ η")
natural_power = Slider(-2, 6.5, step=0.5, default=-1, label="Natural, log₂ η")
sampled_eta = Slider(0.1, 1, step=0.1, default=0.5, label="Step size η")

STEPS = 60
OPTIMUM = optimum()
CURVATURES = np.linalg.eigvalsh(FISHER)
STABLE_BELOW = 2 / CURVATURES[1]
UNCORRELATED_AT = FISHER[0, 1] / FISHER[0, 0]
FOUR_STARTS = np.array([[2, 4.5], [1, 0], [4.5, 3], [-0.5, 3]])
SHOWN = 150
VIEW = (-1.5, 5.5)
DAMPINGS = np.logspace(-2, 2, 41)

POLICY_STEPS = 15_000
POLICY_ETAS = 2 ** np.arange(-2, 6.75, 0.5)
MOMENTS = np.unique(np.geomspace(1, POLICY_STEPS, 130).round().astype(int))
RUNS, PULLS = 200, 500

TRIO = {"plain": "plain", "natural": "natural", "empirical": "empirical"}
FISHERS = {"natural": "natural", "empirical": "empirical"}
DAMPED = {"damped": "damped", "plain": "plain", "natural": "natural"}
DIAGONAL = {"natural": "natural", "diagonal": "diagonal"}
COSTS = {"plain": "plain", "diagonal": "diagonal", "natural": "natural"}
POLICIES = {"plain": "plain-log", "natural": "natural-other"}


def names(methods):
    return np.array(list(methods))[:, None]


# Experiments on the line


def three_directions(w):
    """Plain, natural and empirical, each at its own point: w has one row for each."""
    return np.stack([gradient(w[0]), natural_gradient(w[1]), empirical_gradient(w[2])])


def flow(w):
    """Each method's route from w, in steps short enough to follow its field."""

    def step(w):
        u = three_directions(w)
        length = np.minimum(0.08, np.linalg.norm(w - OPTIMUM, axis=-1, keepdims=True) / 10)
        return w - length * u / np.linalg.norm(u, axis=-1, keepdims=True)

    return np.moveaxis(iterate(step, np.stack([w] * 3), steps=180)[::3], 0, -2)


def prediction(w):
    ends = np.array([0.0, 8.0])
    return shapes.path(vector(ends, w[0] + w[1] * ends))


def loss_table(losses, methods):
    steps = np.arange(losses.shape[-1])
    return {"step": steps, "loss": np.maximum(losses, 1e-8), "method": names(methods)}


@experiment
def scenery():
    axis = np.linspace(*VIEW, 41)
    distance = np.sqrt(2 * excess(shapes.lattice(axis, axis)))
    w = shapes.lattice(np.linspace(-1, 5, 9), np.linspace(-1, 5, 9))
    drawn = {
        "optimum": OPTIMUM,
        "curvatures": CURVATURES,
        "levels": shapes.contours(axis, axis, distance, [0.5, 1, 2, 3.5, 5, 7]),
        "data": {"x": X[:SHOWN], "y": Y[:SHOWN]},
        "best_line": prediction(OPTIMUM),
        "circle": shapes.path(shapes.ellipse(np.zeros(2), IDENTITY)),
        "ruler": shapes.path(shapes.ellipse(np.zeros(2), MEAN_PHI_PHI)),
        "shares": {
            "x": DAMPINGS,
            "y": CURVATURES[:, None] / (CURVATURES[:, None] + DAMPINGS),
            "axis": np.array([["flat"], ["steep"]]),
        },
    }
    for name, u, routes in zip(TRIO, three_directions([w] * 3), flow(FOUR_STARTS), strict=True):
        drawn[f"{name}_field"] = shapes.arrows(w, -0.7 * u / np.linalg.norm(u, axis=-1).max())
        drawn[f"{name}_routes"] = shapes.path(routes)
    return drawn


@experiment(live=True)
def race(start, eta):
    w = iterate(lambda w: w - eta * three_directions(w), np.stack([start] * 3), steps=STEPS)
    w = w.swapaxes(0, 1)
    return {
        "w": w,
        "excess": excess(w),
        "paths": shapes.path(w, method=names(TRIO)),
        "stops": shapes.path(w[:, :9], method=names(TRIO)),
        "losses": loss_table(excess(w), TRIO),
    }


@experiment(live=True)
def move(angle):
    u = heading(angle)
    return {
        "kl": inner(u, MEAN_PHI_PHI, u) / 2,
        "arrow": shapes.arrows(np.zeros(2), u),
        "moved_line": prediction(OPTIMUM + u),
    }


@experiment(live=True)
def routes(start):
    w = flow(start)
    return {"w": w} | {name: shapes.path(w[n]) for n, name in enumerate(TRIO)}


@experiment(live=True)
def here(start):
    metrics = np.stack([FISHER, empirical_fisher(start)])
    u = -natural(metrics, gradient(start))
    # Scaled to one longest radius, so that only their shapes differ.
    alike = metrics / np.linalg.eigvalsh(metrics)[:, :1, None]
    steepest = u / norm(u, alike)[:, None]
    squares = (PHI[:SHOWN] @ start - Y[:SHOWN]) ** 2
    return {
        "cosine": cosine(u[0], u[1]),
        "degrees": np.degrees(np.arccos(np.clip(cosine(u[0], u[1]), -1, 1))),
        "line": prediction(start),
        "weights": {"x": X[:SHOWN], "y": Y[:SHOWN], "share": squares / squares.sum()},
        "ellipses": shapes.path(shapes.ellipse(np.zeros(2), alike), method=names(FISHERS)),
        "steepest": shapes.arrows(np.zeros(2), steepest, method=names(FISHERS)[:, 0]),
        "arrows": shapes.arrows(start, u, length=0.95, method=names(FISHERS)[:, 0]),
    }


@experiment(live=True)
def reach(angle):
    distance = np.logspace(-2, 2, 41)
    w = OPTIMUM + distance[:, None] * heading(angle)
    length = np.linalg.norm(three_directions([w] * 3), axis=-1)
    return {"length": length, "table": {"x": distance, "length": length, "method": names(TRIO)}}


@experiment(live=True)
def misfit(noise):
    def step(w):
        return w - np.stack([natural_gradient(w[0], noise), empirical_gradient(w[1], noise)]) / 2

    goal = optimum(noise)
    metrics = np.stack([FISHER, empirical_fisher(goal, noise)])
    losses = excess(iterate(step, np.stack([goal + 0.2] * 2), steps=30), noise).T
    ellipses = shapes.ellipse(np.zeros(2), metrics, radius=0.3)
    return {
        "ratio": np.trace(metrics[1]) / np.trace(metrics[0]),
        "excess": losses,
        "ellipses": shapes.path(ellipses, method=names(FISHERS)),
        "losses": loss_table(losses, FISHERS),
    }


@experiment(live=True)
def damped(start, log_damping):
    damping = 10.0**log_damping
    u, plain = -damped_gradient(start, damping), -gradient(start)
    shares = CURVATURES / (CURVATURES + damping)
    ways = np.stack([u, plain, OPTIMUM - start])
    ways = 2.5 * ways / np.linalg.norm(ways, axis=-1, keepdims=True)
    return {
        "damping": damping,
        "shares": shares,
        "to_plain": cosine(u, plain),
        "to_natural": cosine(u, OPTIMUM - start),
        "ways": shapes.path(start + ways[:, None] * [[0.0], [1.0]], method=names(DAMPED)),
        "landings": shapes.path(start - damped_gradient(start, DAMPINGS)),
        "arrow": shapes.arrows(start, u),
        "marked": {"x": damping, "y": shares},
    }


@experiment(live=True)
def diagonal(start, origin):
    def step(w):
        return w - np.stack([natural_gradient(w[0]), diagonal_gradient(w[1], origin)]) / 2

    F = shifted_fisher(origin)
    w = iterate(step, np.stack([start] * 2), steps=100).swapaxes(0, 1)
    ellipses = shapes.ellipse(np.zeros(2), np.stack([F, F * IDENTITY]))
    return {
        "w": w,
        "steps_needed": np.argmax(excess(w) < 1e-4, axis=1),
        "ellipses": shapes.path(ellipses, method=names(DIAGONAL)),
        "paths": shapes.path(w[:, :STEPS], method=names(DIAGONAL)),
        "stops": shapes.path(w[:, :9], method=names(DIAGONAL)),
    }


@experiment
def growth():
    d = np.logspace(3, 7, 17)
    return {"table": {"x": d, "work": operations(d), "method": names(COSTS)}}


@experiment(live=True)
def price(log_size):
    d = np.round(10.0**log_size)
    work = operations(d)
    return {
        "d": d,
        "megabytes": 4 * d**2 / 1e6,
        "in_plain_steps": work / work[0],
        "marked": {"x": d, "work": work, "method": names(COSTS)[:, 0]},
    }


# Experiments on the policy


@experiment(live=True)
def pushes(best):
    p = vector(best, 0.9 - best, 0.1)
    arms = np.array(["best", "second", "worst"])
    return {
        "p": p,
        "by_plain": p * advantage(p),
        "by_natural": advantage(p),
        "plain": {"arm": arms, "push": p * advantage(p)},
        "natural": {"arm": arms, "push": advantage(p)},
    }


@experiment
def tuning():
    """Every step size at once. The plain runs are too long to repeat while a slider moves."""
    z = np.tile(np.log(FIRST_POLICY), (len(POLICY_ETAS), 1))
    z = iterate(lambda z: plain_policy_step(z, POLICY_ETAS[:, None]), z, steps=POLICY_STEPS)
    by_plain = softmax(z)[..., 0]
    by_natural = natural_policy(POLICY_ETAS, np.arange(200)[:, None])[..., 0]
    needed = np.stack([steps_to_goal(by_plain), steps_to_goal(by_natural)])
    return {
        "needed": needed,
        "fewest": needed.min(axis=1),
        "plain_curves": by_plain[MOMENTS].T,
        "table": {"x": POLICY_ETAS, "steps": needed, "method": names(POLICIES)},
    }


def policy_run(method, eta, curve, needed):
    return {
        "eta": eta,
        "needed": needed,
        "curve": {"x": MOMENTS, "y": curve, "method": method},
        "marked": {"x": eta, "steps": needed, "method": method},
    }


@experiment
def plain_run(tuning, plain_power):
    n = np.argmin(np.abs(POLICY_ETAS - 2.0**plain_power))
    return policy_run("plain", POLICY_ETAS[n], tuning.plain_curves[n], tuning.needed[0, n])


@experiment(live=True)
def natural_run(natural_power):
    eta = 2.0**natural_power
    needed = steps_to_goal(natural_policy(eta, np.arange(200))[:, 0])
    return policy_run("natural", eta, natural_policy(eta, MOMENTS)[:, 0], needed)


@experiment
def sampled(sampled_eta):
    """Runs from the uniform policy that pull one arm per step, on the same random numbers."""
    z, shares = np.zeros((2, RUNS, 3)), []
    for chance in np.random.RandomState(0).rand(PULLS + 1, RUNS):
        p = softmax(z)
        shares.append((p[..., 0] >= GOAL).mean(axis=1))
        pulled = pull(p, chance)
        estimates = [plain_estimate(p[0], pulled[0]), natural_estimate(p[1], pulled[1])]
        z = z + sampled_eta * np.stack(estimates)
    steps = np.arange(0, PULLS + 1, 5)
    shares = np.transpose(shares)
    return {
        "shares": shares,
        "right": shares[:, -1],
        "wrong": (p[..., 1] >= GOAL).mean(axis=1),
        "table": {"x": steps, "y": shares[:, steps], "method": names(POLICIES)},
    }


# Charts


def plane(scenery, title):
    spot = alt.InlineData([{"x": OPTIMUM[0], "y": OPTIMUM[1]}])
    goal = marks.dots(spot, shape="cross", size=70, color=color("ink"))
    frame = marks.axes(VIEW, VIEW, "intercept", "slope")
    return (frame + marks.contours(scenery.levels) + goal).properties(title=title)


def moves(extent, title, x_title="change in intercept"):
    frame = marks.axes((-extent, extent), (-extent, extent), x_title, "change in slope")
    return frame.properties(title=title)


def data_frame(title):
    return marks.axes((0, 8), (-5, 30)).properties(title=title, height=268)


def data_and_fit(scenery, title):
    points = marks.dots(scenery.data, color=color("gray"), size=14, opacity=0.6)
    best_line = marks.lines(scenery.best_line, color=color("gray"), strokeWidth=1)
    return data_frame(title) + points + best_line


def curves(table, methods, **style):
    return marks.lines(table, **style).encode(**stroked(methods))


def walked(run, methods):
    stops = marks.dots(run.stops, size=22).encode(**colored(methods))
    return curves(run.paths, methods) + stops + key(methods)


def pointing(table):
    layers = [
        marks.arrows(table, color(method), 2.5).transform_filter(alt.datum.method == method)
        for method in FISHERS
    ]
    return alt.layer(*layers)


def named(table, x, y, methods):
    return marks.end_labels(table, x, y, "method").encode(**colored(methods))


def logarithmic(title, low, high, ticks):
    scale = alt.Scale(type="log", domain=[low, high], nice=False)
    return alt.X("x:Q", title=title, scale=scale, axis=alt.Axis(values=ticks, labelExpr=POWER))


def falling(table, methods, steps):
    x = alt.X("step:Q").scale(domain=[0, steps], nice=False)
    y = powers_of_ten("loss", "loss above the minimum", -8, 2, every=2)
    lines = alt.Chart(table).mark_line().encode(x, y, **stroked(methods))
    drawn = lines + named(table, "step", "loss", methods)
    return drawn.properties(title="Loss at each step", height=268)


def field(scenery, routes, method, title):
    arrows = marks.arrows(getattr(scenery, f"{method}_field"), color("gray"), 0.7, opacity=0.7)
    fixed = marks.lines(getattr(scenery, f"{method}_routes"), color=color(method), strokeWidth=1)
    yours = marks.lines(getattr(routes, method), strokeWidth=3, **stroke(method))
    return plane(scenery, title) + arrows + fixed + yours


@chart(drag=start, aspect="equal")
def race_plane(scenery, race):
    """Three runs over the contours of the loss. Only the natural one is always straight."""
    return plane(scenery, "Three runs") + walked(race, TRIO)


@chart
def race_losses(race):
    """Loss above the minimum after each step of the three runs, on a logarithmic axis."""
    return falling(race.losses, TRIO, STEPS)


@chart(aspect="equal")
def unit_move(scenery, move):
    """A move on the unit circle, and the tilted ellipse of moves whose KL divergence is 1/2."""
    circle = marks.lines(scenery.circle, strokeWidth=1.5, **stroke("plain"))
    ruler = marks.lines(scenery.ruler, **stroke("natural"))
    labels = key({"length 1": "plain", "KL = ½": "natural"})
    return moves(2, "The move") + circle + ruler + marks.arrows(move.arrow, width=2.5) + labels


@chart
def moved_line(scenery, move):
    """The data, the best line, and the line after the move."""
    moved = marks.lines(move.moved_line, color=color("ink"), strokeWidth=2.5)
    return data_and_fit(scenery, "What it does to the line") + moved


@chart
def starting_line(scenery, here):
    """The data, the best line, and the line that the start describes."""
    return data_and_fit(scenery, "The data") + marks.lines(here.line, color=color("ink"))


@chart(drag=start, aspect="equal")
def plain_field(scenery, routes):
    """The plain gradient field. Its routes drop into the valley, then follow it."""
    return field(scenery, routes, "plain", "Plain gradient")


@chart(drag=start, aspect="equal")
def natural_field(scenery, routes):
    """The natural gradient field. Every route is a straight line to the minimum."""
    return field(scenery, routes, "natural", "Fisher matrix")


@chart(drag=start, aspect="equal")
def empirical_field(scenery, routes):
    """The empirical Fisher's field. Its arrows point sideways, and its routes swing wide."""
    return field(scenery, routes, "empirical", "Empirical Fisher matrix")


@chart(drag=start, aspect="equal")
def two_directions(scenery, here):
    """The natural direction at one point, which aims at the minimum, and the empirical one."""
    return plane(scenery, "Two directions") + pointing(here.arrows) + key(FISHERS)


@chart(aspect="equal")
def two_rulers(here):
    """The ellipses of the Fisher and the empirical Fisher there, each with its steepest move."""
    ellipses = curves(here.ellipses, FISHERS, strokeWidth=1.5)
    return moves(1.1, "Two metrics") + ellipses + pointing(here.steepest) + key(FISHERS)


@chart
def weighted_data(here):
    """The data, each point with an area proportional to its squared residual."""
    area = alt.Size("share:Q", scale=alt.Scale(domain=[0, 0.3], range=[0, 1200]), legend=None)
    points = marks.dots(here.weights, color=color("empirical"), opacity=0.45).encode(size=area)
    return data_frame("Each point's weight") + points + marks.lines(here.line, color=color("ink"))


@chart
def step_lengths(reach):
    """Step length against distance from the minimum. Only the empirical curve turns down."""
    x = logarithmic("distance from the minimum", 0.01, 100, [0.01, 0.1, 1, 10, 100])
    y = powers_of_ten("length", "length of a step with η = 1", -3, 3)
    lines = alt.Chart(reach.table).mark_line().encode(x, y, **stroked(TRIO))
    return lines + named(reach.table, "x", "length", TRIO)


@chart(aspect="equal")
def misfit_rulers(misfit):
    """Both ellipses at the minimum. They nearly coincide when the noise is 1."""
    return moves(2, "Equal cost, at the minimum") + curves(misfit.ellipses, FISHERS) + key(FISHERS)


@chart
def misfit_losses(misfit):
    """Loss of a natural and an empirical run that start close to the minimum."""
    return falling(misfit.losses, FISHERS, 30)


@chart(drag=start, aspect="equal")
def damped_step(scenery, damped):
    """The damped step. Its tip follows a curve from the minimum back to the start."""
    landings = marks.lines(damped.landings, color=color("ink"), strokeWidth=1)
    drawn = plane(scenery, "One step with η = 1") + curves(damped.ways, DAMPED, strokeWidth=1.5)
    return drawn + landings + marks.arrows(damped.arrow, color("damped"), 3.5) + key(DAMPED)


@chart
def damped_shares(scenery, damped):
    """The share of the error that one step removes. Damping cuts the flat direction's first."""
    x = logarithmic("damping λ", 0.01, 100, [0.01, 0.1, 1, 10, 100])
    y = alt.Y("y:Q", title="share of the error removed").scale(domain=[0, 1]).axis(format="%")
    lines = alt.Chart(scenery.shares).mark_line(**stroke("damped")).encode(x, y, detail="axis:N")
    flat = marks.label("flat", 0.3, 0.45, align="right", color=color("damped"))
    steep = marks.label("steep", 4.5, 0.55, align="left", color=color("damped"))
    drawn = lines + marks.dots(damped.marked, color=color("damped"), size=70) + flat + steep
    return drawn.properties(title="Along each axis of the valley", height=268)


@chart(aspect="equal")
def diagonal_rulers(diagonal):
    """The Fisher ellipse, which may tilt, and that of its diagonal, which cannot."""
    frame = moves(2.2, "Moves of length 1", "change in height at x = c")
    return frame + curves(diagonal.ellipses, DIAGONAL) + key(DIAGONAL)


@chart(drag=start, aspect="equal")
def diagonal_runs(scenery, diagonal):
    """Both runs in the original plane. Only the diagonal one changes with c."""
    return plane(scenery, "Steps with η = ½") + walked(diagonal, DIAGONAL)


@chart
def work_by_size(growth, price):
    """Operations per step against parameters. The natural step's grow as the cube."""
    x = logarithmic("parameters d", 1e3, 1e7, [1e3, 1e4, 1e5, 1e6, 1e7])
    y = powers_of_ten("work", "operations per step", 6, 21, every=3)
    lines = alt.Chart(growth.table).mark_line().encode(x, y, **stroked(COSTS))
    dots = alt.Chart(price.marked).mark_circle(size=60, opacity=1).encode(x, y, **colored(COSTS))
    return lines + dots + named(growth.table, "x", "work", COSTS)


def bars(table, method, title):
    x = alt.X("push:Q", title="change in logit, with η = 1").scale(domain=[-1, 0.5], nice=False)
    base = alt.Chart(table).encode(alt.Y("arm:N", title="arm"))
    numbers = base.mark_text(align="left", dx=4).encode(
        x="right:Q", text=alt.Text("push:Q", format=".3f")
    )
    drawn = base.mark_bar(color=color(method)).encode(x)
    drawn += numbers.transform_calculate(right="max(datum.push, 0)")
    return drawn.properties(title=title, height=120)


@chart
def plain_pushes(pushes):
    """What a plain step adds to each logit. A rare arm gets little, however good it is."""
    return bars(pushes.plain, "plain-log", "Plain")


@chart
def natural_pushes(pushes):
    """What a natural step adds to each logit, always in the order of the rewards."""
    return bars(pushes.natural, "natural-other", "Natural")


@chart
def policy_race(plain_run, natural_run):
    """The best arm's probability after each step, with steps on a logarithmic axis."""
    x = logarithmic("step", 1, POLICY_STEPS, [1, 10, 100, 1000, 10000])
    y = alt.Y("y:Q", title="probability of the best arm").scale(domain=[0, 1.02], nice=False)
    y = y.axis(values=[0, 0.3, 0.6, GOAL])
    plain, natural = (
        alt.Chart(run.curve).mark_line().encode(x, y, **stroked(POLICIES))
        for run in (plain_run, natural_run)
    )
    return (plain + natural + key(POLICIES)).properties(title="Your two runs", height=268)


@chart
def policy_tuning(tuning, plain_run, natural_run):
    """Steps needed against step size. The plain curve turns up again; the natural one reaches 1."""
    x = logarithmic("step size η", 0.2, 110, [1, 10, 100])
    y = powers_of_ten("steps", f"steps to reach {GOAL}", 0, 4.3)
    lines = alt.Chart(tuning.table).mark_line().encode(x, y, **stroked(POLICIES))
    plain, natural = (
        alt.Chart(run.marked).mark_circle(size=80, opacity=1).encode(x, y, **colored(POLICIES))
        for run in (plain_run, natural_run)
    )
    drawn = lines + plain + natural + named(tuning.table, "x", "steps", POLICIES)
    return drawn.properties(title="Every step size", height=268)


@chart
def sampled_race(sampled):
    """The share of runs that favour the best arm. The natural share rises first, then stalls."""
    x = alt.X("x:Q", title="step").scale(domain=[0, PULLS], nice=False)
    y = alt.Y("y:Q", title=f"runs with {GOAL} on the best arm").scale(domain=[0, 1])
    lines = alt.Chart(sampled.table).mark_line().encode(x, y.axis(format="%"), **stroked(POLICIES))
    return lines + named(sampled.table, "x", "y", POLICIES)


# Audits

GRID = shapes.lattice(np.linspace(-1, 5, 7), np.linspace(-1, 5, 7))


def inside(w):
    return ((VIEW[0] < w) & (w < VIEW[1])).all()


@audit
def moments_match_sums(noise):
    """On a 7 × 7 grid, the loss, gradient and empirical Fisher equal their sums over the data."""
    r = GRID @ PHI.T - (PHI @ TRUTH + noise * EPSILON)
    summed_loss = (r**2).mean(axis=-1) / 2 + (GRID**2).sum(axis=-1) / 200
    summed_fisher = np.einsum("abn,ni,nj->abij", r**2, PHI, PHI) / N + 1e-8 * IDENTITY
    return (
        close(loss(GRID, noise), summed_loss)
        & close(gradient(GRID, noise), r @ PHI / N + PENALTY * GRID).all(axis=-1)
        & close(empirical_fisher(GRID, noise), summed_fisher).all(axis=(-1, -2))
    )


@audit
def derivatives():
    """On that grid, finite differences give the gradient, and give F as the second derivative."""
    first = close(differences(loss, GRID), gradient(GRID), 1e-6).all(axis=-1)
    return first & close(differences(gradient, GRID), FISHER, 1e-6).all(axis=(-1, -2))


@audit
def fisher_is_kl(move, angle):
    """The mean KL divergence between the old and new predictions is ½ uᵀ mean(φφᵀ) u."""
    return close(move.kl, ((PHI @ (OPTIMUM + heading(angle)) - PHI @ OPTIMUM) ** 2).mean() / 2)


@audit
def dearest_and_cheapest(move):
    """No direction on the slider costs more than 62°, or less than 152°."""
    dear, cheap = (inner(u, MEAN_PHI_PHI, u) / 2 for u in heading(np.array([62, 152])))
    return (cheap - 1e-12 <= move.kl) & (move.kl <= dear + 1e-12)


@audit
def one_step(start):
    """A natural step of 1 reaches the point where the gradient is zero, from every start."""
    return close(gradient(start - natural_gradient(start)), 0)


@audit
def plain_limit():
    """Plain descent converges with a step 1% below the stated limit, and diverges 1% above it."""
    etas = STABLE_BELOW * np.array([[0.99], [1.01]])
    w = iterate(lambda w: w - etas * gradient(w), np.zeros((2, 2)), steps=500)[-1]
    return np.array([excess(w[0]) < 1e-6, excess(w[1]) > 1e6])


@audit(start=(1, 0), eta=0.25)
def plain_can_win(race):
    """From (1, 0) at step size 0.25, plain descent is ahead of natural for the first ten steps."""
    return race.excess[0, 1:11] < race.excess[1, 1:11]


@audit(start=(2.5, 1.7))
def alike_nearby(race):
    """From (2.5, 1.7) the empirical run stays within 0.1 of the natural one at every step."""
    return np.linalg.norm(race.w[2] - race.w[1], axis=-1) < 0.1


@audit(start=(2, 4.5))
def empirical_trails(race):
    """From (2, 4.5) the empirical run ends behind the plain one, at every step size."""
    return race.excess[2, -1] > race.excess[0, -1]


@audit(eta=0.5)
def runs_in_view(race):
    """At the largest step size, every step of the three runs is inside the picture."""
    return inside(race.w)


@audit
def routes_arrive(routes):
    """All three routes stay inside the picture and end within 0.01 of the minimum."""
    return inside(routes.w) & (np.linalg.norm(routes.w[:, -1] - OPTIMUM, axis=-1) < 0.01)


@audit
def still_downhill(start):
    """The empirical direction always points downhill."""
    return (empirical_gradient(start) * gradient(start)).sum() > 0


@audit
def cosines():
    """The empirical direction is over 90° from the natural at (2, 4.5), under 10° at (−0.5, 3)."""
    away, _, _, along = cosine(empirical_gradient(FOUR_STARTS), natural_gradient(FOUR_STARTS))
    return np.array([away < 0, along > np.cos(np.radians(10))])


@audit
def inverse_scaling(reach):
    """From distance 10 to 100, plain and natural steps grow 10-fold; empirical ones shrink 9–11."""
    grown = reach.length[:, -1] / reach.length[:, -11]
    return np.append(close(grown[:2], 10, 1e-9), np.abs(1 / grown[2] - 10) < 1)


@audit
def scaled_by_noise(noise):
    """At the minimum, each entry of the empirical Fisher is within 10% of σ² times that of F."""
    return np.abs(empirical_fisher(optimum(noise), noise) / (noise**2 * FISHER) - 1) < 0.1


@audit
def never_settles(misfit, noise):
    """The natural run converges at every σ. For σ ≤ 0.5 the empirical run stays above 10⁻³."""
    stuck = misfit.excess[1, -10:].min() > 1e-3
    return (misfit.excess[0, -1] < 1e-12) & (stuck | (noise > 0.5))


@audit(start=(2, 4.5))
def damping_shares(damped, start):
    """A damped step removes the share f / (f + λ) of the error along each eigenvector of F."""
    axes = np.linalg.eigh(FISHER)[1]
    removed = damped_gradient(start, damped.damping) @ axes
    return close(removed, damped.shares * ((start - OPTIMUM) @ axes))


@audit
def damping_turns(start):
    """As λ goes from 0.01 to 100, the step shortens and turns from natural to plain, within 1°."""
    u = damped_gradient(start, DAMPINGS)
    to_plain, to_natural = cosine(u, gradient(start)), cosine(u, natural_gradient(start))
    steady = (np.diff(to_plain) > -1e-12) & (np.diff(np.linalg.norm(u, axis=-1)) < 0)
    return steady.all() & (np.minimum(to_natural[0], to_plain[-1]) > np.cos(np.radians(1)))


@audit
def shift_is_harmless(origin):
    """With the whole of F, the step is the same wherever x is measured from."""
    J = jacobian(origin)
    return close(natural(shifted_fisher(origin), gradient(GRID) @ J) @ J.T, natural_gradient(GRID))


@audit
def diagonal_can_be_exact(start):
    """Where c removes the off-diagonal entry, the diagonal step is the natural step."""
    return close(diagonal_gradient(start, UNCORRELATED_AT), natural_gradient(start))


@audit(origin=-0.5)
def diagonal_arrives_left(diagonal):
    """At the smallest c, both runs stay inside the picture and get within 10⁻⁴ of the minimum."""
    return inside(diagonal.w) & (excess(diagonal.w[:, -1]) < 1e-4)


@audit(origin=3)
def diagonal_arrives_right(diagonal):
    """So they do at the largest c."""
    return inside(diagonal.w) & (excess(diagonal.w[:, -1]) < 1e-4)


@audit
def policy_gradients(pushes):
    """The plain push is the reward's gradient in logits, and F times the natural push equals it."""
    slope = differences(lambda z: softmax(z) @ REWARDS, np.log(pushes.p))
    solved = close(policy_fisher(pushes.p) @ pushes.by_natural, pushes.by_plain)
    return close(pushes.by_plain, slope, 1e-8) & solved


@audit
def wrong_order(pushes, best):
    """The plain step favours the second arm over the best exactly when the best has under 0.15."""
    return (pushes.by_plain[1] > pushes.by_plain[0] + 1e-12) == (best < 0.15)


@audit
def closed_form(natural_power):
    """Repeated natural steps multiply each probability by exp(η t R), up to normalization."""
    eta = 2.0**natural_power
    z = iterate(lambda z: natural_policy_step(z, eta), np.log(FIRST_POLICY), steps=20)
    return close(softmax(z), natural_policy(eta, np.arange(21)), 1e-9)


@audit
def tuning_is_not_enough(tuning):
    """Every run reaches 0.9, and the natural run is sooner at every step size. Its best is 1."""
    plain, natural = tuning.needed
    return (natural > 0) & (natural < plain) & (tuning.fewest[1] == 1)


@audit
def plain_starts_backwards(tuning):
    """At every step size, the first plain step lowers the best arm's probability."""
    return tuning.plain_curves[:, 0] < FIRST_POLICY[0]


@audit
def unbiased(pushes):
    """Averaged over the arm pulled, both estimates are right; F maps the natural to the plain."""
    p, pulled = pushes.p, np.eye(3)
    plain, natural = plain_estimate(p, pulled), natural_estimate(p, pulled)
    averages = close(p @ plain, pushes.by_plain) & close(p @ natural, REWARDS)
    return averages & close(natural @ policy_fisher(p), plain).all(axis=0)


@audit
def sampling_reverses_it(sampled):
    """With one pull a step, over a tenth of natural runs end on the second arm: more than plain."""
    return sampled.wrong[1] > max(0.1, sampled.wrong[0])
