import altair as alt
import numpy as np

import triangle
from explorable import Point, Slider, audit, chart, experiment, iterate, marks, shapes, sweep
from explorable.marks import color
from geometry import close, differences, log_softmax, softmax
from methods import colored, powers_of_ten, stroked
from tokens import (
    FLOOR,
    descend,
    exponentiated_step,
    fisher_inner,
    gradient,
    initial,
    kl,
    logit_step,
    natural_step,
    project,
    target,
)
from triangle import grouped, place

eta = Slider(0.02, 0.40, step=0.01, default=0.12, label="Step size η")
target_tail = Slider(0.01, 0.30, step=0.01, default=0.08, label="Target tail", format=".0%")
start_tail = Slider(0.01, 0.60, step=0.01, default=0.30, label="Starting tail", format=".0%")
steps = Slider(1, 60, default=24, label="Steps")
model_tail = Slider(0, 0.6, step=0.005, default=0.3, label="Model tail", format=".1%")
probe = Point(
    x=Slider(0, 1, step=0.01, default=0.66, label="Across"),
    y=Slider(0, 0.86, step=0.01, default=0.08, label="Up"),
    label="the model",
)

LAST, EARLY, MAP_STEPS = 60, 6, 24
STEP, TOKEN = np.arange(LAST + 1), np.arange(1, 8)
METHODS = {"PGD": "plain", "natural": "natural", "logit": "plain-log", "EG": "natural-other"}
NAMES = np.array(list(METHODS))[:, None]
THREE = np.array([0.5, 0.2, 0.3])
RULER = 0.2
# Two moves that keep the total, and so span every move between three probabilities.
MOVES = np.array([[-1.0, 1, 0], [-1.0, 0, 1]])
OUTCOMES = np.array(["PGD infinite", "natural lower", "PGD lower"])


# Experiments


@experiment(live=True)
def runs(eta, target_tail, start_tail):
    q = target(target_tail)
    pgd, natural, log_logit, log_eg = descend(initial(start_tail), q, eta, LAST)
    divergences = [kl(q, log_p) for log_p in (np.log(pgd), np.log(natural), log_logit, log_eg)]
    return {
        "q": q,
        "p": np.stack([pgd, natural, np.exp(log_logit), np.exp(log_eg)]),
        "log_eg": log_eg,
        "kl": np.stack(divergences),
        "first_zero": np.argmax((pgd == 0).any(axis=1)),
        "pgd_kl": divergences[0][MAP_STEPS],
        "natural_kl": divergences[1][MAP_STEPS],
        "eg_rises": (np.diff(divergences[3]) > 1e-12).any(),
    }


@experiment(live=True)
def drawn(runs, eta):
    p, q, early = runs.p, runs.q, runs.p[0, : EARLY + 1]
    groups = grouped(p)
    return {
        "paths": shapes.path(place(groups), method=NAMES),
        "ends": shapes.path(place(np.stack([groups[1, 0], grouped(q)])), name=["start", "target"]),
        "progress": {"step": STEP, "kl": runs.kl, "tail": groups[..., 2], "method": NAMES},
        "goal": {"token": TOKEN, "p": q},
        "early": {
            "step": STEP[: EARLY + 1, None],
            "token": TOKEN,
            "p": early,
            "push": -eta * gradient(early, q),
        },
    }


@experiment(live=True)
def moment(runs, steps):
    p = runs.p[:, steps]
    return {
        "zeros": (p[0] == 0).sum(),
        "tail": p[1, 4:].sum(),
        "distance": np.abs(p[1] - runs.q).sum() / 2,
        "table": {"token": TOKEN, "p": p, "method": NAMES},
    }


@experiment(live=True)
def ratios(runs):
    ratio = runs.p[1:3, ::2] / runs.q
    table = {"step": STEP[::2, None], "token": TOKEN}
    return {
        "rarest": ratio[:, -1, -1],
        "natural": table | {"ratio": ratio[0]},
        "logit": table | {"ratio": ratio[1]},
    }


@experiment(live=True)
def cliff(target_tail, model_tail):
    """The target's own shape within the head and the tail, but another split between them."""
    q, tails = target(target_tail), np.append([1e-99, 1e-6], 0.6 * np.linspace(0.01, 1, 100) ** 2)
    split = np.stack([1 - target_tail, target_tail])
    along = kl(split, np.log(np.column_stack([1 - tails, tails])))
    return {
        "kl": kl(q, np.log(target(model_tail))),
        "pull": target_tail / np.array(model_tail),
        "curve": {"x": tails, "y": np.minimum(along, 1.2)},
        "here": {"x": model_tail, "y": kl(q, np.log(target(model_tail)))},
    }


