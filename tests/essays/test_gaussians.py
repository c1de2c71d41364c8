"""Reference values for the essay on normal distributions."""

import numpy as np
import pytest

import normals
from geometry import apply, differences
from normals import LOG, MOMENTS, SIGMA, SQUARE, TARGET

STARTS = np.array([[-1.5, 1.0], [-2.0, 0.5], [0.7, 1.9]])


@pytest.mark.parametrize(("sigma", "expected"), [(0.25, 8), (2, 0.125)])
def test_means_one_apart(sigma, expected):
    assert normals.kl(np.array([0, sigma]), np.array([1, sigma])) == pytest.approx(expected)


@pytest.mark.parametrize("w", STARTS)
def test_fisher_information_is_the_second_order_term_of_kl(w):
    hessian = differences(lambda a: differences(lambda b: normals.kl(w, b), a, 1e-4), w, 1e-4)
    expected = np.diag([1, 2]) / w[1] ** 2
    np.testing.assert_allclose(hessian, expected, atol=1e-5)
    np.testing.assert_allclose(normals.fisher(w), expected)


@pytest.mark.parametrize("level", [1e-3, 0.18, 10])
def test_equal_kl_contour(level):
    contour = normals.equal_kl(STARTS[1], level)
    np.testing.assert_allclose(normals.kl(STARTS[1], contour), level, rtol=1e-8)


def test_three_plain_directions_and_one_natural():
    w, systems = np.array([-1.0, 2.0]), (SIGMA, LOG, SQUARE)
    plain = [apply(s.jacobian(w), s.gradient(w)) for s in systems]
    natural = [apply(s.jacobian(w), s.natural_gradient(w)) for s in systems]
    np.testing.assert_allclose(plain, [[-0.25, 0.25], [-0.25, 1], [-0.25, 1 / 64]])
    np.testing.assert_allclose(natural, [[-1, 0.5]] * 3)


@pytest.mark.parametrize("system", [SIGMA, LOG, SQUARE])
def test_small_natural_steps_follow_the_flow(system):
    w = STARTS
    for _ in range(1000):
        w = system.natural_step(w, 1e-3)
    np.testing.assert_allclose(w, normals.natural_flow(STARTS, np.exp(-1)), atol=5e-3)


@pytest.mark.parametrize(
    ("first", "second", "ratio"),
    [
        (SIGMA.natural_step, LOG.natural_step, 4),
        (normals.corrected_step, normals.corrected_log_step, 8),
        (normals.corrected_step, normals.geodesic_step, 8),
    ],
)
def test_halving_a_step_narrows_the_gap(first, second, ratio):
    sizes = np.array([[2e-3], [1e-3]])
    gap = np.linalg.norm(first(STARTS[0], sizes) - second(STARTS[0], sizes), axis=-1)
    assert gap[0] / gap[1] == pytest.approx(ratio, rel=0.01)


def test_a_natural_step_of_one_is_exact_in_the_moments():
    np.testing.assert_allclose(MOMENTS.natural_step(STARTS, 1), [TARGET] * 3, atol=1e-12)
