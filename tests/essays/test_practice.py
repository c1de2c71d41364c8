"""The practice essay's mathematics, against values from an independent implementation."""

import numpy as np
import pytest

import line_fit
import three_arms
from geometry import cosine, softmax

STARTS = [(2, 4.5), (1, 0), (4.5, 3), (-0.5, 3)]
OPTIMUM = (2.011983, 1.985473)


def test_optimum():
    assert line_fit.optimum() == pytest.approx(OPTIMUM, abs=5e-7)


@pytest.mark.parametrize("start", [*STARTS, (-100, 40)])
def test_a_natural_step_of_one_reaches_the_optimum(start):
    w = np.array(start, float)
    assert w - line_fit.natural_gradient(w) == pytest.approx(OPTIMUM, abs=5e-7)


@pytest.mark.parametrize(
    ("start", "expected"), list(zip(STARTS, [-0.1498, 0.3218, 0.8752, 0.9903], strict=True))
)
def test_cosine_between_empirical_and_natural_directions(start, expected):
    w = np.array(start, float)
    found = cosine(line_fit.empirical_gradient(w), line_fit.natural_gradient(w))
    assert found == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize("start", STARTS)
def test_moments_give_the_sums_over_the_data(start):
    random = np.random.RandomState(0)
    x = random.lognormal(0, 0.75, 1000)
    y = 2 + 2 * x + random.randn(1000)
    w, design = np.array(start, float), np.column_stack([np.ones(1000), x])
    r = design @ w - y
    each = r[:, None] * design
    assert line_fit.loss(w) == pytest.approx(np.mean(r**2) / 2 + w @ w / 200)
    assert line_fit.gradient(w) == pytest.approx(each.mean(axis=0) + w / 100)
    assert line_fit.empirical_fisher(w) == pytest.approx(each.T @ each / 1000 + 1e-8 * np.eye(2))
    assert line_fit.excess(w) == pytest.approx(line_fit.loss(w) - line_fit.loss(np.array(OPTIMUM)))


def test_damping_runs_from_natural_to_plain():
    w = np.array([2, 4.5])
    assert line_fit.damped_gradient(w, 0.0) == pytest.approx(line_fit.natural_gradient(w))
    assert 1e9 * line_fit.damped_gradient(w, 1e9) == pytest.approx(line_fit.gradient(w))


@pytest.mark.parametrize(
    ("step", "expected"),
    [(three_arms.plain_policy_step, 6307), (three_arms.natural_policy_step, 67)],
)
def test_steps_to_put_most_probability_on_the_best_arm(step, expected):
    z = [np.log([0.01, 0.89, 0.10])]
    for _ in range(expected + 10):
        z.append(step(z[-1], 0.5))
    assert three_arms.steps_to_goal(softmax(np.array(z))[:, 0]) == expected


def test_the_closed_form_takes_as_many_natural_steps():
    assert three_arms.steps_to_goal(three_arms.natural_policy(0.5, np.arange(100))[:, 0]) == 67


def test_each_arm_is_pulled_with_its_probability():
    chances = (np.arange(1000) + 0.5) / 1000
    pulled = three_arms.pull(three_arms.FIRST_POLICY, chances)
    assert pulled.mean(axis=0) == pytest.approx([0.01, 0.89, 0.10])