@experiment(live=True)
def factors(eta, target_tail, start_tail):
    """What the first step multiplies a probability by, before EG normalises."""
    lack, grid = target(target_tail) / initial(start_tail), np.geomspace(0.01, 50, 60)
    names = np.array([["natural"], ["EG"]])

    def both(lack):
        factor = np.stack([1 + eta * (lack - 1), np.exp(eta * (lack - 1))])
        return {"lack": lack, "factor": factor, "method": names}

    return {"curves": both(grid), "tokens": both(lack), "largest": lack.max()}


def velocities(p):
    """How p begins to move under each method."""
    slope, error = -THREE / p, p - THREE
    euclidean = slope.mean(axis=-1, keepdims=True) - slope
    return euclidean, -error, -p * (error - (p * error).sum(axis=-1, keepdims=True))


def fisher_ellipse(p, radius):
    metric = fisher_inner(MOVES[:, None], MOVES, p[..., None, None, :])
    return p[..., None, :] + shapes.ellipse(np.zeros(2), metric, radius, points=33) @ MOVES


@experiment
def scenery():
    x, y = np.linspace(0, 1, 81), np.linspace(0, triangle.HEIGHT, 71)
    points = shapes.lattice(x, y)
    p = triangle.distribution_at(points, least=0)
    inside = np.linalg.norm(place(p) - points, axis=-1) < 1e-9
    loss = np.where(inside, kl(THREE, np.log(p)), np.nan)
    spread = triangle.interior(8)
    euclidean, natural, logit = (
        shapes.arrows(place(spread), place(v), 0.055) for v in velocities(spread)
    )
    return {
        "levels": shapes.contours(x, y, loss, [0.03, 0.12, 0.3, 0.6]),
        "goal": shapes.path(place(THREE)[None]),
        "rulers": shapes.path(place(fisher_ellipse(triangle.interior(5), RULER / 2))),
        "euclidean": euclidean,
        "natural": natural,
        "logit": logit,
    }


@experiment(live=True)
def model(probe):
    p = triangle.distribution_at(probe, least=0.05)
    euclidean, natural, logit = (shapes.arrows(place(p), place(v), 0.17) for v in velocities(p))
    return {
        "p": p,
        "cost": np.sqrt(fisher_inner(MOVES[1] / 100, MOVES[1] / 100, p)),
        "here": shapes.path(place(p)[None]),
        "ruler": shapes.path(place(fisher_ellipse(p, RULER))),
        "euclidean": euclidean,
        "natural": natural,
        "logit": logit,
    }


@experiment(live=True)
def unfloored(eta, target_tail, start_tail):
    q = target(target_tail)
    log_p = iterate(
        lambda z: log_softmax(z + eta * q / np.exp(z)), np.log(initial(start_tail)), steps=LAST
    )
    return {"fails": np.isnan(log_p[-1]).any()}


@experiment
def census():
    table = sweep(runs)
    outcome = np.where(np.isinf(table.pgd_kl), 0, np.where(table.pgd_kl < table.natural_kl, 2, 1))
    rising = zip(*(table[name][table.eg_rises] for name in TUNED), strict=True)
    return {
        "settings": outcome.size,
        "infinite": (outcome == 0).sum(),
        "lower": (outcome == 2).sum(),
        "eg_rises": table.eg_rises.sum(),
        "eg_fails": sum(unfloored(**dict(zip(TUNED, at, strict=True))).fails for at in rising),
        "all": {name: table[name] for name in TUNED} | {"outcome": outcome},
    }


TUNED = ("eta", "start_tail", "target_tail")


def stripes(table, shown, fixed, value):
    """One slice of the census, with equal neighbours along η merged into one rectangle."""
    kept = table[fixed] == value
    x, y, outcome = (table[name][kept] for name in ("eta", shown, "outcome"))
    order = np.lexsort([x, y])
    x, y, outcome = x[order], y[order], outcome[order]
    first = np.flatnonzero(np.diff(outcome + 10 * np.round(100 * y), prepend=-1))
    last = np.append(first[1:], len(x)) - 1
    edges = {
        "x": x[first] - 0.005,
        "x2": x[last] + 0.005,
        "y": y[first] - 0.005,
        "y2": y[first] + 0.005,
    }
    return {"cells": edges | {"outcome": OUTCOMES[outcome[first]]}}


