"""Compiled experiments in a page: what it loads, and how it waits for a slow one."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from reader import figure, move, table

SLOW = '''
rate = Slider(1, 3)

@experiment(live=True)
def orbit(rate):
    x = iterate(lambda x: np.cos(np.roll(x, 1)) / rate, np.linspace(0, 1, 2000), steps=1000)[-1]
    return {"end": x[0], "rows": {"n": np.arange(3), "x": x[:3]}}

@chart
def ends(orbit):
    """The ends."""
    return alt.Chart(orbit.rows).mark_point().encode(x="n:Q", y="x:Q")
'''
SLOW_PAGE = "It ends at <b id=end>{{ orbit.end | fmt('.3f') }}</b>.\n\n{{ figure(ends) }}"
# Moves the slider and, before any other task can run, looks at the page.
MOVE_AND_LOOK = """(input) => {
  input.value = 2;
  input.dispatchEvent(new Event("input"));
  const end = document.querySelector("#end [data-value]");
  return [end.textContent, end.getAttribute("aria-busy")];
}"""


@pytest.mark.parametrize(("browser", "single_file"), [("chromium", False), ("firefox", True)])
def test_a_slow_experiment_leaves_the_page_free_and_marks_old_results(
    project, visit, browser, single_file
):
    out = project.essay(SLOW_PAGE, SLOW).publish(single_file=single_file)
    [address] = [p for p in out.rglob("*.html") if "It ends at" in p.read_text()]
    page = visit(address, browser=browser)
    drawn = figure(page)
    assert page.workers == []
    assert drawn.locator("input").evaluate(MOVE_AND_LOOK) == ["0.739", "true"]
    move(drawn, "rate", 3)
    expect(page.locator("#end")).to_have_text("0.317")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    move(drawn, "rate", 1)
    drawn.locator(".play").click()
    expect(page.locator("#end [data-value]:not([aria-busy])")).to_have_text("0.317")
    if browser == "chromium":  # Playwright hears of no download in Firefox.
        assert float(table(page, drawn)[0]["x"]) == pytest.approx(0.3167508)


VARIANTS = """
DATA = np.random.default_rng(0).normal(size=5000)
shape = Choice({"sine": np.sin, "tanh": np.tanh, "absolute": np.abs})
scale = Slider(1, 5)

@experiment(live=True)
def first(shape, scale):
    return {"mean": shape(scale * DATA).mean()}

@experiment(live=True)
def second(scale):
    return {"mean": np.cos(scale * DATA).mean()}
"""


def test_data_comes_once_and_a_variant_when_it_is_chosen(project, visit):
    words = "<b id=mean>{{ first.mean | fmt('.4f') }}</b> {{ second.mean }}"
    out = project.essay(words + "\n\n[Go](#shape=absolute&scale=2)", VARIANTS).publish()
    scripts = list((out / "_data").iterdir())
    assert sum(path.stat().st_size for path in scripts) < 1.5 * 8 * 5000
    assert not re.search(r"\b(Function|eval)\(", (out / "_theme/page.js").read_text())
    page = visit(out / "essay/index.html")
    loaded = page.locator("script[src*=_data]")
    expect(loaded).to_have_count(1)
    page.get_by_text("Go").click()
    data = np.random.default_rng(0).normal(size=5000)
    expect(page.locator("#mean")).to_have_text(f"{np.abs(2 * data).mean():.4f}")
    expect(loaded).to_have_count(2)
