"""A chart shows the same dates wherever it is built, read or exported to."""

import json
import os
import subprocess
import sys

import pytest

from charts import spec_of, stills, with_charts, words
from projects import contents_of
from reader import figure

LAB = """
import datetime as dt
from altair import datum
day = Choice(["2021-03-02", "2021-03-03"])
# Half past two on 14 March 2021 does not exist in New York.
TEXTS = ["2021", "2021-03", "2021-03-14", "2021-03-14T02:30", "2021-03-14 02:30:00Z",
         "2021-03-14T02:30:00.5+09:00", "Mar 14 2021 02:30", "2021/03/14"]
DAYS = ["2021-03-01", "2021-03-02", "2021-03-03"]
TABLE = pd.DataFrame({"t": DAYS, "y": [1, 2, 3], "the.end": DAYS})
@experiment
def e():
    return {"texts": {"t": TEXTS}, "days": TABLE}
def full(table, field="t:T"):
    return alt.Chart(table).mark_text().encode(text=alt.Text(field, format="%Y-%m-%d %H:%M"))
def of(values):
    return full(pd.DataFrame({"t": values}), "t")
def ys(table):
    return alt.Chart(table).mark_text().encode(text="y:Q")
"""
GAP, FIRST = "2021-03-14 02:30", "2021-03-01 00:00"
TEXTS = ["2021-01-01 00:00", FIRST, "2021-03-14 00:00", *[GAP] * 4, "2021-03-14 00:00"]
TICKS = ["Mar 01", "Mar 02", "Mar 03"]
AXIS, LEGEND, HEADER, MARK = "role-axis-label", "role-legend-label", "role-title-text", "role-mark"
SHOWN = {
    "full(e.texts)": (MARK, TEXTS),
    "full(pd.DataFrame({'t': TEXTS}))": (MARK, TEXTS),
    "of(pd.to_datetime([TEXTS[3]]).tz_localize('Asia/Tokyo'))": (MARK, [GAP]),
    "of(pd.period_range('2021-03', periods=1, freq='M'))": (MARK, [FIRST]),
    "of([dt.date(2021, 3, 1)])": (MARK, [FIRST]),
    "full(e.days, 'the.end:T').transform_filter('datum.y < 2')": (MARK, [FIRST]),
    "full(e.days, 'value:T').transform_fold(['t']).transform_filter('datum.y < 2')": (MARK, [FIRST]),
    "full(e.days, 'min(t):T')": (MARK, [FIRST]),
    "full(e.days, 'm:T').transform_timeunit(m='yearmonth(t)')": (MARK, [FIRST] * 3),
    "ys(e.days).encode(x=alt.X('t:T').axis(values=DAYS, format='%b %d').scale(domain=DAYS[::2]))": (AXIS, TICKS),
    "ys(TABLE).encode(x=alt.X('t:T').axis(tickCount='day', format='%b %d').scale(domain=[dt.date(2021, 3, 1), pd.Timestamp(DAYS[2])]))": (AXIS, TICKS),
    "ys(TABLE).encode(x=alt.X('monthdate(t):O').sort(DAYS[::-1]))": (AXIS, TICKS),
    "ys(TABLE).encode(x=alt.X('day(t):O').sort(['Wed', 'Mon', 'Tue']))": (AXIS, ["Wed", "Mon", "Tue"]),
    "ys(TABLE).encode(x=alt.X('month(t):O').scale(domain=[2, 3]))": (AXIS, ["Feb", "Mar"]),
    "ys(TABLE).encode(x=alt.X('t:O').axis(formatType='time', format='%b %d'))": (AXIS, TICKS),
    "ys(TABLE).encode(x='date(t):O', text=alt.when('date(datum.date_t) == 2').then('y:Q').otherwise(alt.value('-')))": (MARK, ["-", "2", "-"]),
    "full(alt.InlineData([{'t': '14/03/2021 02:30'}], format={'parse': {'t': 'date:%d/%m/%Y %H:%M'}}))": (MARK, [GAP]),
    "(full(TABLE) | ys(TABLE).encode(text='t:N')).transform_filter('datum.y < 2')": (MARK, [FIRST, "2021-03-01"]),
    "(full(e.days) + ys(e.days)).transform_filter(datum.t < dt.date(2021, 3, 2))": (MARK, [FIRST, "1"]),
    "ys(TABLE).encode(color='monthdate(t):N')": (LEGEND, TICKS),
    "ys(TABLE).facet(column=alt.Column('t:T', title=None))": (HEADER, [f"{t}, 2021" for t in TICKS]),
    "ys(e.days).transform_calculate(y='100 * month(datum.t) + date(datum.t)')": (MARK, ["201", "202", "203"]),
    "ys(e.days).transform_filter(alt.FieldEqualPredicate(field='t', equal=2, timeUnit='date'))": (MARK, ["2"]),
    "ys(e.days).transform_filter(alt.FieldLTEPredicate('t', dt.date(2021, 3, 2)))": (MARK, ["1", "2"]),
    "ys(e.days).encode(x='t:T').transform_filter(alt.FieldGTEPredicate('t', DAYS[1]))": (MARK, ["2", "3"]),
    "ys(e.days).encode(x='t:T').transform_filter(datum.t >= dt.date(2021, 3, 2))": (MARK, ["2", "3"]),
    "ys(e.days).encode(x='t:T').transform_filter(datum.t == day)": (MARK, ["2"]),
    "ys(TABLE).encode(x='t:T', text=alt.when(b := alt.selection_interval(encodings=['x'], value={'x': [dt.date(2021, 3, 2), dt.date(2021, 3, 3)]})).then('y:Q').otherwise(alt.value('-'))).add_params(b)": (MARK, ["-", "2", "3"]),
    "ys(TABLE).mark_bar(tooltip=True).encode(x='t:T', x2='the.end', y='y:O', text=alt.Undefined)": (MARK, []),
}  # fmt: skip
DRAW = "import json, sys, vl_convert as v; print(json.dumps([*map(v.vegalite_to_svg, json.load(sys.stdin))]))"


def shown(pictures):
    pairs = zip(SHOWN.items(), pictures, strict=True)
    return {chart: (role, words(svg, role)) for (chart, (role, _)), svg in pairs}


@pytest.mark.parametrize(
    ("zone", "browser"), [("America/New_York", "chromium"), ("Pacific/Auckland", "firefox")]
)
def test_dates_are_the_same_in_every_zone(visit, project, zone, browser):
    there = os.environ | {"TZ": zone}
    built = with_charts(project, LAB, SHOWN, "e, day").run("build", env=there)
    assert built.returncode == 0, built.stderr
    files = contents_of(project.out)
    assert shown(stills(files)) == SHOWN

    specs = json.dumps([spec_of(files, n + 1) for n in range(len(SHOWN))])
    drawn = subprocess.check_output([sys.executable, "-c", DRAW], input=specs, text=True, env=there)
    assert shown(json.loads(drawn)) == SHOWN

    page = visit(project.out / "essay/index.html", browser=browser, timezone_id=zone)
    panels = [figure(page, n + 1).locator(".live") for n in range(len(SHOWN))]
    assert shown([panel.inner_html() for panel in panels]) == SHOWN
    tooltips = panels[-1].evaluate(
        "p => [...p.querySelectorAll('.role-mark path')].map(m => m.__data__.tooltip)"
    )
    assert tooltips[0] == {"t": "Mar 01, 2021", "the.end": "Mar 01, 2021", "y": 1}