@experiment
def by_start(census, target_tail):
    return stripes(census.all, "start_tail", "target_tail", target_tail)


@experiment
def by_target(census, start_tail):
    return stripes(census.all, "target_tail", "start_tail", start_tail)


# Charts

STEP_AXIS = alt.X("step:Q").scale(domain=[0, LAST], nice=False)
GROUP = alt.Color("group:N", legend=None).scale(
    domain=["common", "rare"], range=[color("faint"), color("ink")]
)
IN_GROUP = "datum.token > 4 ? 'rare' : 'common'"


def over_time(source, y, steps, methods=METHODS):
    """Each method's line up to the chosen step, faint beyond it, and named at its end."""
    source = source.transform_filter(alt.FieldOneOfPredicate(field="method", oneOf=list(methods)))
    base = source.encode(STEP_AXIS, y)
    later = base.mark_line(opacity=0.25).encode(**stroked(methods))
    so_far = base.mark_line().encode(**stroked(methods)).transform_filter(alt.datum.step <= steps)
    now = base.mark_circle(size=45, opacity=1).encode(**colored(methods))
    names = marks.end_labels(source, "step", y.shorthand[:-2], "method").encode(**colored(methods))
    return later + so_far + now.transform_filter(alt.datum.step == steps) + names


@chart(aspect="equal")
def paths(drawn, steps):
    """Each method's path across the triangle of distributions, from the start to the target."""
    lines = marks.lines(drawn.paths).encode(**stroked(METHODS))
    now = marks.dots(drawn.paths, size=50).encode(**colored(METHODS))
    ends = marks.dots(drawn.ends, color=color("ink"), filled=False, size=110, strokeWidth=1.5)
    start = ends.mark_text(align="left", dx=9, dy=-7).transform_filter(alt.datum.order == 0)
    goal = ends.mark_text(align="right", dx=-9, dy=-7).transform_filter(alt.datum.order == 1)
    return (
        triangle.frame(["token 1", "tokens 2–4", "tokens 5–7"])
        + lines.transform_filter(alt.datum.order <= steps)
        + now.transform_filter(alt.datum.order == steps)
        + ends
        + start.encode(text="name:N")
        + goal.encode(text="name:N")
    ).properties(title="Paths")


@chart
def divergence(drawn, steps):
    """KL divergence at each step, on a logarithmic axis with a band on top for infinity."""
    within = "datum.kl === 1/0 ? 2e3 : clamp(datum.kl, 1e-8, 100)"
    source = alt.Chart(drawn.progress).transform_calculate(kl=within)
    lines = over_time(source, powers_of_ten("kl", "KL", -8, 3.9, every=2), steps)
    return (marks.infinity_band(5e2, 8e3) + lines).properties(
        title="KL from the target", height=255
    )


@chart
def probabilities(drawn, moment):
    """Each method's seven probabilities at the chosen step, as dots over the target's bars."""
    x = alt.X("token:O", title="token (5–7 are rare)")
    y = alt.Y("p:Q", title="probability").scale(type="sqrt", domain=[0, 1])
    y = y.axis(values=[0, 0.02, 0.1, 0.25, 0.5, 1], format="~f")
    tips = ["method:N", "token:O", alt.Tooltip("p:Q", format=".3g")]
    bars = alt.Chart(drawn.goal).mark_bar(color=color("faint"), opacity=0.6).encode(x, y)
    aside = alt.ExprRef(f"(indexof({list(METHODS)}, datum.method) - 1.5) * 7")
    dots = alt.Chart(moment.table).mark_circle(size=48, opacity=1, xOffset=aside)
    drawn = bars + dots.encode(x, y, tooltip=tips, **colored(METHODS))
    return drawn.properties(title="Model (dots) and target (bars)", height=170)


@chart
def tail_mass(drawn, steps, target_tail):
    """The probability that each method gives the three rare tokens, step by step."""
    y = alt.Y("tail:Q", title="tokens 5–7").scale(type="sqrt", domain=[0, 1])
    y = y.axis(values=[0, 0.02, 0.1, 0.25, 0.5, 1], format=".0%")
    goal = alt.Chart(alt.InlineData([{}])).mark_rule(color=color("faint"), strokeWidth=5)
    lines = over_time(alt.Chart(drawn.progress), y, steps)
    drawn = goal.encode(y=alt.YDatum(target_tail, type="quantitative")) + lines
    return drawn.properties(title="Tail mass (target in grey)", height=170)


