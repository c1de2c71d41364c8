import numpy as np
import pytest

from explorable import Choice, Point, Slider
from explorable.controls.grid import Grid
from explorable.errors import AuthorError


def values(slider):
    return [slider.value(n) for n in range(slider.size)]


def test_grids_are_decimal():
    assert values(Slider(0.1, 0.4, step=0.1)) == [0.1, 0.2, 0.3, 0.4]
    assert values(Slider(-1e-7, 1e-7, step=1e-7)) == [-1e-7, 0, 1e-7]


def test_whole_bounds_and_step_give_ints():
    assert list(map(repr, values(Slider(0, 200, step=100)))) == ["0", "100", "200"]


def test_an_irrational_step_reaches_its_end():
    assert values(Slider(0, 2 * np.pi, step=np.pi / 6))[-1] == pytest.approx(2 * np.pi)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Slider(0, 1, step=0.1, default=0.26), "nearest value on it is 0.3"),
        (lambda: Slider(0, 0.5), "cannot move"),
        (lambda: Slider(0, 1, step=1e-9), "the limit is"),
        (lambda: Slider(0, 1, format="{:.2f}"), "not a format"),
        (lambda: Choice(["a", "a"]), "all differ"),
        (lambda: Choice(["adam", "sgd"], default="adm"), "`adam`"),
        (lambda: Point(x=1, y=2), "two sliders"),
    ],
)
def test_bad_controls_are_refused(make, message):
    with pytest.raises(AuthorError, match=message):
        make()


def test_a_grid_agrees_with_itself_and_keeps_choices_within_spans():
    point = Point(Slider(0, 2), Slider(0, 1, step=0.5))
    grid = Grid({"p": point, "z": Choice(["x", "y"]), "a": Slider(1, 4)})
    settings = [grid.setting(n) for n in range(grid.size)]
    assert [grid.position(setting) for setting in settings] == list(range(72))
    assert grid.columns(range(72))["p"].tolist() == [list(setting["p"]) for setting in settings]
    assert [n for span in grid.spans(7) for n in span] == list(range(72))
    assert all(len({settings[n]["z"] for n in span}) == 1 for span in grid.spans(7))
    assert grid.position(settings[0] | {"a": 1.5}) is None
