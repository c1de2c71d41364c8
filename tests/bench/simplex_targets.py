"""The simplex recording's size and speed, and its audited sweep against one batched by hand."""

import gzip
import json
import re
import subprocess
import time
from pathlib import Path

import numpy as np

from explorable import javascript
from projects import COMMAND

REPLAY = """(program) => {
  const run = evaluator.compile(program), one = (x) => Float64Array.of(x);
  const at = (n) => run({ eta: one(0.02 + n / 3000), target_tail: one(0.08), start_tail: one(0.3) });
  for (let n = 0; n < 100; n++) at(n);
  const started = Date.now();
  for (let n = 0; n < 1000; n++) at(n);
  return (Date.now() - started) / 1000;
}"""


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


def memory_of(pid):
    """Bytes held by a process and all its descendants, shared pages counted once. Linux only."""
    try:
        own = re.search(r"Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
        children = " ".join(
            path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")
        )
    except OSError:
        return 0
    return (1024 * int(own[1]) if own else 0) + sum(map(memory_of, children.split()))


def time_simplex(scratch):
    page = (scratch / "series/site/simplex/index.html").read_text()
    data = json.loads(re.search(r'id="_data">(.*?)</script>', page)[1])
    program = data["experiments"]["runs"]["variants"][0]["program"]
    size = len(gzip.compress(json.dumps(program).encode()))
    print(
        f"Simplex recording: {size:,} bytes gzipped; {javascript.call('evaluator.js', REPLAY, program):.2f} ms"
    )

    alone = scratch / "simplex/content"
    alone.mkdir(parents=True)
    for name in ("simplex", "geometry.py", "layers.py", "methods.py", "site.toml"):
        (alone / name).symlink_to(scratch / "series/content" / name)
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(
        [*COMMAND, "audit", alone.parent], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as audit:
        while audit.poll() is None:
            peak = max(peak, memory_of(audit.pid))
            time.sleep(0.1)
    assert audit.returncode == 0
    audited = time.perf_counter()
    with np.errstate(all="ignore"):
        by_hand()
    print(
        f"Simplex, all audits: {audited - started:.1f} s in {peak / 1e6:.0f} MB; "
        f"batched by hand, no audits: {time.perf_counter() - audited:.1f} s"
    )
