"""Making a chart show the same dates in every time zone.

Vega works in the reader's zone unless each scale, unit, format and function is told otherwise. So
a date is read as the time that its text shows, whatever offset follows, and all else is set to UTC.
"""

import json
import re
from typing import Any

from explorable.charts import expressions, walk
from explorable.charts.date_expressions import PARTS, in_utc, utc_text
from explorable.charts.expressions import DATUM, QUOTED
from explorable.charts.walk import GUIDES, Spec, View, listed, path_of

_CONTINUOUS = {"x", "y", "xOffset", "yOffset", "theta", "radius", "angle", "size", "strokeWidth"}
_CONTINUOUS |= {"color", "fill", "stroke", "opacity", "fillOpacity", "strokeOpacity"}
_GUIDE_OF = {
    **dict.fromkeys(_CONTINUOUS | {"shape", "strokeDash"}, "legend"),
    **dict.fromkeys(("x", "y"), "axis"),
    **dict.fromkeys(("row", "column", "facet"), "header"),
}
_TEXT_CHANNELS = ("text", "tooltip", "href", "url", "description")
_COMPARISON = r"\s*(?:[<>]=?|[=!]==?)\s*"


def use_utc(spec: Spec, columns: set[str]) -> None:
    views = list(walk.views(spec))
    dated = [(view, _date_fields(view)) for view in views]
    for view, fields in dated:
        for part in [*view.transforms, view.node.get("encoding")]:
            _compare_as_dates(part, {path_of(field) for field in fields})
        for field in fields:
            _parse_field(view, field)
    for holder, key in list(walk.predicates(spec)):
        if _tests_dates(holder[key]):
            holder[key] = _compiled(holder[key])
    for view in views:
        for channel, definition in list(walk.channels(view)):
            if _is_dated(_completed(view, channel, definition)):
                _convert_channel(view, channel, definition, spec)
    _convert_units(spec, columns)
    for holder, key in walk.expressions(spec):
        holder[key] = in_utc(holder[key])


def _completed(view: View, channel: str, definition: Spec) -> Spec:
    """A definition, with what it takes from a layer around it or, as x2, from x."""
    if channel in ("x2", "y2") and "value" not in definition:
        return {"type": view.encoding.get(channel[0], {}).get("type")} | definition
    is_whole = definition is view.node.get("encoding", {}).get(channel)
    return view.encoding[channel] if is_whole else definition


def _is_dated(definition: Spec) -> bool:
    if definition.get("aggregate") in ("count", "distinct", "valid", "missing"):
        return False
    guides = [definition, *(definition.get(guide) or {} for guide in GUIDES)]
    formatted = any(guide.get("formatType") == "time" for guide in guides)
    return definition.get("type") == "temporal" or "timeUnit" in definition or formatted


def _is_date_time(value: Any) -> bool:
    return isinstance(value, dict) and bool(value) and value.keys() <= {*PARTS, "utc"}


def _tests_dates(predicate: Spec) -> bool:
    return "timeUnit" in predicate or any(map(_is_date_time, walk.dictionaries(predicate)))


def _date_fields(view: View) -> list[str]:
    """The fields that Vega-Lite would parse as dates, in the reader's zone."""
    defined = [_completed(view, *pair) for pair in walk.channels(view)]
    if "mark" in view.node:
        defined += [d for each in view.encoding.values() for d in listed(each)]
    parts = [d for d in defined if _is_dated(d)]
    transforms = view.node.get("transform", [])
    parts += [transform for transform in transforms if "timeUnit" in transform]
    parts += [h[key] for h, key in walk.predicates(transforms) if _tests_dates(h[key])]
    fields = [field for part in parts for field in view.resolved(part.get("field"))]
    parse = (view.chain[0].get("data") or {}).get("format", {}).get("parse") or {}
    for field, kind in parse.items():
        if kind == "date":
            fields.append(field)
        elif str(kind).startswith("date:"):
            parse[field] = f"utc:{kind.removeprefix('date:')}"
    return list(dict.fromkeys(fields))


