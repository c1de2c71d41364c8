"""The simplex lab's audited sweep, against one batched by hand."""

import shutil
import time
from dataclasses import replace

import numpy as np

from building import run_weighed
from reader import ESSAYS
from real_essays import series
from report import print_table
from tools import EXPLORABLE


def by_hand():
    """Four optimizers and their KL at all 70,200 settings, with no audit."""
    grids = np.meshgrid(np.arange(2, 41), np.arange(1, 31), np.arange(1, 61))
    for chunk in np.array_split(np.stack(grids).reshape(3, -1, 1) / 100, 30, axis=1):
        eta, a, b = chunk
        q = np.hstack([(1 - a) * [0.62, 0.22, 0.1, 0.06], a * [0.5, 0.3, 0.2]])
        pgd = blend = np.hstack([(1 - b) / 4] * 4 + [b / 3] * 3)
        z = eg = np.log(pgd)
        for _ in range(60):
            v = pgd + eta * q / np.maximum(pgd, 1e-12)
            v -= v.max(axis=1, keepdims=True)
            shifts = (np.sort(v)[:, ::-1].cumsum(axis=1) - 1) / np.arange(1, 8)
            pgd = np.maximum(v - shifts.max(axis=1, keepdims=True), 0)
            blend = blend + eta * (q - blend)
            z = normalised(z - eta * (np.exp(z) - q))
            eg = normalised(eg + eta * q / np.maximum(np.exp(eg), 1e-12))
            (q * (np.log(q) - np.stack([np.log(pgd), np.log(blend), z, eg]))).sum(axis=-1)


def normalised(z):
    z = z - z.max(axis=1, keepdims=True)
    return z - np.log(np.exp(z).sum(axis=1, keepdims=True))


def replaying(bench):
    job = series(bench)
    for other in set(ESSAYS) - {"simplex"}:
        shutil.rmtree(job.folder / "content" / other)
    for front_page in ("index.md", "lab.py"):
        (job.folder / "content" / front_page).unlink()
    seconds, memory = run_weighed(replace(job, command=[EXPLORABLE, "audit"]))
    started = time.perf_counter()
    with np.errstate(all="ignore"):
        by_hand()
    unaudited = time.perf_counter() - started

    rows = [
        ["Every audit, from cold", f"{seconds:.1f} s in {memory / 1e6:.0f} MB"],
        ["The optimizers batched by hand in NumPy, with no audit", f"{unaudited:.1f} s"],
    ]
    print_table("The simplex lab", ["", ""], rows)
