import altair as alt
import numpy as np

from explorable import Slider, audit, chart, experiment, iterate

rate = Slider(0.1, 1, step=0.05, default=0.3, label="Growth rate")


@experiment(live=True)
def growth(rate):
    x = iterate(lambda x: x + rate * x * (1 - x), 0.01, steps=40)
    return {"x": x, "table": {"year": np.arange(41), "share": x}}


@chart
def population(growth):
    """The population rises along an S-shaped curve towards its ceiling."""
    return (
        alt.Chart(growth.table)
        .mark_line(point=True)
        .encode(x="year:Q", y=alt.Y("share:Q").scale(domain=[0, 1]).axis(format="%"))
    )


@audit
def below_ceiling(growth):
    """The population never passes its ceiling."""
    return growth.x <= 1 + 1e-12
