"""The size of page that the other tools are measured on: three optimizers and four sliders."""

import altair as alt
import numpy as np

from explorable import Slider, chart, experiment, iterate

eta = Slider(0.02, 0.4, step=0.01, default=0.12)
target = Slider(0.01, 0.3, step=0.01, default=0.08)
start = Slider(0.01, 0.6, step=0.01, default=0.3)
steps = Slider(1, 60, default=24)

METHOD = np.array(["projected", "natural", "logit"])


@experiment(live=True)
def runs(eta, target, start):
    q = np.append((1 - target) * np.array([0.62, 0.22, 0.1, 0.06]), [target / 3] * 3)

    def step(p):
        pushed = p[0] + eta * q / np.maximum(p[0], 1e-9)
        shift = np.max((np.cumsum(np.sort(pushed)[::-1]) - 1) / np.arange(1, 8))
        tilted = p[2] * np.exp(eta * (q - p[2]))
        blend = p[1] + eta * (q - p[1])
        return np.stack([np.maximum(pushed - shift, 0), blend, tilted / tilted.sum()])

    p = iterate(step, np.array([[(1 - start) / 4] * 4 + [start / 3] * 3] * 3), steps=60)
    kl = np.maximum((q * np.log(q / np.maximum(p, 1e-9))).sum(axis=-1), 1e-9)
    return {"p": p, "losses": {"step": np.arange(61)[:, None], "kl": kl, "method": METHOD}}


@experiment(live=True)
def now(runs, steps):
    return {"table": {"token": np.arange(1, 8), "p": runs.p[steps], "method": METHOD[:, None]}}


@chart
def losses(runs, steps):
    """KL at each step."""
    lines = alt.Chart(runs.losses).mark_line().transform_filter(alt.datum.step <= steps)
    return lines.encode(x="step:Q", y=alt.Y("kl:Q").scale(type="log"), color="method:N")


@chart
def bars(now):
    """Probabilities at the chosen step."""
    columns = alt.Chart(now.table).mark_bar()
    return columns.encode(x="token:N", xOffset="method:N", y="p:Q", color="method:N")
