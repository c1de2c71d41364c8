"""One colour and dash for each method, taken from site.toml so that prose and charts agree."""

import tomllib
from pathlib import Path

import altair as alt

from explorable.marks import color

STYLES = tomllib.loads(Path(__file__).with_name("site.toml").read_text("utf-8"))["colors"]
DASHES = {"dashed": [6, 4], "dotted": [2, 3]}


def dash(method):
    return DASHES.get(STYLES[method].split()[-1], [1, 0])


def stroke(method):
    """Mark properties for one method's line."""
    return {"color": color(method), "strokeDash": dash(method)}


def colored(methods):
    """Colour by a table's `method` column. `methods` maps each label in it to a method."""
    scale = alt.Scale(domain=list(methods), range=[color(method) for method in methods.values()])
    return {"color": alt.Color("method:N", scale=scale, legend=None)}


def stroked(methods):
    """Colour and dash by a table's `method` column."""
    scale = alt.Scale(domain=list(methods), range=[dash(method) for method in methods.values()])
    return colored(methods) | {"strokeDash": alt.StrokeDash("method:N", scale=scale, legend=None)}


def key(methods):
    """Names in their colours above a plot, for paths that all end in one place."""
    widths = [6.2 * len(label) + 11 for label in methods]
    rows = [{"method": label, "inset": sum(widths[n + 1 :])} for n, label in enumerate(methods)]
    place = {"x": alt.ExprRef("range('x')[1] - datum.inset"), "y": -13}
    names = alt.Chart(alt.InlineData(rows)).mark_text(align="right", fontWeight=600, **place)
    return names.encode(text="method:N", **colored(methods))


def powers_of_ten(field, title, low, high, every=1):
    """A logarithmic y axis from 10^low to 10^high. Lower values rest on its floor."""
    ticks = [10.0**power for power in range(low, int(high) + 1, every)]
    scale = alt.Scale(type="log", domain=[10.0**low, 10.0**high], clamp=True, nice=False)
    return alt.Y(
        f"{field}:Q", title=title, scale=scale, axis=alt.Axis(values=ticks, labelExpr=POWER)
    )


_EXPONENT = "'' + round(log(datum.value) / LN10)"
for _plain, _raised in zip("-01123456789", "⁻⁰¹¹²³⁴⁵⁶⁷⁸⁹", strict=True):
    _EXPONENT = f"replace({_EXPONENT}, '{_plain}', '{_raised}')"
POWER = f"datum.value >= 0.01 && datum.value <= 1000 ? '' + datum.value : '10' + {_EXPONENT}"
