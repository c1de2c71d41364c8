"""A figure as one Vega-Lite spec that any viewer can run: results inline, controls bound."""

import json
import math
import re
from typing import Any

from explorable import limits
from explorable.formats import compact_json, json_number
from explorable.lab.chart_colors import fix_colors
from explorable.lab.columns import (
    Columns,
    as_drawn,
    row_count,
)
from explorable.lab.controls import Choice, Control, Point, Slider
from explorable.lab.definitions import Experiment
from explorable.lab.grid import Grid
from explorable.lab.parameters import CONTROL_PREFIX, identifier
from explorable.lab.reports import ChartReport
from explorable.lab.results import Leaves, leaves_of, table_in
from explorable.lab.runner import Runner
from explorable.lab.shipping import leaves_over
from explorable.lab.specs import dictionaries, expressions
from explorable.lab.standalone_tables import lookup_by_setting, packed, unpacking
from explorable.lab.trimming import trimmed
from explorable.style import chart_config

MOST_SETTINGS, PANEL_SIZE = 400, 300
# A table with more values than this, over all settings, is rounded.
MOST_EXACT = 5000
_SCALE_NAME = re.compile(r"(\b(?:scale|range|domain|bandwidth)\(')(?=[xy]')")
_TOP_LEVEL = ("$schema", "config", "params", "datasets", "autosize", "padding", "background")


def standalone(lab: Runner, charts: list[ChartReport], colors: dict[str, str]) -> str:
    keys = sorted(
        {k for c in charts for k in [*c.tables.values(), *c.signals.values()] if "/" in k}
    )
    controls = {n: c for n, c in lab.controls().items() if any(n in ch.controls for ch in charts)}
    weights: dict[Experiment, int] = {}
    for key in keys:
        experiment, entry = _split(lab, key)
        leaves = leaves_of(lab.result(experiment, experiment.grid.default))
        uses = [chart.uses[key] for chart in charts if key in chart.uses]
        [table] = trimmed([table_in(leaves, entry)], uses) if uses else [{}]
        size = len(compact_json(packed(0, table, exact=False))) + 20
        weights[experiment] = weights.get(experiment, 0) + size
    budget = limits.STANDALONE_BYTES / 2
    while True:
        thin = _thinned(controls, weights, budget)
        spec = _spec(lab, charts, keys, thin)
        fix_colors(spec, colors)
        text = compact_json(spec)
        # The default's size may understate the others'.
        if len(text) <= limits.STANDALONE_BYTES or budget < max(weights.values(), default=math.inf):
            return text
        budget *= 0.6


def _split(lab: Runner, key: str) -> tuple[Experiment, str]:
    name, entry = key.split("/")
    experiment = lab.definitions[name]
    assert isinstance(experiment, Experiment)
    return experiment, entry


