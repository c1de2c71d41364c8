"""Each kind of job at a usual size and at ten times that, baked and live."""

from building import edit_prose, rebuild, run_weighed
from reading import time_page
from report import number, print_table
from tools import explorable, many_pages, numbered

COLUMNS = {
    "Cold build": "s",
    "Its memory": "MB",
    "Prose edit": "s",
    "Interactive": "ms",
    "Key to frame": "ms",
}
_LAB = """
import altair as alt
import numpy as np
from explorable import Slider, audit, chart, experiment

speed = Slider(1, {settings}, default=2)
lift = Slider(1, 100)

@experiment(live={live})
def wave(speed, lift):
    x = np.linspace(0, 1, {rows})
    return {{"table": {{"x": x, "y": np.sin(speed * x) + lift / 100}}}}

@audit
def bounded(wave):
    "The wave stays within its band."
    return np.abs(wave.table.y) <= 2
"""
_CHART = """
@chart
def chart{n}(wave):
    "A wave."
    return alt.Chart(wave.table, title="Wave {n}").mark_{mark}().encode(x="x:Q", y="y:Q")
"""


def _lab_page(live, settings=500, figures=1, rows=50, mark="line"):
    lab = _LAB.format(live=live, settings=max(5, settings // 100), rows=rows)
    lab += "".join(_CHART.format(n=n, mark=mark) for n in range(figures))
    text = "# Waves\n\nSee.\n\n" + "".join(
        f"{{{{ figure(chart{n}) }}}}\n\n" for n in range(figures)
    )
    return lambda folder: explorable(folder, {"page": text}, lab)


def _cases(prose):
    """What grows, its usual size, and how to set up a site of a given size."""
    for live, kind in ((False, "baked"), (True, "live")):
        yield (
            f"Settings, {kind}",
            70_000 if live else 5000,
            lambda n, live=live: _lab_page(live, settings=n),
        )
        yield f"Figures, {kind}", 10, lambda n, live=live: _lab_page(live, figures=n)
        yield f"Rows, {kind}", 1000, lambda n, live=live: _lab_page(live, rows=n, mark="point")

    def long_page(formulas):
        text = "# Long\n\n" + "".join(numbered(prose, n) for n in range(formulas // 24))
        return lambda folder: explorable(folder, {"page": text})

    yield "Formulas", 240, long_page
    yield "Pages", 1000, lambda count: many_pages(prose, count)["explorable"]


def _measure(bench, setup):
    """Each of COLUMNS that applies."""
    job = setup(bench.new_folder())
    seconds, memory = run_weighed(job)
    found = [seconds, memory / 1e6, rebuild(job, edit_prose)]
    if job.prose.with_name("lab.py").exists():
        waits = time_page(bench.browser, job.page)
        found += [waits["interactive"], waits["key"]]
    return found


def _row(bench, what, usual, setup):
    small, large = (_measure(bench, setup(size)) for size in (usual, 10 * usual))
    cells = [
        f"{number(before, '').strip()} → {number(after, unit)} ({after / before:.1f}×)"
        for before, after, unit in zip(small, large, COLUMNS.values(), strict=False)
    ]
    return [f"{what}: {usual:,} → {10 * usual:,}", *cells, *[""] * (len(COLUMNS) - len(cells))]


def growth(bench):
    rows = (_row(bench, *case) for case in _cases(bench.prose))
    print_table("At ten times the size", ["", *COLUMNS], rows)
