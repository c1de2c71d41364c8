"""What cannot be recorded fails at the author's line, with a remedy."""

import contextlib
import math
import traceback

import numpy as np
import pytest

from explorable import limits
from explorable.errors import AuthorError
from explorable.live import Random, iterate, record, replay, replay_in_page, tape

DATA = np.array([3.0, -1.0, 4.0])
NAMES = {"math": math, "iterate": iterate, "suppress": contextlib.suppress, "DATA": DATA}
NAMES |= {"Random": Random, "SHARED": Random(0)}


def trace(source):
    """Record statements as a lab would hold them, with sliders x and n and an array v."""
    lab = {"np": np, **NAMES}
    body = source.replace("\n", "\n    ")
    exec(compile(f"def f(x, n, v):\n    {body}\n", "lab.py", "exec"), lab)
    try:
        return record(
            lambda inputs: {"y": lab["f"](**inputs)}, {"x": 0.5, "n": 1, "v": DATA}, [lab]
        )
    finally:
        assert lab["np"] is np
        assert tape.current.get() is None


@pytest.mark.parametrize(
    ("source", "remedy"),
    [
        ("if x > 0: pass", "np.where"),
        ("max(x, 0)", "np.maximum"),
        ("float(x)", "Leave out `float`"),
        ("math.sin(x)", "np.sin"),
        ("int(x)", "astype"),
        ("range(n)", "longest case"),
        ("v[:n]", "longest case"),
        ("[1, 2][n]", "np.take"),
        ("iterate(abs, x, steps=n)", "longest case"),
        ("np.zeros(n)", "bake"),
        ("np.arange(n)", "np.linspace"),
        ("np.roll(v, n)", "Choice"),
        ("f'{x:.2f}'", "fmt"),
        ("str(n)", "fmt"),
        ("{1: 2}[n]", "Choice"),
        ("np.random.default_rng(0).random(3)[n]", "np.take"),
        ("DATA[v > 0]", "np.where"),
        ("v[v > 0]", "np.where"),
        ("v[v > 0] = v", "np.where"),
        ("np.where(v > 0)", "np.argmax"),
        ("v[x]", "astype"),
        ("np.sort_complex([x, 1])", "np.stack"),
        ("np.sum(v, where=v > 0)", "Leave the argument out"),
        ("np.cumsum(v, out=v)", "Leave the argument out"),
        ("np.add.at(np.zeros(2), [0], 1)", "mask"),
        ("np.linalg.qr(np.outer(v, v))", "operations.md"),
        ("v.tobytes()", "bake"),
        ("complex(x, 1)", "x + 1j * y"),
        ("1j * v < 1", "abs(z)"),
        ("np.max(1j * v)", "abs(z)"),
        ("np.linalg.eigh(1j * np.outer(v, v))", "z.real"),
        ("np.sum(1j * v, initial=1)", "Leave it out"),
        ("(1j * v).astype(float)", "z.real"),
        ("v[0] = 1j * x", "np.zeros(n, complex)"),
        ("v += 1j", "astype(complex)"),
        ("v[1j * x]", "z.real"),
        ("v * np.ones(3, np.complex64)", "astype(complex)"),
        ("np.linalg.eigvals(x * np.eye(13))", "smaller"),
        ("np.linalg.svd(x * np.ones((2000, 2)))", "full_matrices=False"),
        ("np.random.default_rng(n)", "Random(seed)"),
        ("np.random.default_rng(seed=[1, n])", "Random(seed)"),
        ("np.random.seed(n)", "Random(seed)"),
        ("r = Random(n); iterate(lambda s: s + r.random(), x, steps=2)", "Random(seed, t)"),
        ("r = Random(0); iterate(lambda s: s + r.random(), 0, steps=2)", "Random(seed, t)"),
        ("SHARED.random()", "in the function"),
        ("x * DATA.astype(np.float32)", "astype"),
        ("v.astype(np.int8)", "astype"),
        ("DATA.astype(np.float32) <= x", "astype"),
        ("np.where(v > x, DATA.astype(np.float32), 0)", "astype"),
        ("np.take(np.arange(3, dtype=np.uint8), n)", "astype"),
        ("x * np.ma.masked_less(DATA, 0)", "compressed"),
        ("n + 2**60", "floats"),
        ("a = DATA.copy(); a += x", "a = a + b"),
        ("a = DATA.copy(); a[0] = x", "np.array(data)"),
        ("a = DATA.copy(); a[:] = v", "np.array(data)"),
        ("a = np.arange(3); a += x", "floats"),
        ("~(x > 0)", "np.logical_not"),
        ("[1, 2] * n", "array"),
        ("round(x, 1)", "np.round"),
        ("with suppress(Exception): float(x)", "Leave out `float`"),
        ("np.outer(np.ones(2000) * x, np.ones(2000))", "coarser"),
        ("kept = []; iterate(lambda s: kept.append(s) or s, x, steps=2); kept[-1] + 1", "state"),
        ("a = np.zeros(1); iterate(lambda s: a.fill(s) or s, x, steps=2)", "state"),
        ("r = np.random.default_rng(0); iterate(lambda s: s + r.random(), x, steps=2)", "before"),
        ("t = iter(range(99)); iterate(lambda s: s + next(t), x, steps=2)", "counter"),
        ("iterate(lambda s: s[None], x, steps=2)", "shape"),
    ],
)
def test_refusal(source, remedy):
    with pytest.raises(AuthorError) as caught:
        trace(source)
    assert remedy in caught.value.remedy
    assert "drop `live=True`" in caught.value.remedy
    assert ("lab.py", 2) in [(f.filename, f.lineno) for f in traceback.extract_tb(caught.tb)]


def test_an_endless_recording_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "RECORDED_OPERATIONS", 500)
    with pytest.raises(AuthorError, match="`iterate`"):
        trace("while True: x = x + 1")


def test_a_stand_in_dies_with_its_trace():
    kept = []
    record(lambda inputs: kept.append(inputs["x"]) or {}, {"x": 1.0}, [])
    with pytest.raises(AuthorError, match="was kept"):
        record(lambda inputs: {"y": inputs["x"] + kept[0]}, {"x": 1.0}, [])


def test_the_authors_own_errors_pass_through():
    with pytest.raises(ValueError, match="broadcast"):
        trace("v + np.ones(2)")


@pytest.mark.parametrize(
    "source",
    [
        "return v[n]",
        "return DATA[n]",
        "return (1 / (60 - n + 0j)).real",
        "return Random(0).integers(60 - n)",
        "return Random(0).normal(0, 59 - n)",
        "return np.int64(2) ** n",
        "return np.int64(2) ** -n",
        "return (v / (60 - n)).astype(int)",
        "return 1 / (1 / (60 - n))",
        "return 7 // (60 - n)",
        "return 7 % (60 - n)",
        "return (60 - n) ** -1",
        "return (59 - n) ** 0.5",
    ],
)
def test_what_only_a_value_reveals_is_reported_by_the_replay_and_is_nan_in_the_page(source):
    recording, inputs = trace(source), {"n": np.array([0, 60]), "v": np.array([DATA, DATA])}
    assert replay(recording, inputs).failed.tolist() == [False, True]
    assert np.isnan(replay_in_page(recording, inputs)["y"]).reshape(2, -1).all(1).tolist() == [
        False,
        True,
    ]
