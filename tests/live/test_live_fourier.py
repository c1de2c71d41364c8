"""`np.fft`, against NumPy, through both replays."""

import itertools

import numpy as np
import pytest
from both_replays import assert_replays

from explorable.live import record


def samples(*shape):
    rng = np.random.default_rng(0)
    return [{"a": rng.normal(size=shape), "b": rng.normal(size=shape)} for _ in range(2)]


@pytest.mark.parametrize("n", [*range(1, 20), 34, 60, 127, 131, 256, 262, 289, 1000, 1009, 4096])
def test_any_length(n):
    def function(a, b):
        z, fft = a + 1j * b, np.fft
        return fft.fft(z), fft.ifft(z), fft.fft(a), fft.ifft(a), fft.rfft(a), fft.irfft(z, n)

    assert_replays(function, samples(n))


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft"])
@pytest.mark.parametrize("norm", [None, "backward", "ortho", "forward"])
def test_options(name, norm):
    def function(a, b):
        z = a if name == "rfft" else a + 1j * b
        one, two = getattr(np.fft, name), getattr(np.fft, f"{name}2")
        return [
            *(one(z, n, axis, norm) for n, axis in itertools.product([None, 3, 8], [0, -1])),
            two(z, norm=norm),
            two(z, s=(4, 7), axes=(2, 0), norm=norm),
            two(z, (6, 2), norm=norm),
            two(z, (-1, -1), (0, 1), norm),
        ]

    assert_replays(function, samples(3, 4, 5))


def test_lists_integers_and_constants():
    def function(a, b):
        frequencies = np.fft.rfftfreq(4, 0.1) * a[0]
        return np.fft.fft([a[0], 1, 2j]), np.fft.fft(a > b), frequencies, np.fft.fft(np.ones(4)) * a

    assert_replays(function, samples(4))


@pytest.mark.parametrize("n", [16384, 10007])
def test_it_is_fast_small_and_rough(n):
    def function(inputs):
        return {"y": np.fft.fft(inputs["a"]).real}

    recording = record(function, {"a": np.ones(n)}, [globals()]).for_page
    assert recording.rough
    assert len(recording.nodes) < 400
    assert recording.work()[1] < 200 * n * np.log2(n)
