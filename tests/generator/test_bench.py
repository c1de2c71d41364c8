"""The benchmarks compare like with like, and say when a target is missed."""

import runpy

import numpy as np

from bench.report import Row
from projects import ROOT


def test_the_altair_page_computes_what_ours_does():
    ours = runpy.run_path(ROOT / "tests/bench/page/lab.py")["runs"](eta=0.04, target=20, start=18)
    rows = list(runpy.run_path(ROOT / "tests/bench/peers/plain_altair.py")["rows_at"](0.04, 20, 18))
    assert np.allclose([row[5] for row in rows], ours.losses.kl.ravel(), rtol=1e-3)
    assert np.allclose([row[6:] for row in rows], ours.p.reshape(-1, 7), atol=1e-4)


def test_verdicts():
    targets = {"slow": 0.5, "quick": 0.5, "absent": 1, "": 2}
    row = Row("A wait", "s", {"explorable": 3, "slow": 10, "quick": 4}, targets)
    assert list(row.verdicts()) == [
        "0.30× slow (≤ 0.5): met",
        "0.75× quick (≤ 0.5): **missed**",
        "≤ 1× absent: not measured",
        "≤ 2 s: **missed**",
    ]
