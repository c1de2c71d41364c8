"""Whatever a table's cells and column names say, a chart shows it as it is."""

import re

import pytest

from charts import exported, spec_of, stills, with_charts, words
from explorable.style import PALETTE, with_fixed_colors

NAMES = ["mother's age", "size [m]", "Sepal.Length", "a\\b", 'the "best"', "a]", "m/s", "in %"]


@pytest.mark.parametrize("table", ["TABLE", "e.t"])
def test_a_column_may_have_any_name(project, table):
    lab = f"""
n = Slider(0, 1)
NAMES = {NAMES!r}
TABLE = pd.DataFrame({{name: [k, k + 10] for k, name in enumerate(NAMES)}})
@experiment
def e(n):
    return {{"t": TABLE + n}}
def each(table, name):
    return alt.Chart(table).mark_text(tooltip=True).encode(x=name, text=name)
def summed(table, name):
    sums = alt.Chart(table).transform_filter(alt.datum[name] >= 0).mark_text()
    return sums.encode(x=f"sum({{name}})", text=f"sum({{name}})")
"""
    charts = [f"{f}({table}, NAMES[{k}])" for k in range(len(NAMES)) for f in ("each", "summed")]
    charts.append(f"alt.Chart({table}).transform_fold(NAMES).mark_text().encode(text='key:N')")
    files = with_charts(project, lab, charts, "e").build()
    for pictures in (stills(files), [exported(files, n + 1) for n in range(len(charts))]):
        for k, name in enumerate(NAMES):
            each, summed = pictures[2 * k : 2 * k + 2]
            assert (words(each), words(each, "role-axis-title")) == ([f"{k}", f"{k + 10}"], [name])
            assert words(summed) == [f"{2 * k + 10}"]
            assert words(summed, "role-axis-title") == [f"Sum of {name}"]
        assert words(pictures[-1]) == NAMES * 2


def test_a_box_plot_and_a_repeat_take_such_names_too(project):
    charts = [
        f"alt.Chart(pd.DataFrame({{{name!r}: [1, 2, 9]}})).mark_boxplot().encode(x={name!r})"
        for name in ["plain", *NAMES]
    ]
    charts.append(
        "alt.Chart(pd.DataFrame({'a.b': [7]})).mark_text()"
        ".encode(x=alt.X(alt.repeat(), type='ordinal')).repeat(['a.b'])"
    )
    plain, *others, repeated = stills(with_charts(project, "", charts).build())
    assert words(repeated, "role-axis-label") == ["7"]
    assert words(repeated, "role-axis-title") == ["a․b"]
    for name, still in zip(NAMES, others, strict=True):
        assert words(still, "role-axis-title") == [name]
        assert re.findall(' d="[^"]+"', still) == re.findall(' d="[^"]+"', plain)


def test_text_that_looks_like_a_colour_stays_text(project):
    lab = """
TABLE = pd.DataFrame({"css": ["var(--blue)", "var(--none)"], "color": ["black", "scale('x')"]})
BASE = alt.Chart(TABLE, title="var(--title)").mark_text(color=marks.color("orange"))
"""
    charts = [
        "BASE.encode(text='css') + BASE.encode(text='color')",
        "BASE.encode(text='css', color=alt.Color('css').scale(None))",
        "BASE.transform_calculate(c=\"'var(--green)'\").mark_text(text='.', color=alt.expr('datum.c'))",
    ]
    files = with_charts(project, lab, charts).build()
    for picture in (with_fixed_colors(stills(files)[0], {}), exported(files)):
        assert words(picture) == ["var(--blue)", "var(--none)", "black", "scale('x')"]
        assert words(picture, "role-title-text") == ["var(--title)"]
        assert f'fill="{PALETTE["orange"][0]}"' in picture
    assert f'fill="{PALETTE["blue"][0]}">var(--blue)<' in exported(files, 2)
    assert f'fill="{PALETTE["green"][0]}">.<' in exported(files, 3)


def test_characters_that_a_picture_cannot_hold_are_drawn_as_symbols(project):
    lab = r"""
TABLE = pd.DataFrame({"name": ["a\x0bb", "\x1b[1m", "\\u0000", "\uffff"]})
@experiment
def e():
    return {"t": TABLE, "word": "\x07", "odd": {"name": ["\udc80"]}}
"""
    charts = [
        "alt.Chart(TABLE, title='\\x00').mark_text().encode(y='name', text='name')",
        "alt.Chart(e.t, title=alt.Title(e.word)).mark_text().encode(y='name', text='name')",
        "alt.Chart(e.t).transform_filter(alt.datum.name == 'a\\x0bb').mark_text(text=alt.expr(r\"'\\f'\"))",
        "alt.Chart(e.odd, title='\\udc80').mark_text().encode(text='name')",
    ]
    files = with_charts(project, lab, charts, "e").build()
    own, from_experiment, spelt, odd = stills(files)
    assert words(own) == words(from_experiment) == ["a␋b", "␛[1m", "\\u0000", "\ufffd"]
    assert words(own, "role-title-text") + words(from_experiment, "role-title-text") == ["␀", "␇"]
    assert words(spelt) == ["␌"]
    assert words(odd) == words(odd, "role-title-text") == ["?"]
    assert next(iter(spec_of(files)["datasets"].values()))[0] == {"name": "a\x0bb"}


def test_a_font_may_be_named_in_double_quotes(project):
    chart = (
        """alt.Chart(title=alt.Title("T", font='"A B", serif')).mark_text(text="x", font='"C"')"""
    )
    [still] = stills(with_charts(project, "", [chart]).build())
    assert words(still) + words(still, "role-title-text") == ["x", "T"]


def test_a_filter_may_reach_infinity_and_an_axis_may_not(project):
    lab = "BASE = alt.Chart(pd.DataFrame({'x': [-5, 5, 50]})).mark_text().encode(text='x')"
    chart = "BASE.transform_filter(alt.FieldRangePredicate('x', [0, np.inf]))"
    assert words(stills(with_charts(project, lab, [chart]).build())[0]) == ["5", "50"]
    charts = [f"BASE.encode(x=alt.X('x').scale(domain=[0, np.{end}]))" for end in ("inf", "nan")]
    errors = with_charts(project, lab, charts).errors()
    assert errors[0].startswith("lab.py:4: This chart's `domain` is [0, inf], which is not finite")
    assert errors[1].startswith("lab.py:7: This chart's `domain` is [0, nan]")
