"""Altair layers for what is awkward to draw by hand. Most take tables from `explorable.shapes`.

Each returns an ordinary chart, to layer with `+`. Its `style` goes to Altair's mark.
"""

from typing import Any

import altair as alt

_X, _Y = "scale('x', datum.{})", "scale('y', datum.{})"
_HEADING = (
    f"atan2({_X.format('x2')} - {_X.format('x')}, {_Y.format('y')} - {_Y.format('y2')}) * 180 / PI"
)


def color(name: str) -> str:
    """A palette colour, or one named in site.toml. It follows light and dark."""
    return f"var(--{name})"


def axes(x: Any, y: Any, x_title: str | None = "x", y_title: str | None = "y", **axis: Any) -> Any:
    """An empty layer that fixes both domains, so the axes stay still while a control moves."""
    axis = {"grid": False} | axis
    return (
        alt.Chart(alt.InlineData([]))
        .mark_point()
        .encode(
            x=alt.X("x:Q", title=x_title)
            .scale(domain=list(x), nice=False, zero=False)
            .axis(**axis),
            y=alt.Y("y:Q", title=y_title)
            .scale(domain=list(y), nice=False, zero=False)
            .axis(**axis),
        )
    )


def lines(table: Any, **style: Any) -> Any:
    """Curves from `shapes.path`, joined in their own order and not from left to right."""
    return (
        alt.Chart(table)
        .mark_line(**style)
        .encode(*_place(), alt.Detail("line:N"), alt.Order("order:Q"))
    )


def contours(table: Any, **style: Any) -> Any:
    """Level curves from `shapes.contours`, faint enough to draw over."""
    return lines(table, **{"color": color("faint"), "strokeWidth": 1} | style)


def dots(table: Any, **style: Any) -> Any:
    style = {"filled": True, "opacity": 1} | style
    return alt.Chart(table).mark_point(**style).encode(*_place())


def arrows(table: Any, color: str = "var(--ink)", width: float = 1.5, **style: Any) -> Any:
    """Arrows from `shapes.arrows`. One of no length is not drawn."""
    moving = "abs(datum.x2 - datum.x) + abs(datum.y2 - datum.y) > 1e-9"
    shaft = alt.Chart().mark_rule(color=color, strokeWidth=width, **style)
    head = alt.Chart().mark_point(
        shape="M0,-0.9L0.7,1L0,0.6L-0.7,1Z",
        angle=alt.ExprRef(_HEADING),
        size=(2.2 * width + 3.6) ** 2,
        color=color,
        filled=True,
        opacity=style.get("opacity", 1),
    )
    return alt.layer(
        shaft.encode(*_place(), alt.X2("x2:Q"), alt.Y2("y2:Q")),
        head.encode(alt.X("x2:Q"), alt.Y("y2:Q")),
        data=table,
    ).transform_filter(moving)


def label(text: str, x: float, y: float, **style: Any) -> Any:
    """Words at a fixed place."""
    return (
        alt.Chart(alt.InlineData([{"x": x, "y": y}]))
        .mark_text(text=text, **style)
        .encode(*_place())
    )


def end_labels(source: Any, x: str, y: str, name: str, gap: float = 14, **style: Any) -> Any:
    """Names in the right margin, level with each line's last point and moved apart if need be.

    `source` is a table or an unmarked chart. The y axis needs a fixed domain.
    """
    chart = source if isinstance(source, alt.Chart) else alt.Chart(source)
    bottom = "max(range('y')[0], range('y')[1])"
    style = {"align": "left", "fontWeight": 600, **style}
    return (
        chart.transform_filter(f"isValid(datum[{y!r}]) && isFinite(datum[{y!r}])")
        .transform_window(
            _age="row_number()", sort=[alt.SortField(x, "descending")], groupby=[name]
        )
        .transform_filter("datum._age === 1")
        .transform_calculate(_level=f"clamp(scale('y', datum[{y!r}]), 0, {bottom})")
        .transform_window(_rank="row_number()", sort=[alt.SortField("_level")])
        .transform_joinaggregate(_count="count()")
        # A running maximum pushes each label just clear of those above it.
        .transform_calculate(_slack=f"datum._level - {gap} * datum._rank")
        .transform_window(_push="max(_slack)", sort=[alt.SortField("_rank")])
        .mark_text(
            x=alt.ExprRef("range('x')[1] + 7"),
            y=alt.ExprRef(
                f"min(datum._push, {bottom} - {gap} * datum._count) + {gap} * datum._rank"
            ),
            **style,
        )
        .encode(alt.Text(field=name, type="nominal"))
    )


def infinity_band(low: float, high: float) -> Any:
    """A band from `low` to `high` on the y axis, marked ∞. `into_band` puts infinities there."""
    band = alt.Chart(alt.InlineData([{"low": low, "high": high}]))
    middle = f"({_Y.format('low')} + {_Y.format('high')}) / 2"
    shade = band.mark_rect(color=color("grid")).encode(y="low:Q", y2="high:Q")
    sign = band.mark_text(text="∞", x=-7, y=alt.ExprRef(middle), align="right", fontSize=17)
    return shade + sign


def into_band(table: Any, field: str, level: float) -> Any:
    """An unmarked chart whose `field` is `level` wherever it was infinite."""
    value = f"datum[{field!r}]"
    return alt.Chart(table).transform_calculate(**{field: f"{value} === 1/0 ? {level} : {value}"})


def _place() -> tuple[alt.X, alt.Y]:
    # As objects, because Altair is far slower over the same channels as keywords.
    return alt.X("x:Q"), alt.Y("y:Q")
