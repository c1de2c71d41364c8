"""Which columns of each table a chart reads. Where that cannot be known, it reads them all."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from explorable.charts import expressions, walk
from explorable.charts.walk import GUIDES, FieldPath, Spec, View, listed, path_of

EVERYTHING: FieldPath = ()
# What it takes to draw a GeoJSON or TopoJSON object, which leaves out its properties.
_OUTLINE = ["type", "geometry", "coordinates", "geometries", "arcs"]
_OUTLINE += ["features.type", "features.geometry"]
_WHOLE_ROWS = ("argmin", "argmax", "values")
_ARITHMETIC = rf"\+\s*(?:{expressions.DATUM})|(?:{expressions.DATUM})\s*\+"


def paths_used(spec: Spec, options: dict[str, list[Any]]) -> dict[str, set[FieldPath]]:
    """By table. `options` has the values that each signal of a Choice can take."""
    used: dict[str, set[FieldPath]] = defaultdict(set)
    views = list(walk.views(spec))
    params = [param for view in views for param in view.node.get("params", [])]
    options = options | {p["name"]: o for p in params if (o := _bound_options(p))}
    everywhere = [*_read(spec.get("config"), options), *_selected(params, views)]
    for param in params:  # An event's filter may read the row under the pointer.
        streams = {k: v for k, v in param.items() if k in ("select", "expr")}
        texts = [t for d in walk.dictionaries(streams) for v in d.values() for t in listed(v)]
        everywhere += [p for t in texts if isinstance(t, str) for p in expressions.paths_read(t)]
    for view in views:
        # Each field that a transform wrote, with the table whose whole rows it holds, if any.
        written: dict[str, str | None] = {}
        for transform in view.transforms:
            _note(used, view.table, written, list(_read(transform, options)))
            written |= dict.fromkeys(walk.outputs(transform))
            for item in walk.dictionaries(transform):
                if item.get("op") in _WHOLE_ROWS and "as" in item:
                    written[item["as"]] = view.table
            if "data" in (source := transform.get("from", {})):
                table = source["data"].get("name", "")
                used[table].update(map(path_of, [source["key"], *source.get("fields", [])]))
                if "fields" not in source:
                    written |= dict.fromkeys(walk.outputs(transform), table)
                    used[table].update([] if "as" in transform else [EVERYTHING])
            elif "from" in transform:  # It looks rows up in a selection.
                everywhere += map(path_of, [source.get("key", ""), *source.get("fields", [])])
        _note(used, view.table, written, [*_read(view.own, options), *_drawn(view)])
    if reads_tables_by_name(spec):
        everywhere.append(EVERYTHING)
    return {table: paths | set(everywhere) for table, paths in used.items()}


def reads_tables_by_name(spec: Spec) -> bool:
    texts = [holder[key] for holder, key in walk.expressions(spec)]
    return any(next(expressions.find(r"\b(?:in)?data\s*\(", text), None) for text in texts)


def quantities(spec: Spec) -> frozenset[str]:
    """The columns that a chart adds up or ranks, where digits as text would not do."""
    paths = []
    for transform in (t for view in walk.views(spec) for t in view.node.get("transform", [])):
        for item in walk.dictionaries(transform):
            if item.get("op") in ("min", "max", "argmin", "argmax") and "field" in item:
                paths.append(path_of(item["field"]))
    for holder, key in walk.expressions(spec):
        # Beside text in quotes, a plus joins.
        if not re.search("['\"]", re.sub(expressions.DATUM, "", holder[key])):
            sums = expressions.find(_ARITHMETIC, holder[key].replace("+", "+ 0 +"))
            paths += [path for match in sums for path in expressions.paths_read(match[0])]
    return frozenset(path[0] for path in paths if path)


def _note(
    used: dict[str, set[FieldPath]], table: str, written: dict[str, str | None], paths: list[Any]
) -> None:
    used[table].update(path for path in paths if not path or path[0] not in written)
    for path in paths:
        for name in path[:1] or written:
            if source := written.get(name):
                used[source].add(path[1:])


def _read(part: Any, options: dict[str, list[Any]]) -> Iterator[FieldPath]:
    def spelt_out(match: re.Match[str]) -> str:
        names = options.get(match["signal"])
        return " ".join(f"datum[{json.dumps(str(n))}]" for n in names) if names else match[0]

    for holder, key in walk.fields(part):
        yield from filter(None, [path_of(holder[key])])
    for holder, key in walk.expressions(part, GUIDES):
        text = expressions.replace(r"\bdatum\[\s*(?P<signal>\w+)\s*\]", spelt_out, holder[key])
        for path in expressions.paths_read(text):
            yield path[1:] if path and re.match("argm(in|ax)_", path[0]) else path
    if any(item.get("content") == "data" for item in walk.dictionaries(part)):
        yield EVERYTHING


def _drawn(view: View) -> Iterator[FieldPath]:
    """What a view reads without naming it."""
    for item in walk.dictionaries(view.own, GUIDES):
        if isinstance(item.get("field"), dict):
            yield from map(path_of, view.resolved(item["field"]))
    if walk.mark_of(view.node) == "geoshape" and "field" not in view.encoding.get("shape", {}):
        yield from map(path_of, _OUTLINE)


def _selected(params: list[Spec], views: list[View]) -> Iterator[FieldPath]:
    """A selection tests the rows of any table by the fields that it was made on."""
    for param in params:
        if "select" in param:
            select = param["select"] if isinstance(param["select"], dict) else {}
            starts = [k for v in listed(param.get("value")) if isinstance(v, dict) for k in v]
            names = [*select.get("fields", []), *starts]
            channels = [*select.get("encodings", []), *starts]
            if "point" not in (select.get("type"), param["select"]) and not channels:
                channels = ["x", "y", "longitude", "latitude"]
            for view in views:
                definitions = walk.dictionaries([view.encoding.get(c) for c in channels], GUIDES)
                names += [name for d in definitions for name in view.resolved(d.get("field"))]
            yield from filter(None, map(path_of, names))


def _bound_options(param: Spec) -> list[Any]:
    bind = param.get("bind")
    has_options = isinstance(bind, dict) and "options" in bind and "select" not in param
    return [*param["bind"]["options"], param.get("value")] if has_options else []
