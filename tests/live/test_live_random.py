"""`Random` gives the same numbers everywhere, and they pass for random."""

import itertools

import numpy as np
import pytest
from both_replays import assert_replays

from explorable import Random
from explorable.errors import AuthorError
from explorable.live import compiled, iterate

SEEDS = [0, 1, -1, 2**31, 2**32, -(2**32), 2**53 - 1, 1 - 2**53]
N = 2**18


def assert_even(cells, count):
    """Pearson's test, both ways: too even is no more random than too uneven."""
    expected = cells.size / count
    statistic = ((np.bincount(cells.ravel(), minlength=count) - expected) ** 2).sum() / expected
    assert abs(statistic - (count - 1)) < 4.5 * np.sqrt(2 * (count - 1))


def assert_unrelated(u, v):
    assert_even((u * 32).astype(int) * 32 + (v * 32).astype(int), 1024)


def test_uniform_numbers_are_exactly_the_same_in_both_replays():
    def function(seed, x):
        r = Random(seed, 3)
        return (
            r.random(), r.random(7), r.random((2, 3, 5)), r.uniform(x, [2, 3]), r.integers(6),
            r.integers(-3, [4, 9], (5, 2), endpoint=True), r.integers(2**52, size=3),
            r.integers(2 + seed % 5, size=4), r.integers(2, size=3, dtype=bool),
            Random(-5, 2**62).random(np.array([2, 2])) + x, Random(x > 0).random(),
        )  # fmt: skip

    assert_replays(function, [{"seed": seed, "x": 0.3} for seed in SEEDS], 0)


def test_normal_numbers_and_draws_in_a_step():
    def function(seed, x):
        def step(state):
            t, walk = state
            r = Random(seed, t)
            return t + 1, walk + r.normal(size=3) * r.uniform()

        r = Random(seed)
        return r.normal(), r.normal([1, 2], x), iterate(step, (0, np.zeros(3)), steps=5)[1]

    assert_replays(function, [{"seed": seed, "x": 0.3} for seed in SEEDS], 1e-13)


@pytest.mark.parametrize("follows", [True, False])
def test_no_noise_is_shipped(follows):
    def function(seed):
        return Random(seed if follows else 0).normal(size=(256, 256)) + seed

    program = compiled(assert_replays(function, [{"seed": 1}]))
    assert len(program.source) + 8 * sum(map(len, program.tables)) < 8000


def test_the_numbers_never_change():
    """Published essays quote them."""
    assert Random(1, 2).integers(10**6, size=3).tolist() == [441079, 45577, 748310]


@pytest.mark.parametrize("seed", SEEDS)
def test_one_stream(seed):
    u = Random(seed).random(N)
    bits = (u * 2**53).astype(int)
    assert u.min() >= 0 and u.max() < 1 and len(np.unique(u)) == N
    for shift in (0, 11, 21, 32, 43):
        assert_even((bits >> shift) % 1024, 1024)
    for lag in (1, 2, 256, 513, 2**16):
        assert_unrelated(u[lag:], u[:-lag])
    # A stream that never repeated its leading bits would give itself away.
    assert abs(N - len(np.unique(bits >> 26)) - N**2 / 2**28) < 70


def test_related_keys_and_successive_draws_are_unrelated():
    keys = [*((seed,) for seed in SEEDS), (0, 0), (0, 1), (1, 0), (1, 1), (1, 2), (2, 1), (2**63,)]
    r = Random(7)
    streams = [Random(*key).random(2**14) for key in keys] + [r.random(2**14) for _ in range(3)]
    assert len(np.unique(streams)) == np.size(streams)
    for u, v in itertools.combinations(streams, 2):
        assert_unrelated(u, v)


def test_first_numbers_of_neighbouring_keys():
    first = np.array([[Random(a, b).random() for a in range(50)] for b in range(50)])
    assert_even((first * 64).astype(int), 64)
    for other in (np.roll(first, 1, 0), np.roll(first, 1, 1)):
        assert_even((first * 8).astype(int) * 8 + (other * 8).astype(int), 64)


def test_distributions():
    r = Random(0)
    z = (r.normal(3, 2, N) - 3) / 2
    for power, moment, variance in [(1, 0, 1), (2, 1, 2), (3, 0, 15), (4, 3, 96)]:
        assert abs((z**power).mean() - moment) < 4 * np.sqrt(variance / N)
    assert abs((abs(z) > 3).sum() - 0.0027 * N) < 110
    assert_even(r.integers(-3, 3, N, endpoint=True) + 3, 7)
    assert_even(r.uniform(5, 25, N).astype(int) - 5, 20)


@pytest.mark.parametrize(
    "misuse",
    [
        Random, lambda: Random(0.5), lambda: Random([1, 2]), lambda: Random(2**64),
        lambda: Random(0).integers(0), lambda: Random(0).normal(0, -1),
    ],
)  # fmt: skip
def test_misuse(misuse):
    with pytest.raises(AuthorError):
        misuse()
