"""The lab that every tool builds: three optimizers, four sliders, two charts."""

import altair as alt
import numpy as np

from explorable import Slider, chart, experiment, iterate

eta = Slider(0.02, 0.4, step=0.01, default=0.12)
target = Slider(1, 30, default=8)
start = Slider(1, 60, default=30)
steps = Slider(1, 60, default=24)

METHOD = np.array(["projected", "natural", "logit"])


def spinner(tail, wide, thin):
    return np.concatenate([(1 - tail / 100) * np.array(wide), tail / 100 * np.array(thin)])


@experiment(live=True)
def runs(eta, target, start):
    q = spinner(target, [0.5, 0.25, 0.15, 0.1], [0.5, 0.3, 0.2])

    def step(p):
        pushed = p[0] + eta * q / np.maximum(p[0], 1e-9)
        shift = np.max((np.cumsum(np.sort(pushed)[::-1]) - 1) / np.arange(1, 8))
        tilted = p[2] * np.exp(eta * (q - p[2]))
        blend = p[1] + eta * (q - p[1])
        return np.stack([np.maximum(pushed - shift, 0), blend, tilted / tilted.sum()])

    first = spinner(start, [0.1, 0.2, 0.3, 0.4], [0.2, 0.3, 0.5])
    p = iterate(step, np.stack([first] * 3), steps=60)
    kl = np.maximum((q * np.log(q / np.maximum(p, 1e-9))).sum(axis=-1), 1e-9)
    return {"p": p, "losses": {"step": np.arange(61)[:, None], "kl": kl, "method": METHOD}}


@experiment(live=True)
def now(runs, steps):
    return {"table": {"sector": np.arange(1, 8), "p": runs.p[steps], "method": METHOD[:, None]}}


@chart
def losses(runs, steps):
    """KL at each step."""
    lines = alt.Chart(runs.losses).mark_line().transform_filter(alt.datum.step <= steps)
    return lines.encode(x="step:Q", y=alt.Y("kl:Q").scale(type="log"), color="method:N")


@chart
def bars(now):
    """Probabilities at the chosen step."""
    columns = alt.Chart(now.table).mark_bar()
    return columns.encode(x="sector:N", xOffset="method:N", y="p:Q", color="method:N")
