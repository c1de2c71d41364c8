"""`DATA[t]` for an array at the top of a module."""

import numpy as np
from both_replays import assert_replays

from explorable.live import iterate, record

TABLE = np.arange(100.0, 124).reshape(4, 3, 2)
ORDER = SAME_ORDER = np.array([2, 0, 3, 1])
SAMPLES = [{"n": n, "x": n / 3} for n in range(-2, 2)]


def helper(t):
    return TABLE[ORDER[t], 1, 0]


def test_indexing():
    def function(n, x):
        return (
            TABLE[n], TABLE[n, 1], TABLE[1:, n, -1], TABLE[..., n], TABLE[0, :, n], TABLE.T[n],
            TABLE[None, n, ..., 0], TABLE[[0, 1], ::-1, n], TABLE[n + np.arange(2), 0], helper(n),
            TABLE[ORDER > 1, n, 1], (2 * TABLE[:, 0] - 1)[n], TABLE[np.arange(2)][n], TABLE[n][n],
            iterate(lambda s: (s[0] + 1, s[1] * x + helper(s[0])), (0, 0.0), steps=4)[1],
        )  # fmt: skip

    assert_replays(function, SAMPLES)


def test_it_is_a_real_array_in_every_other_way():
    def function(n, x):
        assert isinstance(TABLE, np.ndarray) and ORDER is SAME_ORDER
        assert type(TABLE.sum()) is type(TABLE[0, 0, 0]) is type(np.mean(TABLE)) is np.float64
        assert type(ORDER @ ORDER) is type(ORDER.argmax()) is np.int64
        assert {ORDER.max(): 1}[3]
        out, other = np.zeros_like(TABLE), TABLE + np.zeros(2)
        out[0], other[1] = x, n
        return out, other, TABLE * x

    before = TABLE
    assert_replays(function, SAMPLES)
    assert TABLE is before


def test_only_what_the_index_can_reach_is_recorded():
    recording = record(lambda inputs: {"y": TABLE[inputs["n"], 1, 0]}, {"n": 0}, [globals()])
    held = np.frombuffer(b"".join(n.detail for n in recording.nodes if n.op == "constant"))
    assert held[held >= 100].tolist() == TABLE[:, 1, 0].tolist()