@chart
def edge_of_simplex(cliff):
    """KL against the model's tail mass. It rises without bound as the mass nears zero."""
    frame = marks.axes((-0.005, 0.6), (0, 1.36), "model's tail mass", "KL", grid=True)
    frame.encoding.x["axis"] = alt.Axis(format=".0%")
    frame.encoding.y["axis"] = alt.Axis(values=[0, 0.5, 1])
    curve = alt.Chart(cliff.curve).mark_line(color=color("gray")).encode(x="x:Q", y="y:Q")
    here = marks.into_band(cliff.here, "y", 1.28).mark_circle(
        size=110, opacity=1, color=color("ink")
    )
    return frame + marks.infinity_band(1.2, 1.36) + curve + here.encode(x="x:Q", y="y:Q")


def by_token(table, x, y):
    source = alt.Chart(table).transform_calculate(group=IN_GROUP)
    return source.mark_line(strokeWidth=1.5).encode(x, y, detail="token:O", color=GROUP)


EARLY_AXIS = alt.X("step:Q").scale(domain=[0, EARLY]).axis(tickMinStep=1)


@chart
def early_probabilities(drawn):
    """The seven probabilities in PGD's first steps, with each zero marked."""
    y = alt.Y("p:Q", title="probability").scale(type="sqrt", domain=[0, 1])
    y = y.axis(values=[0, 0.02, 0.1, 0.25, 0.5, 1], format="~f")
    zeros = alt.Chart(drawn.early).mark_circle(size=80, opacity=1, color=color("plain"))
    zeros = zeros.encode(EARLY_AXIS, y).transform_filter(alt.datum.p == 0)
    return (by_token(drawn.early, EARLY_AXIS, y) + zeros).properties(title="Where PGD is")


@chart
def early_pushes(drawn):
    """The amount that PGD adds to each probability before it projects, on a logarithmic axis."""
    y = powers_of_ten("push", "η q / p", -4, 12, every=4)
    return by_token(drawn.early, EARLY_AXIS, y).properties(title="What it adds next")


def three_outcomes(scenery, model):
    here = marks.dots(model.here, color=color("ink"), size=40)
    return triangle.frame(["outcome 1", "outcome 2", "outcome 3"]) + here


@chart(drag=probe, aspect="equal")
def fisher_rulers(scenery, model):
    """Moves of equal Fisher length form ellipses that flatten against the triangle's edges."""
    faint = marks.lines(scenery.rulers, color=color("natural"), strokeWidth=1, opacity=0.5)
    bold = marks.lines(model.ruler, color=color("natural"), strokeWidth=2.5)
    return (three_outcomes(scenery, model) + faint + bold).properties(width=360)


def flow(scenery, model, name, method, title):
    field = marks.arrows(scenery[name], color(method), width=1, opacity=0.6)
    goal = marks.dots(scenery.goal, shape="cross", size=70, color=color("ink"))
    drawn = (
        marks.contours(scenery.levels) + field + goal + marks.arrows(model[name], color(method), 3)
    )
    return (three_outcomes(scenery, model) + drawn).properties(title=title)


@chart(drag=probe, aspect="equal")
def euclidean_flow(scenery, model):
    """Euclidean downhill directions cross the loss contours at right angles."""
    return flow(scenery, model, "euclidean", "plain", "Euclidean in p")


@chart(drag=probe, aspect="equal")
def natural_flow(scenery, model):
    """Natural downhill directions all aim at the target."""
    return flow(scenery, model, "natural", "natural", "Natural")


@chart(drag=probe, aspect="equal")
def logit_flow(scenery, model):
    """Directions of plain descent in logits, which run along the edges when close to them."""
    return flow(scenery, model, "logit", "plain-log", "Euclidean in logits")


def recovery(table, title):
    y = powers_of_ten("ratio", "model / target", -2, 2.2)
    return by_token(table, STEP_AXIS, y).properties(title=title)


@chart
def natural_recovery(ratios):
    """Under natural steps, each token's ratio of model to target probability goes to 1."""
    return recovery(ratios.natural, alt.Title("Natural", color=color("natural")))


@chart
def logit_recovery(ratios):
    """Under logit descent the common tokens near their targets while the rare ones lag."""
    return recovery(ratios.logit, alt.Title("Logit descent", color=color("plain-log")))


PAIR = {name: METHODS[name] for name in ("natural", "EG")}