def _parse_field(view: View, field: str) -> None:
    """Before any transform reads the field, so that filters see a date, as in Vega-Lite."""
    path = path_of(field)
    step = {"calculate": f"toDate({expressions.datum(path)})", "as": ".".join(path)}
    chain = view.chain + [inner for inner in [view.node.get("spec", {})] if "transform" in inner]
    home, start = next((v for v in chain if _reads(v.get("transform"), path)), view.node), 0
    for node in chain:
        for index, transform in enumerate(node.get("transform", [])):
            folded = "fold" in transform and "as" not in transform and field in ("key", "value")
            if folded or {path[0], step["as"]} & set(walk.outputs(transform)):
                if transform == step:
                    return
                home, start = node, index + 1
    home.setdefault("transform", []).insert(start, step)
    data = view.chain[0].get("data") or {}
    parse = data.get("format", {}).get("parse") or {}
    # Vega-Lite would parse it first, if told to or if it took the escaped name for another field.
    if data and (parse.get(field) == "date" or step["as"] != field):
        data["format"] = data.get("format", {}) | {"parse": parse | {field: None}}


def _reads(part: Any, path: walk.FieldPath) -> bool:
    named = [path_of(holder[key]) for holder, key in walk.fields(part)]
    texts = [holder[key] for holder, key in walk.expressions(part)]
    return path in named or any(path in expressions.paths_read(text) for text in texts)


def _compare_as_dates(part: Any, dates: set[walk.FieldPath]) -> None:
    """What a date is compared with, such as "2020-03" or a control, is a date too."""

    def compared(match: re.Match[str]) -> str:
        field, other = match["left"] or match["right"], match["after"] or match["before"]
        if expressions.datum_path(field) not in dates:
            return match[0]
        start, end = match.span("after" if match["after"] else "before")
        head, tail = match.string[match.start() : start], match.string[end : match.end()]
        return f"{head}toDate({other}){tail}"

    other = rf"(?:{QUOTED}|\b(?:control|entry)_\w+\b(?!\s*[.\[]))"
    pattern = (
        rf"(?P<left>{DATUM}){_COMPARISON}(?P<after>{other})(?!\s*[-+*/])"
        rf"|(?P<before>{other}){_COMPARISON}(?P<right>{DATUM})"
    )
    for holder, key in walk.expressions(part, GUIDES) if dates else ():
        holder[key] = expressions.replace(pattern, compared, holder[key])
    for holder, key in list(walk.predicates(part)):
        test = holder[key]
        if path_of(str(test["field"])) in dates and not test.keys() & {"timeUnit", "valid"}:
            for bound in test.keys() - {"field"}:
                for values, at in walk.slots(test, bound):
                    if isinstance(values[at], str):
                        values[at] = {"expr": json.dumps(values[at])}
                    if bound != "range" or values is not test:
                        values[at] = _as_date(values[at])
            holder[key] = _compiled(test)


def _as_date(value: Any) -> Any:
    is_expression = isinstance(value, dict) and "expr" in value
    return {"expr": f"toDate({value['expr']})"} if is_expression else value


def _compiled(predicate: Spec) -> str:
    """A predicate as an expression, since Vega-Lite's predicates know only local time."""
    import vl_convert

    spec = {"data": {"name": "rows"}, "transform": [{"filter": predicate}], "mark": "point"}
    steps = walk.dictionaries(vl_convert.vegalite_to_vega(spec)["data"])
    return str(next(step["expr"] for step in steps if step.get("type") == "filter"))


