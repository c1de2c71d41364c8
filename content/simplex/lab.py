"""The charts."""

import altair as alt

import audits
import triangle
from experiments import EARLY, LAST, METHODS, NATURAL_PAIR, OUTCOMES, THREE_WAY_TARGET, probe
from explorable import chart, marks
from explorable.marks import color
from layers import cross, curves, logarithmic, named, powers_of_ten
from methods import colored, stroked
from triangle import place

__all__ = ["audits"]

STEP_AXIS = alt.X("step:Q").scale(domain=[0, LAST], nice=False)
GROUP = alt.Color("group:N", legend=None).scale(
    domain=["common", "rare"], range=[color("faint"), color("ink")]
)
IN_GROUP = "datum.token > 4 ? 'rare' : 'common'"


def square_root(field, title):
    """A y axis for probabilities that leaves room for the rare ones."""
    y = alt.Y(f"{field}:Q", title=title).scale(type="sqrt", domain=[0, 1])
    return y.axis(values=[0, 0.02, 0.1, 0.25, 0.5, 1], format=".0%")


def over_time(source, y, steps, methods=METHODS):
    """Each method's line up to the chosen step, faint beyond it, and named at its end."""
    source = source.transform_filter(alt.FieldOneOfPredicate(field="method", oneOf=list(methods)))
    base = source.encode(STEP_AXIS, y)
    later = base.mark_line(opacity=0.25).encode(**stroked(methods))
    so_far = base.mark_line().encode(**stroked(methods)).transform_filter(alt.datum.step <= steps)
    now = base.mark_circle(size=45, opacity=1).encode(**colored(methods))
    labels = named(source, "step", y.shorthand[:-2], methods)
    return later + so_far + now.transform_filter(alt.datum.step == steps) + labels


@chart(aspect="equal")
def paths(drawn, steps):
    """Each method's path across the triangle of distributions, from the start to the target."""
    lines = curves(drawn.paths, METHODS)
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
    y = square_root("p", "probability")
    tips = ["method:N", "token:O", alt.Tooltip("p:Q", format=".3g")]
    bars = alt.Chart(drawn.goal).mark_bar(color=color("faint"), opacity=0.6).encode(x, y)
    aside = alt.ExprRef(f"(indexof({list(METHODS)}, datum.method) - 1.5) * 7")
    dots = alt.Chart(moment.table).mark_circle(size=48, opacity=1, xOffset=aside)
    layers = bars + dots.encode(x, y, tooltip=tips, **colored(METHODS))
    return layers.properties(title="Model (dots) and target (bars)", height=170)


@chart
def tail_mass(drawn, steps, target_tail):
    """The probability that each method gives the three rare tokens, step by step."""
    y = square_root("tail", "tokens 5–7")
    goal = alt.Chart(alt.InlineData([{}])).mark_rule(color=color("faint"), strokeWidth=5)
    lines = over_time(alt.Chart(drawn.progress), y, steps)
    layers = goal.encode(y=alt.YDatum(target_tail, type="quantitative")) + lines
    return layers.properties(title="Tail mass (target in grey)", height=170)


@chart
def edge_of_simplex(cliff):
    """KL against the model's tail mass. It rises without bound as the mass nears zero."""
    frame = marks.axes((-0.015, 0.6), (0, 1.36), "model's tail mass", "KL", grid=True)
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
    y = square_root("p", "probability")
    zeros = alt.Chart(drawn.early).mark_circle(size=80, opacity=1, color=color("plain"))
    zeros = zeros.encode(EARLY_AXIS, y).transform_filter(alt.datum.p == 0)
    return (by_token(drawn.early, EARLY_AXIS, y) + zeros).properties(title="Where PGD is")


@chart
def early_pushes(drawn):
    """The amount that PGD adds to each probability before it projects, on a logarithmic axis."""
    y = powers_of_ten("push", "η q / p", -4, 12, every=4)
    return by_token(drawn.early, EARLY_AXIS, y).properties(title="What it adds next")


def three_outcomes(model):
    here = marks.dots(model.here, color=color("ink"), size=40)
    return triangle.frame(["outcome 1", "outcome 2", "outcome 3"]) + here


@chart(drag=probe, aspect="equal")
def fisher_rulers(scenery, model):
    """Moves of equal Fisher length form ellipses that flatten against the triangle's edges."""
    faint = marks.lines(scenery.rulers, color=color("natural"), strokeWidth=1, opacity=0.5)
    bold = marks.lines(model.ruler, color=color("natural"), strokeWidth=2.5)
    return (three_outcomes(model) + faint + bold).properties(width=360)


def flow(scenery, model, name, method, title):
    field = marks.arrows(scenery[name], color(method), width=1, opacity=0.6)
    goal = cross(place(THREE_WAY_TARGET))
    drawn = (
        marks.contours(scenery.levels) + field + goal + marks.arrows(model[name], color(method), 3)
    )
    return (three_outcomes(model) + drawn).properties(title=title)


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


@chart
def step_factors(factors):
    """Each step's factor against q over p. The two agree near 1 and part beyond it."""
    x = logarithmic("lack", "target / model", 0.01, 50, [0.01, 0.1, 1, 10])
    y = powers_of_ten("factor", "factor", -2, 9, every=2)
    lines = alt.Chart(factors.curves).mark_line().encode(x, y, **stroked(NATURAL_PAIR))
    tokens = (
        alt.Chart(factors.tokens)
        .mark_circle(size=40, opacity=1)
        .encode(x, y, **colored(NATURAL_PAIR))
    )
    labels = named(factors.curves, "lack", "factor", NATURAL_PAIR)
    return (lines + tokens + labels).properties(title="What the first step multiplies by")


@chart
def overshoot(drawn, steps):
    """KL divergence at each step for the natural step and for exponentiated gradient."""
    source = alt.Chart(drawn.progress).transform_calculate(kl="max(datum.kl, 1e-12)")
    lines = over_time(source, powers_of_ten("kl", "KL", -12, 12, every=6), steps, NATURAL_PAIR)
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