@chart
def step_factors(factors):
    """Each step's factor against q over p. The two agree near 1 and part beyond it."""
    x = alt.X("lack:Q", title="target / model").scale(type="log", domain=[0.01, 50], nice=False)
    x, y = (
        x.axis(values=[0.01, 0.1, 1, 10], format="~f"),
        powers_of_ten("factor", "factor", -2, 9, 2),
    )
    curves = alt.Chart(factors.curves).mark_line().encode(x, y, **stroked(PAIR))
    tokens = alt.Chart(factors.tokens).mark_circle(size=40, opacity=1).encode(x, y, **colored(PAIR))
    names = marks.end_labels(factors.curves, "lack", "factor", "method").encode(**colored(PAIR))
    return (curves + tokens + names).properties(title="What the first step multiplies by")


@chart
def overshoot(drawn, steps):
    """KL divergence at each step for the natural step and for exponentiated gradient."""
    source = alt.Chart(drawn.progress).transform_calculate(kl="max(datum.kl, 1e-12)")
    lines = over_time(source, powers_of_ten("kl", "KL", -12, 12, every=6), steps, PAIR)
    return lines.properties(title="KL from the target")


def outcome_map(cells, eta, other, top, title):
    frame = marks.axes((0.015, 0.405), (0.005, top + 0.005), "step size η", title)
    frame.encoding.y["axis"] = alt.Axis(format=".0%", grid=False)
    scale = alt.Scale(
        domain=list(OUTCOMES), range=[color("grid"), color("natural"), color("plain")]
    )
    legend = alt.Legend(title=None, symbolType="square")
    # An outline in the cell's own colour closes the hairlines between cells.
    paint = {
        "fill": alt.Fill("outcome:N", scale=scale, legend=legend),
        "stroke": alt.Stroke("outcome:N", scale=scale, legend=legend),
    }
    regions = (
        alt.Chart(cells)
        .mark_rect(strokeWidth=0.6)
        .encode(x="x:Q", x2="x2:Q", y="y:Q", y2="y2:Q", tooltip="outcome:N", **paint)
    )
    ring = {"filled": True, "color": color("paper"), "stroke": color("ink"), "strokeWidth": 2}
    here = alt.Chart(alt.InlineData([{}])).mark_point(size=110, opacity=1, **ring)
    here = here.encode(
        x=alt.XDatum(eta, type="quantitative"), y=alt.YDatum(other, type="quantitative")
    )
    return (frame + regions + here).properties(height=240)


@chart
def map_by_start(by_start, eta, start_tail):
    """Who has the lower KL, by step size and starting tail. PGD survives small steps only."""
    return outcome_map(by_start.cells, eta, start_tail, 0.6, "starting tail")


@chart
def map_by_target(by_target, eta, target_tail):
    """The same by step size and target tail. PGD wins more often when the tail is not rare."""
    return outcome_map(by_target.cells, eta, target_tail, 0.3, "target tail")


# Audits

AT_DEFAULT = {"eta": 0.12, "target_tail": 0.08, "start_tail": 0.30}
TANGENTS = np.eye(7)[1:] - np.eye(7)[0]


@audit
def projection():
    """Projecting (0.6, 0.6, −0.2) onto the simplex gives (0.5, 0.5, 0)."""
    return close(project(np.array([0.6, 0.6, -0.2])), np.array([0.5, 0.5, 0]))


@audit
def softmax_sums_to_one():
    """Softmax sums to one, even for logits in the thousands."""
    logits = np.random.default_rng(0).normal(size=(4, 50, 7)) * np.logspace(0, 3, 4)[:, None, None]
    return close(softmax(logits).sum(axis=-1), 1)


def is_distribution(p):
    return close(p.sum(axis=-1), 1) & (p.min(axis=-1) >= 0)


@audit
def ends_are_distributions(target_tail, start_tail):
    """The target and the start are distributions."""
    return is_distribution(np.stack([target(target_tail), initial(start_tail)]))


@audit
def rows_are_distributions(runs):
    """Every step of every run is a distribution."""
    return is_distribution(runs.p)


@audit
def losses_can_be_drawn(runs):
    """Every KL is finite, except that PGD's is infinite exactly when it has a zero."""
    has_zero = (runs.p[0] == 0).any(axis=-1)
    pgd = np.where(has_zero, runs.kl[0] == np.inf, runs.kl[0] < 100)
    return np.concatenate([pgd[None], runs.kl[1:] < 1e12])


