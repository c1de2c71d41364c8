import json

import pytest
from playwright.sync_api import expect

from reader import figure, table

LAB = '''
slope = Slider(0, 3, default=1)
bias = Toggle(label="Add a bias")

@experiment(live={live})
def line(slope, bias):
    assert isinstance(bias, bool)
    x = np.arange(3.0)
    y = slope * x + (10 if bias else 0)
    return {{"end": y[-1], "points": {{"x": x, "y": y}}}}

@chart
def fit(line, bias):
    """The line."""
    dots = alt.Chart(line.points).mark_point(size=alt.expr(alt.expr.if_(bias, 90, 30)))
    return dots.encode(x="x:Q", y="y:Q")

@audit
def shifted(slope):
    """The bias adds ten."""
    return line(slope=slope, bias=True).end == line(slope=slope, bias=np.False_).end + 10
'''
PAGE = "It ends at <b id=end>{{ line.end }}</b>. [With a bias](#bias=true).\n\n{{ figure(fit) }}"


@pytest.mark.parametrize(("live", "browser"), [(False, "chromium"), (True, "firefox")])
def test_a_toggle_moves_values_charts_and_the_address(project, visit, live, browser):
    address = project.essay(PAGE, LAB.format(live=live)).publish() / "essay/index.html"
    page = visit(address, browser=browser)
    drawn, box, end = figure(page), page.get_by_label("Add a bias"), page.locator("#end")
    expect(end).to_have_text("2")
    box.check()
    expect(end).to_have_text("12")
    page.wait_for_function("location.hash === '#bias=true'")
    drawn.get_by_text("Reset").click()
    expect(box).not_to_be_checked()
    page.get_by_text("With a bias").click()
    expect(box).to_be_checked()
    linked = visit(address, "#bias=true&slope=2")
    expect(linked.get_by_label("Add a bias")).to_be_checked()
    assert [float(row["y"]) for row in table(linked, figure(linked))] == [10, 12, 14]


def test_a_toggle_is_a_checkbox_in_the_download(project):
    spec = json.loads(project.essay(PAGE, LAB.format(live=False)).build()["essay/figure-1.vl.json"])
    [bias] = [
        param for param in spec["params"] if param.get("bind", {}).get("name", "").startswith("Add")
    ]
    assert (bias["value"], bias["bind"]["input"]) == (False, "checkbox")


def test_a_label_given_as_the_default_is_refused(project):
    [error] = project.essay("Text.", 'bias = Toggle("Bias")').errors()
    assert error.startswith("lab.py:2: A toggle is True or False, not 'Bias'.")
