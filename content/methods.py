"""One colour and dash for each method, taken from site.toml so that prose and charts agree."""

import tomllib
from pathlib import Path

import altair as alt
import numpy as np

from explorable.marks import color

STYLES = tomllib.loads(Path(__file__).with_name("site.toml").read_text("utf-8"))["colors"]
DASHES = {"dashed": [6, 4], "dotted": [2, 3]}
PAIR = {"plain": "plain", "natural": "natural"}


def dash(method):
    return DASHES.get(STYLES[method].split()[-1], [1, 0])


def stroke(method):
    """Mark properties for one method's line."""
    return {"color": color(method), "strokeDash": dash(method)}


def colored(methods):
    """Colour by a table's `method` column. `methods` maps each label in it to a method."""
    scale = alt.Scale(domain=list(methods), range=[color(method) for method in methods.values()])
    return {"color": alt.Color("method:N", scale=scale, legend=None)}


def stroked(methods):
    """Colour and dash by a table's `method` column."""
    scale = alt.Scale(domain=list(methods), range=[dash(method) for method in methods.values()])
    return colored(methods) | {"strokeDash": alt.StrokeDash("method:N", scale=scale, legend=None)}


def names(methods):
    """A `method` column for a table with one row of values for each."""
    return np.array(list(methods))[:, None]
