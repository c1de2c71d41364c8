import numpy as np
import pytest

from bowl import cartesian, corrected_step, g, natural_step, plain_step, straight_step

START = np.array([2.0, 1.0])


@pytest.mark.parametrize(
    ("step", "landing", "loss", "steps"),
    [
        (plain_step, (0.540302, -0.682942), 0.453681, 6),
        (natural_step, (0.540302, 0.579265), 0.387606, 6),
        (straight_step, (1, 0), 0, 1),
    ],
)
def test_the_reference_table(step, landing, loss, steps):
    run = [START]
    while g(run[-1]) >= 1e-10:
        run.append(step(run[-1], 0.5))
    assert [g(START), *run[1], g(run[1])] == pytest.approx([2.83879, *landing, loss], abs=1e-6)
    assert len(run) - 1 == steps


@pytest.mark.parametrize(("step", "ratio"), [(natural_step, 4), (corrected_step, 8)])
def test_halving_a_small_step_divides_the_gap(step, ratio):
    first, second = (
        np.linalg.norm(cartesian(step(START, eta)) - cartesian(straight_step(START, eta)))
        for eta in (2e-3, 1e-3)
    )
    assert first / second == pytest.approx(ratio, rel=0.01)
