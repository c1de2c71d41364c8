"""`verify` accepts rounding and chaos, and nothing else."""

import numpy as np
import pytest
import simplex_lab

from explorable.errors import AuthorError
from explorable.live import agreement, iterate, record, verify

SAMPLES = [{"x": x} for x in (0.1, 0.2, 0.7)]


def chaos(factor=1.0, start=1.0, after=1.0, steps=200):
    """Two logistic maps, the second driven by the first. A factor next to 1 acts like rounding."""

    def function(inputs):
        first = iterate(lambda s: 3.9 * s * (1 - s) * factor, inputs["x"] * start, steps=steps)
        second = iterate(lambda s: (3.8 + first[-1] / 9) * s * (1 - s), inputs["x"], steps=steps)
        return {"y": (first + second) * after}

    return function


def test_simplex_agrees():
    grid = simplex_lab.settings()
    rows = np.random.default_rng(0).integers(70_200, size=25)
    samples = [{name: float(column[row]) for name, column in grid.items()} for row in rows]
    recording = record(simplex_lab.simplex, simplex_lab.DEFAULT)
    assert verify(recording, simplex_lab.simplex, samples).largest_error < 1e-12


def test_chaos_is_compared_step_by_step_and_counted():
    recording = record(chaos(), SAMPLES[0])
    assert verify(recording, chaos(), SAMPLES) == (0, 0)
    result = verify(recording, chaos(factor=1 + 1e-15), SAMPLES)
    assert result.sensitive == 3
    assert 0 < result.largest_error < 1e-14


@pytest.mark.parametrize("mistake", ["factor", "start", "after"])
def test_chaos_does_not_excuse_a_real_difference(mistake):
    wrong = chaos(**{"factor": 1 + 1e-15, mistake: 1 + 1e-6})
    with pytest.raises(AuthorError, match=r"at x=0\.1: `y` holds"):
        verify(record(chaos(), SAMPLES[0]), wrong, SAMPLES)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (lambda x: x if isinstance(x, float) else 2 * x, "holds 0.1, but the replay in NumPy"),
        (lambda x: x * np.nan if isinstance(x, float) else x, "holds nan"),
        (lambda x: [x] if isinstance(x, float) else x, "recorded shape"),
        (lambda x: f"{x!r}", "not the constant"),
        (lambda x: np.random.default_rng().random(), "not the constant"),
    ],
)
def test_what_slips_past_the_tracer_is_caught(entry, message):
    def function(inputs):
        return {"y": entry(inputs["x"])}

    with pytest.raises(AuthorError, match=message):
        verify(record(function, SAMPLES[0]), function, SAMPLES)


def test_a_fault_in_the_page_alone_is_caught(monkeypatch):
    def function(inputs):
        return {"y": np.sin(inputs["x"])}

    faulty = agreement._RUN_EACH.replace(
        "JSON.parse(json)", 'JSON.parse(json.replace("sin", "cos"))'
    )
    monkeypatch.setattr(agreement, "_RUN_EACH", faulty)
    with pytest.raises(AuthorError, match="but the page gives"):
        verify(record(function, SAMPLES[0]), function, SAMPLES)
