"""`eigh`, `svd` and `eigvals`: both replays give what the author's call gives, and that is right."""

import numpy as np
import pytest
from both_replays import assert_replays

from explorable.live import conventions, replay_in_page
from explorable.live.browser import TRIALS


def rotation(rng, n):
    return np.linalg.qr(rng.normal(size=(n, n)))[0]


def symmetric_matrices(n):
    rng, ring = np.random.default_rng(n), np.roll(np.eye(n), 1, 0)
    yield from (np.zeros((n, n)), np.eye(n), np.ones((n, n)), ring + ring.T, np.eye(n)[::-1])
    yield np.diag(np.arange(n) // 2 * -1.0)
    yield 2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1)
    for _ in range(3):
        a, whole, q = rng.normal(size=(n, n)), rng.integers(-1, 2, (n, n)), rotation(rng, n)
        yield from (a + a.T, 1.0 * (whole + whole.T), q * rng.integers(-1, 2, n) @ q.T)


def matrices(m, n):
    rng, k = np.random.default_rng(m * n), min(m, n)
    yield from (np.zeros((m, n)), np.eye(m, n), -np.eye(m, n)[::-1], np.ones((m, n)))
    for _ in range(4):
        yield from (rng.normal(size=(m, n)), 1.0 * rng.integers(-1, 2, (m, n)))
        yield rotation(rng, m)[:, :k] * rng.integers(0, 3, k) @ rotation(rng, n)[:k]


def close(a, b):
    np.testing.assert_allclose(a, b, atol=1e-10)


@pytest.mark.parametrize("n", [1, 2, 3, 4, 7, 24])
def test_eigh(n):
    assert_replays(lambda a: np.linalg.eigh(a), [{"a": a} for a in symmetric_matrices(n)], 1e-9)
    for a in symmetric_matrices(n):
        with conventions():
            values, vectors = np.linalg.eigh(a)
        close(vectors * values @ vectors.T, a)
        close(vectors.T @ vectors, np.eye(n))
        assert all(v[abs(v) > 0.00105 * abs(v).max()][0] > 0 for v in vectors.T)


@pytest.mark.parametrize("full", [True, False])
@pytest.mark.parametrize(("m", "n"), [(1, 1), (1, 3), (2, 2), (3, 3), (5, 3), (4, 7), (30, 12)])
def test_svd(m, n, full):
    assert_replays(lambda a: np.linalg.svd(a, full), [{"a": a} for a in matrices(m, n)], 1e-9)
    for a in matrices(m, n):
        with conventions():
            u, s, vh = np.linalg.svd(a, full)
        assert [x.shape for x in (u, s, vh)] == [x.shape for x in np.linalg.svd(a, full)]
        close(u[:, : len(s)] * s @ vh[: len(s)], a)
        close(u.T @ u, np.eye(u.shape[1]))
        close(vh @ vh.T, np.eye(len(vh)))


@pytest.mark.parametrize("n", [1, 2, 3, 4, 6, 12])
def test_eigvals(n):
    rng = np.random.default_rng(n)
    a, units = rng.normal(size=(n, n)), 10.0 ** rng.integers(-5, 5, n)
    cases = [*symmetric_matrices(n), *rng.normal(size=(12, n, n)), np.triu(a), a - a.T]
    cases += [
        np.roll(np.eye(n), 1, 0),
        np.eye(n, k=1),
        a * units / units[:, None],
        rotation(rng, n),
    ]
    assert_replays(lambda a: np.linalg.eigvals(a), [{"a": a} for a in cases], 1e-9)
    for a in cases:
        with conventions():
            values = np.linalg.eigvals(a)
        close(abs(values[:, None] - np.linalg.eigvals(a)).min(0), 0)
        assert (np.diff(values.real) > -1e-9).all()


def test_singular_values_that_span_many_decades():
    rng = np.random.default_rng(0)
    a = rotation(rng, 24) * np.logspace(0, -15, 24) @ rotation(rng, 24)
    assert_replays(lambda a: np.linalg.svdvals(a), [{"a": a}], 1e-14)


def test_an_oscillator_through_critical_damping():
    samples = [{"c": c / 4} for c in range(-12, 13)]
    assert_replays(lambda c: np.linalg.eigvals([[0, 1], [-1, -c]]), samples, 1e-7)


@pytest.mark.parametrize("name", ["eigh", "svd", "eigvals"])
def test_what_rounding_decides_shows_in_the_trials(name):
    """Vectors of values that nearly repeat, and triple roots. The page marks or replaces these."""
    rng = np.random.default_rng(0)
    q = rotation(rng, 3)
    cases = [q * [1, 1 + gap, 3] @ q.T for gap in np.logspace(-15, -8, 40)]
    cases += [q @ (k * np.eye(3) + np.eye(3, k=1)) @ q.T for k in range(5)]

    def function(a):
        result = getattr(np.linalg, name)(a)
        return result.real if name == "eigvals" else result[-1]

    recording = assert_replays(function, [{"a": np.eye(3)}])
    plain, *trials = (
        replay_in_page(recording, {"a": np.array(cases)}, mode)["0"] for mode in ("plain", *TRIALS)
    )
    with conventions():
        for row, a in enumerate(cases):
            moved = max(abs(trial[row] - plain[row]).max() for trial in trials)
            assert abs(plain[row] - function(a)).max() <= max(1e-9, moved)


def test_stacks_names_options_and_constants():
    def function(t):
        fixed = np.linalg.eigh(np.array([[2.0, 1], [1, 2]])).eigenvectors
        return (
            *np.linalg.eigh(t[..., :3], UPLO="U"), *np.linalg.svd(t), np.linalg.eigvals(t[..., 1:]),
            np.linalg.svd(t, compute_uv=False), np.linalg.svd(t[0] > 0, full_matrices=False).Vh,
            fixed[t.argmax() % 2],
        )  # fmt: skip

    rng = np.random.default_rng(0)
    assert_replays(function, [{"t": rng.normal(size=(2, 3, 4))} for _ in range(5)], 1e-9)


def test_numpy_is_as_it_was_outside_the_conventions():
    a = np.diag([3.0, 1, 2])
    with conventions():
        assert np.linalg.eigvals(a).tolist() == [1, 2, 3]
        assert np.polynomial.Polynomial([2, -3, 1]).roots().dtype == float
        with conventions(False):
            np.testing.assert_array_equal(np.linalg.eigvals(a), np.diag(a), strict=True)
