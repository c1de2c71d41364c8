"""Calling a chart function, and completing its result into a Vega-Lite spec."""

import math
from dataclasses import replace
from typing import Any

import altair as alt
import numpy as np

from explorable import limits
from explorable.errors import AuthorError
from explorable.formats import json_number
from explorable.lab import runner
from explorable.lab.baking import settled
from explorable.lab.controls import Choice, plain_value, used_as_value
from explorable.lab.definitions import Chart, Experiment
from explorable.lab.field_types import infer_types
from explorable.lab.fields import check_fields, dictionaries
from explorable.lab.loading import lab_controls
from explorable.lab.parameters import (
    CONTROL_PREFIX,
    ResultParameters,
    forbid_use_as_values,
    identifier,
)
from explorable.lab.reports import ChartReport
from explorable.lab.results import Leaves, Result, flat_columns, leaves_of, table_in

# An author who writes black means the colour of the text, which on a dark page is light.
_FOLLOW_THE_PAGE = {"black": "var(--ink)", "#000": "var(--ink)", "#000000": "var(--ink)"}
_VIEW_KEYS = ("data", "transform", "mark", "encoding", "layer", "resolve", "name")


def chart_report(chart: Chart) -> ChartReport:
    report = runner.current.remember("chart", [chart], lambda: _report(chart))
    return replace(report, line=chart.line)  # Its line can move while its code stays the same.


def _report(chart: Chart) -> ChartReport:
    forbid_use_as_values()
    tables: dict[str, str] = {}
    signals: dict[str, str] = {}
    defaults: Leaves = {}
    results: dict[str, Result] = {}
    arguments: dict[str, Any] = {}
    for name, source in chart.inputs.items():
        if isinstance(source, Experiment):
            results[source.name] = settled(source, source.grid.default)
            leaves = leaves_of(results[source.name])
            defaults |= {f"{source.name}/{key}": values for key, values in leaves.items()}
            arguments[name] = ResultParameters(source.name, leaves, tables, signals)
        else:
            arguments[name] = _control_parameter(name, signals)
    controls = lab_controls()
    with chart.blamed():
        drawn = chart.function(**arguments)
        if not isinstance(drawn, alt.TopLevelMixin):
            raise AuthorError(
                f"`{chart.name}` returned {type(drawn).__name__}.", "Return an Altair chart."
            )
        drag = next((name for name, c in controls.items() if c is chart.drag), None)
        if chart.drag and not drag:
            raise AuthorError("The dragged point has no name.", "Define it at module level.")
        drawn = drawn.copy()
        sources = {name: key.split("/") for name, key in tables.items()}
        infer_types(
            drawn, {name: results[owner][entry] for name, (owner, entry) in sources.items()}
        )
        spec = _serialized(drawn, drag and _control_parameter(drag, signals), chart)
        used = {
            d["data"].get("name") for d in dictionaries(spec) if isinstance(d.get("data"), dict)
        }
        tables = {name: key for name, key in tables.items() if name in used}
        columns = {name: table_in(defaults, key) for name, key in tables.items()}
        _refuse_many_rows(spec, columns)
        check_fields(spec, {name: list(table) for name, table in columns.items()})
        ratio = _span(spec, "y") / _span(spec, "x") if chart.aspect else None
    values = {
        signal: defaults[key] if "/" in key else plain_value(controls[key], controls[key].default)
        for signal, key in signals.items()
    }
    own = [p for p in spec.get("params", []) if p["name"] not in signals]
    spec["params"] = [parameter(name, value) for name, value in values.items()] + own
    feeding = {key.split("/")[0] for key in [*tables.values(), *signals.values()]}
    reached = feeding.union(
        *(source.controls for source in chart.upstream if source.name in feeding)
    )
    return ChartReport(
        name=chart.name,
        description=chart.summary,
        path=chart.path,
        line=chart.line,
        spec=spec,
        tables=tables,
        signals=signals,
        rows={name: _vega_data(table) for name, table in columns.items()},
        controls=[name for name in controls if name in reached],
        drag=drag,
        equal_aspect=ratio,
    )


def parameter(name: str, value: Any) -> dict[str, Any]:
    value = np.asarray(value).tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return {"name": name, "expr": f"toNumber('{json_number(value)}')"}
    return {"name": name, "value": value}


def _control_parameter(name: str, signals: dict[str, str]) -> alt.Parameter:
    signals[CONTROL_PREFIX + identifier(name)] = name
    return alt.param(name=CONTROL_PREFIX + identifier(name))


