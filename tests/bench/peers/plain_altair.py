"""The lab in Altair alone: 250 settings computed ahead, and a filter that picks one."""

import itertools

import altair as alt
import numpy as np
import pandas as pd

SECTORS = list("1234567")
# Each slider's positions and default.
SLIDERS = {
    "eta": (np.arange(4, 41, 4) / 100, 0.12),
    "target": (np.arange(2, 27, 6), 8),
    "start": (np.arange(6, 55, 12), 30),
    "steps": (np.arange(1, 61), 24),
}


def spinner(tail, wide, thin):
    return np.append((1 - tail / 100) * np.array(wide), tail / 100 * np.array(thin))


def rows_at(eta, target, start):
    q = spinner(target, [0.5, 0.25, 0.15, 0.1], [0.5, 0.3, 0.2])
    projected = natural = logit = spinner(start, [0.1, 0.2, 0.3, 0.4], [0.2, 0.3, 0.5])
    for t in range(61):
        for method, p in (("projected", projected), ("natural", natural), ("logit", logit)):
            kl = max(q @ np.log(q / p.clip(1e-9)), 1e-9)
            yield eta, target, start, method, t, float(f"{kl:.4g}"), *p.round(4).tolist()
        pushed = projected + eta * q / projected.clip(1e-9)
        projected = (pushed - max((np.sort(pushed)[::-1].cumsum() - 1) / range(1, 8))).clip(0)
        natural = natural + eta * (q - natural)
        logit = logit * np.exp(eta * (q - logit))
        logit /= logit.sum()


def figure():
    alt.data_transformers.disable_max_rows()
    settings = itertools.product(*(SLIDERS[name][0].tolist() for name in list(SLIDERS)[:3]))
    rows = [row for setting in settings for row in rows_at(*setting)]
    table = pd.DataFrame(rows, columns=["e", "q", "s", "m", "t", "kl", *SECTORS])
    sliders = [
        alt.param(name, default, alt.binding_range(min=at[0], max=at[-1], step=at[1] - at[0]))
        for name, (at, default) in SLIDERS.items()
    ]
    panel = alt.Chart(width=300, height=220).encode(color="m:N")
    losses = panel.mark_line().encode(x="t:Q", y=alt.Y("kl:Q").scale(type="log"))
    bars = panel.mark_bar().encode(x="key:N", xOffset="m:N", y="value:Q")
    both = alt.hconcat(
        losses.transform_filter("datum.t <= steps"),
        bars.transform_filter("datum.t == steps").transform_fold(SECTORS),
        data=table,
    )
    chosen = "abs(datum.e - eta) < 1e-6 && datum.q == target && datum.s == start"
    return both.add_params(*sliders).transform_filter(chosen)


if __name__ == "__main__":
    figure().save("index.html", inline=True)