@audit
def natural_never_rises(runs):
    """The natural step never raises the KL."""
    return np.diff(runs.kl[1]) <= 1e-12


@audit
def natural_closed_form(runs, eta):
    """After t natural steps the error is (1 − η)ᵗ times the first error."""
    error = runs.p[1] - runs.q
    return close(error, (1 - eta) ** STEP[:, None] * error[0]).all(axis=-1)


@audit(eta=1.0)
def one_natural_step(runs):
    """A natural step of size 1 reaches the target."""
    return close(runs.p[1, 1], runs.q)


@audit
def logit_stays_positive(runs):
    """Logit descent keeps every token's probability positive."""
    return runs.p[2].min(axis=-1) > 0


@audit
def logit_lags(runs):
    """After 60 steps, logit descent's KL is above the natural step's."""
    return runs.kl[2, LAST] > runs.kl[1, LAST]


@audit(**AT_DEFAULT)
def pgd_fails(runs):
    """At the default, PGD's first zero comes at step 3, and at step 24 it has six."""
    return [runs.first_zero == 3, (runs.p[0, 24] == 0).sum() == 6, np.isinf(runs.kl[0, 24])]


@audit(**AT_DEFAULT)
def pgd_follows_the_gradient(runs, eta):
    """Up to its first zero, PGD follows finite differences of the loss."""
    before = runs.p[0, : runs.first_zero]
    slopes = differences(lambda p: -(runs.q * np.log(p)).sum(axis=-1), before, h=1e-8)
    after = np.stack([project(p - eta * slope) for p, slope in zip(before, slopes, strict=True)])
    return close(after, runs.p[0, 1 : runs.first_zero + 1], 1e-6)


@audit
def natural_gradient_is_the_error(target_tail, start_tail):
    """The Fisher inner product of p − q with a move u equals the change in the loss, dL[u]."""
    p, q = initial(start_tail), target(target_tail)
    change = TANGENTS @ differences(lambda p: -(q * np.log(p)).sum(), p, h=1e-7)
    return close(fisher_inner(p - q, TANGENTS, p), change, 1e-6)


@audit(eta=0.12)
def logit_gradient_is_the_error(runs, eta, start_tail):
    """The gradient in logits is p − q too, and logit descent's first step follows it."""
    z, q = np.log(initial(start_tail)), runs.q
    slope = differences(lambda z: -(q * log_softmax(z)).sum(), z)
    return close(slope, runs.p[2, 0] - q, 1e-7) & close(
        runs.p[2, 1], softmax(z - eta * slope), 1e-7
    )


@audit
def eg_is_natural_in_logits(runs, eta):
    """Wherever the floor is idle, an EG step is the natural step (p − q) / p taken in logits."""
    p = runs.p[3, :-1]
    in_logits = softmax(runs.log_eg[:-1] - eta * (p - runs.q) / p)
    return close(runs.p[3, 1:], in_logits, 1e-9).all(axis=-1) | (p.min(axis=-1) <= FLOOR)


@audit
def arrows_are_small_steps(model):
    """The drawn directions are those of small natural, EG and logit steps."""
    p, h = model.p, 1e-7
    _, natural, logit = velocities(p)
    ends = [natural_step(p, THREE, h), softmax(exponentiated_step(np.log(p), THREE, h))]
    ends.append(softmax(logit_step(np.log(p), THREE, h)))
    return close((np.stack(ends) - p) / h, np.stack([natural, natural, logit]), 1e-5)


@audit
def only_zero_is_infinite(cliff, model_tail):
    """The KL is infinite exactly when the model gives the tail nothing."""
    return np.isinf(cliff.kl) == (model_tail == 0)


@audit
def the_census(census):
    """PGD is infinite at most settings yet ahead at over a tenth. EG rises at under 1%."""
    share = np.array([census.infinite, census.lower, census.eg_rises]) / census.settings
    return [share[0] > 0.5, share[1] > 0.1, 0 < share[2] < 0.01]


@audit(eta=0.04, target_tail=0.2, start_tail=0.12)
def pgd_can_win(runs):
    """With a small step and a heavy tail, PGD's KL at step 40 is a thousand times the lower."""
    return runs.kl[0, 40] < runs.kl[1, 40] / 1000


@audit(eta=0.4, target_tail=0.3, start_tail=0.01)
def eg_can_overshoot(runs):
    """With a large step and a starved tail, EG's first step raises the KL."""
    return runs.kl[3, 1] > runs.kl[3, 0]