def _thinned(
    controls: dict[str, Control], weights: dict[Experiment, int], budget: float
) -> dict[str, Control]:
    """Drop positions from the longest slider that feeds an experiment, until the results fit."""
    feeding = [name for name in controls if any(name in e.controls for e in weights)]
    sliders = [a for name in feeding for a in controls[name].axes if isinstance(a, Slider)]
    every = dict.fromkeys(map(id, sliders), 1)

    def thin(axis: Any) -> Any:
        return axis.thinned(every[id(axis)]) if id(axis) in every else axis

    while True:
        kept: dict[str, Control] = {
            name: Point(thin(c.x), thin(c.y), c.label) if isinstance(c, Point) else thin(c)
            for name, c in controls.items()
        }
        counts = {e: math.prod(kept[name].size for name in e.controls) for e in weights}
        size = sum(counts[experiment] * weight for experiment, weight in weights.items())
        longest = max(sliders, key=lambda axis: thin(axis).size, default=None)
        fits = size <= budget and max(counts.values(), default=0) <= MOST_SETTINGS
        if fits or longest is None or thin(longest).size == 1:
            return kept
        every[id(longest)] += max(1, every[id(longest)] // 8)


def _spec(
    lab: Runner, charts: list[ChartReport], keys: list[str], controls: dict[str, Control]
) -> Any:
    params = [p for name, control in controls.items() for p in _bound(name, control)]
    datasets: dict[str, Any] = {}
    selectors: dict[str, list[Any]] = {}
    by_setting: dict[str, tuple[str, list[Columns]]] = {}
    results: dict[Experiment, list[Leaves]] = {}
    for key in keys:
        experiment, entry = _split(lab, key)
        grid = Grid({name: controls[name] for name in experiment.controls})
        position = f"setting_{identifier(experiment.name)}"
        if experiment not in results:
            results[experiment] = leaves_over(lab, experiment, grid)
            params.append({"name": position, "expr": _position(grid)})
        uses = [chart.uses[key] for chart in charts if key in chart.uses]
        if not uses:
            options = ",".join(_literal(leaves[entry]) for leaves in results[experiment])
            signal = next(s for c in charts for s, fed in c.signals.items() if fed == key)
            params.append({"name": signal, "expr": f"[{options}][{position}]"})
            continue
        tables = trimmed([table_in(leaves, entry) for leaves in results[experiment]], uses)
        exact = sum(row_count(table) * len(table) for table in tables) <= MOST_EXACT
        datasets[identifier(key)] = [packed(at, table, exact) for at, table in enumerate(tables)]
        by_setting[identifier(key)] = position, tables
        selectors[identifier(key)] = unpacking(position, tables)
    panels = []
    config: dict[str, Any] = {}
    for n, chart in enumerate(charts):
        # A concatenation renames each panel's scales, and expressions that read them must follow.
        prefix = f"concat_{n}_" if len(charts) > 1 else ""
        panel = json.loads(compact_json(chart.spec))
        for holder, at in expressions(panel):
            holder[at] = _SCALE_NAME.sub(rf"\g<1>{prefix}", holder[at])
        top = {key: panel.pop(key) for key in _TOP_LEVEL if key in panel}
        datasets |= top.get("datasets", {})
        config |= top.get("config", {})
        own = [p for p in top["params"] if p["name"] not in chart.signals]
        # In a concatenation, a selection must sit in the view that it belongs to.
        for param in own:
            views = param.pop("views", None) if "select" in param else None
            homes = [
                d
                for d in dictionaries(panel)
                if "mark" in d and (not views or d.get("name") in views)
            ]
            if "select" in param:
                homes[0].setdefault("params", []).append(param)
            elif param not in params:
                params.append(param)
        for view in list(dictionaries(panel)):
            for at, step in reversed(list(enumerate(view.get("transform", [])))):
                if (name := step.get("from", {}).get("data", {}).get("name")) in by_setting:
                    view["transform"][at : at + 1] = lookup_by_setting(
                        step, *by_setting[name], datasets
                    )
            if isinstance(mark := view.get("mark"), dict) and mark["type"] not in ("text", "arc"):
                mark.setdefault("clip", True)  # Or a run that leaves the axes would stretch them.
            name = view["data"].get("name") if isinstance(view.get("data"), dict) else None
            if name in selectors:
                view["transform"] = selectors[name] + view.get("transform", [])
        if "mark" in panel or "layer" in panel:
            panel |= {"width": PANEL_SIZE, "height": _height(chart)}
        panels.append({**panel, "description": chart.description})
    scales = dict.fromkeys(
        ("color", "fill", "stroke", "strokeDash", "shape", "size"), "independent"
    )
    config = chart_config(config) | {"background": "var(--paper)", "aria": True}
    body: dict[str, Any] = {"concat": panels, "columns": 2, "resolve": {"scale": scales}}
    body = body if len(panels) > 1 else panels[0]
    return {
        "$schema": charts[0].spec["$schema"],
        "config": config,
        **body,
        "params": params + body.get("params", []),
        "datasets": datasets,
    }


def _height(chart: ChartReport) -> Any:
    if chart.equal_aspect:
        return round(PANEL_SIZE * chart.equal_aspect)
    return chart.spec.get("height", 220)


def _literal(value: Any) -> str:
    value = as_drawn(value).item()
    text = json.dumps(json_number(value))
    return f"toNumber({text})" if isinstance(value, float) and not math.isfinite(value) else text


def _bound(name: str, control: Control) -> list[dict[str, Any]]:
    signal, label = CONTROL_PREFIX + identifier(name), control.label or name
    if isinstance(control, Point):
        return [
            *_bound(f"{name}/x", control.x),
            *_bound(f"{name}/y", control.y),
            {"name": signal, "expr": f"[{signal}__x, {signal}__y]"},
        ]
    if isinstance(control, Choice):
        options = [control.plain(option) for option in control.labels]
        bind: dict[str, Any] = {
            "input": "select",
            "options": options,
            "labels": control.labels,
            "name": label,
        }
        return [{"name": signal, "value": control.plain(control.default), "bind": bind}]
    ends = {"min": control.value(0), "max": control.value(control.size - 1)}
    bind = {"input": "range", **ends, "step": control.step, "name": label}
    return [{"name": signal, "value": control.default, "bind": bind}]


def _position(grid: Grid) -> str:
    """An expression for the current setting's place in the grid, by index and not by float."""
    expression = "0"
    for name, control in grid.free.items():
        signal = CONTROL_PREFIX + identifier(name)
        for axis, suffix in zip(
            control.axes, ["__x", "__y"] if isinstance(control, Point) else [""], strict=True
        ):
            if isinstance(axis, Slider):
                index = f"round(({signal}{suffix} - ({axis.value(0)})) / {axis.step})"
            else:
                assert isinstance(axis, Choice)
                index = f"indexof({json.dumps([axis.plain(o) for o in axis.labels])}, {signal})"
            expression = f"({expression}) * {axis.size} + {index}"
    return expression