def _convert_channel(view: View, channel: str, definition: Spec, spec: Spec) -> None:
    whole = _completed(view, channel, definition)
    unit = whole.get("timeUnit")
    scale = whole.get("scale", {})
    continuous = whole.get("type") == "temporal" and channel in _CONTINUOUS and scale is not None
    if continuous:
        definition["scale"] = scale | {"type": "utc"}
    name = _GUIDE_OF.get(channel, "")
    guide = whole.get(name, {}) if name else definition if channel in _TEXT_CHANNELS else None
    config = spec.setdefault("config", {})
    config["customFormatTypes"] = True
    config.setdefault("tooltipFormat", {}).setdefault("timeFormatType", "utcFormat")
    if guide is not None and guide.get("formatType", "time") == "time":
        guide.pop("formatType", None)
        if not (continuous or unit):
            guide["formatType"] = "utcFormat"
            guide.setdefault("format", config.get("timeFormat", "%b %d, %Y"))
            definition.update({name: guide} if name else {})
    if isinstance(order := definition.get("sort"), list) and isinstance(whole.get("field"), str):
        _sort_by_rank(view, channel, definition, order)
    places = walk.slots(definition, "datum") + walk.slots(guide or {}, "values")
    for part in walk.dictionaries(definition.get("scale")):
        keys = ("domain", "domainMin", "domainMid", "domainMax", "unionWith")
        places += [slot for key in keys for slot in walk.slots(part, key)]
    for holder, key in places:
        if isinstance(holder, list) or key not in ("domain", "values"):
            holder[key] = _as_date(_utc_value(holder[key], unit))
    for param in (p for part in walk.dictionaries(spec) for p in part.get("params", [])):
        for start in listed(param.get("value")) if "select" in param else []:
            for key in (channel, str(whole.get("field"))) if isinstance(start, dict) else ():
                for holder, at in walk.slots(start, key):
                    holder[at] = _utc_value(holder[at], unit)


def _sort_by_rank(view: View, channel: str, definition: Spec, order: list[Any]) -> None:
    """Vega-Lite would find each row's place in the list with a predicate, in local time."""
    whole = _completed(view, channel, definition)
    test = {key: whole[key] for key in ("field", "timeUnit") if key in whole}
    if "timeUnit" not in test:
        order = [{"expr": f"toDate({json.dumps(v)})"} if isinstance(v, str) else v for v in order]
    ranks = "".join(f"{_compiled(test | {'equal': v})} ? {n} : " for n, v in enumerate(order))
    step = {"calculate": f"{ranks}{len(order)}", "as": f"_{channel}_rank"}
    view.node.setdefault("transform", []).append(step)
    definition["sort"] = {"field": step["as"], "op": "min"}


def _utc_value(value: Any, unit: Any) -> Any:
    unit = (unit.get("unit") if isinstance(unit, dict) else unit) or ""
    part = unit.removeprefix("utc")
    # Beside a single unit, 3 or "Mar" is that part of a date.
    if part in PARTS and re.fullmatch(r"\d{1,4}(\.0)?|[A-Za-z]+", str(value)):
        value = {part: int(value) if str(value).isdigit() else value}
    if _is_date_time(value):
        return value | {"utc": True}
    return utc_text(value) if isinstance(value, str) else value


def _convert_units(spec: Spec, columns: set[str]) -> None:
    """Vega-Lite keeps month(day) in a field `month_day`, so what names that must follow."""
    renamed = set()
    for part in walk.dictionaries(spec):
        if isinstance(unit := part.get("timeUnit"), dict):
            unit["utc"] = True
        elif unit:
            part["timeUnit"] = re.sub(r"^(binned)?(utc)?", r"\1utc", unit)
            if part["timeUnit"] == f"utc{unit}" and "as" not in part:
                renamed.add(f"{unit}_{part.get('field')}")
    renamed -= {
        name for view in walk.views(spec) for t in view.transforms for name in walk.outputs(t)
    }
    renamed -= columns
    for holder, key in [*walk.expressions(spec), *walk.fields(spec)] if renamed else ():
        holder[key] = re.sub(
            r"\w+", lambda m: f"utc{m[0]}" if m[0] in renamed else m[0], holder[key]
        )
