"""In a chart function a control is not a value, and treating it as one is never let through."""

from charts import stills, with_charts, words

LAB = """
import math
from altair import datum
n = Slider(1, 3, default=2)
kind = Choice(["a", "b"])
spot = Point(x=Slider(0, 3, default=1), y=Slider(0, 3, default=3))
df = pd.DataFrame({"k": ["a", "b", "b"], "v": [1, 2, 3]})
BASE = alt.Chart(df).mark_text().encode(text="v")
@experiment
def e(n):
    return {"top": n + 1, "t": {"v": [n]}}
"""
MISUSES = [
    "{'a': 1}.get(kind)",
    "kind in ['a']",
    "kind in {'a'}",
    "kind in 'abc'",
    "'a' in kind",
    "df[df.k == kind]",
    "df[df.v <= n]",
    "df[df.v == n + 1]",
    "df[kind == df.k]",
    "df[df.k.eq(kind)]",
    "df[df.k.isin([kind])]",
    "df[df.k.astype('category') == kind]",
    "df[df.k.str.contains(kind)]",
    "df.query('k == @kind')",
    "df.head(n)",
    "df[kind]",
    "df.assign(z=e.top)",
    "np.where(kind == 'a', 1, 2)",
    "np.arange(3) * n",
    "np.linspace(0, n)",
    "np.sqrt(n)",
    "math.sqrt(e.top)",
    "'%s' % n",
    "'%d' % n",
    "'{}'.format(n + 1)",
    "f'{n!r}'",
    "f'{n * 2!r}'",
    "str([kind])",
    "', '.join([kind])",
    "max(n, 3)",
    "range(n)",
    "round(n)",
    "n // 2",
    "len(kind)",
    "list(kind)",
    "[1, 2, 3][n]",
    "kind.upper()",
    "n.value",
    "marks.color(kind)",
    "1 if e.t else 2",
]


def test_each_use_as_a_value_is_refused_at_its_line(project):
    charts = [f"({misuse}, BASE)[1]" for misuse in MISUSES]
    charts += ["alt.Chart(pd.DataFrame({'v': [n]})).mark_point()", "marks.label('here', n, 1)"]
    errors = with_charts(project, LAB, charts, "n, kind, e").errors()
    lines = (project.root / "content/essay/lab.py").read_text().splitlines()
    refused = {int(e.split(":")[1]) for e in errors if "an Altair parameter, not a value" in e}
    # What is found only in the finished chart is reported at the function's first line.
    missed = [
        line
        for number, line in enumerate(lines, 1)
        if line.startswith("    return ") and 'top"' not in line
        if number not in refused and not ("BASE" not in line and number - 2 in refused)
    ]
    assert missed == []


def test_altair_takes_controls_as_parameters(project):
    drawn = {
        "BASE.transform_filter((datum.v <= n) & (datum.k == kind))": ["1"],
        "BASE.transform_filter(np.float64(1) + n == datum.v)": ["3"],
        "BASE.transform_filter(datum.v == abs(-e.top))": ["3"],
        "BASE.transform_filter(alt.FieldGTEPredicate('v', n))": ["2", "3"],
        "BASE.transform_filter(k=kind)": ["1"],
        "BASE.transform_filter(alt.expr.indexof([n, 1], datum.v) >= 0)": ["1", "2"],
        "BASE.transform_filter((datum.v == spot.x) | (datum.v == spot[1]))": ["1", "3"],
        "BASE.transform_filter(datum.v == sum(spot) - 1)": ["3"],
        "BASE.transform_calculate(v=alt.expr.max(n, datum.v))": ["2", "2", "3"],
        "BASE.encode(text=alt.when(kind == 'a').then(alt.value(n)).otherwise(alt.value('-')))": ["2"] * 3,
        "BASE.encode(text=alt.condition(n > datum.v, 'k', alt.value('-')))": ["a", "-", "-"],
        "BASE.encode(x=alt.XDatum(n, type='quantitative').scale(domain=[0, 3]), size=alt.value(n * 5))": ["1", "2", "3"],
        "BASE.encode(x=alt.X('v').scale(domain=[0, e.top])).add_params(n).interactive()": ["1", "2", "3"],
        "marks.axes((0, n), (0, 1)) + marks.label(kind + '!', 1, 1, fontSize=n * 6)": ["a!"],
    }  # fmt: skip
    files = with_charts(project, LAB, drawn, "n, kind, spot, e").build()
    assert dict(zip(drawn, map(words, stills(files)), strict=True)) == drawn