def _serialized(drawn: Any, dragged: Any, chart: Chart) -> dict[str, Any]:
    if (dragged or chart.aspect) and not isinstance(drawn, alt.Chart | alt.LayerChart):
        raise AuthorError(
            "`drag` and `aspect` need a chart with one pair of axes.",
            "Make each panel its own chart, and pass them all to one figure.",
        )
    # Altair's own row limit is lifted here, because ours is checked on every kind of data.
    with alt.data_transformers.enable("default", max_rows=20 * limits.ROWS_PER_CHART):
        spec: dict[str, Any] = drawn.to_dict()
    if f"<{Choice.__module__}." in repr(spec):  # Altair writes unknown objects into expressions.
        raise used_as_value()
    view = spec.get("config", {}).get("view", {})
    for size in ("continuousWidth", "continuousHeight"):
        view.pop(size, None)
    for part in dictionaries(spec):
        if isinstance(part.get("data"), dict) and "url" in part["data"]:
            raise AuthorError(
                "This chart loads its data from an address, so it would not work offline.",
                "Read the file in the lab, and pass the table.",
            )
        if isinstance(axis := part.get("axis"), dict) and isinstance(axis.get("values"), list):
            axis.setdefault("tickCount", len(axis["values"]))  # Or the theme's would thin them.
        for key, value in part.items():
            part[key] = json_number(value)
    for part in dictionaries({key: value for key, value in spec.items() if key != "datasets"}):
        for key in part.keys() & {"color", "fill", "stroke"}:
            owner, name = (part[key], "value") if isinstance(part[key], dict) else (part, key)
            if str(owner.get(name)) in _FOLLOW_THE_PAGE:
                owner[name] = _FOLLOW_THE_PAGE[owner[name]]
    return _with_handle(spec, dragged.name) if dragged else spec


def _with_handle(spec: dict[str, Any], signal: str) -> dict[str, Any]:
    place = {
        channel: {"datum": {"expr": f"{signal}[{axis}]"}, "type": "quantitative"}
        for axis, channel in enumerate("xy")
    }
    ring = {"size": 420, "fillOpacity": 0.12, "stroke": "var(--ink)", "strokeWidth": 1.5}
    handle = [
        {
            "data": {"values": [{}]},
            "mark": {
                "type": "circle",
                "style": "handle",
                "clip": False,
                "color": "var(--ink)",
                "opacity": 1,
                **style,
            },
            "encoding": place,
        }
        for style in (ring, {"size": 40})
    ]
    inner = {key: spec.pop(key) for key in _VIEW_KEYS if key in spec}
    return {**spec, "layer": [inner, *handle]}


def _span(spec: dict[str, Any], channel: str) -> float:
    """The length of an axis's domain, which is also made exact."""
    for view in dictionaries(spec):
        scale = view.get("encoding", {}).get(channel, {}).get("scale") or {}
        domain = scale.get("domain")
        if isinstance(domain, list) and all(isinstance(end, int | float) for end in domain):
            scale |= {"nice": False, "zero": False, "padding": 0}
            return float(abs(domain[-1] - domain[0]))
    raise AuthorError(
        f'aspect="equal" needs a fixed domain on the {channel} axis.',
        f"Write alt.{channel.upper()}(…).scale(domain=[low, high]).",
    )


def _refuse_many_rows(spec: dict[str, Any], tables: dict[str, Leaves]) -> None:
    rows = sum(np.broadcast(*table.values()).size for table in tables.values())
    rows += sum(len(values) for values in spec.get("datasets", {}).values())
    if rows > limits.ROWS_PER_CHART:
        raise AuthorError(
            f"This chart has {rows:,} rows; the limit is {limits.ROWS_PER_CHART:,}.",
            "Thin or bin the table in the lab.",
        )


def _vega_data(table: Leaves) -> dict[str, Any]:
    columns = flat_columns(table)
    lists = [map(json_number, values.tolist()) for values in columns.values()]
    return {
        "values": [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)],
        "format": {"parse": dict.fromkeys(unbounded(columns), "number")},
    }


def unbounded(columns: dict[str, np.ndarray]) -> list[str]:
    """The columns that hold an infinity or a NaN, which must be parsed back from text."""
    return [n for n, v in columns.items() if v.dtype.kind == "f" and not np.isfinite(v).all()]
