"""Which rows of a table can reach a chart's marks at some setting. Vega's own code decides.

A route is the list of Vega transforms that leads from a table to something that reads the result.
They come from the compiled spec, where every predicate is an expression and every parse a step.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from explorable.charts import expressions, walk
from explorable.charts.usage import reads_tables_by_name
from explorable.charts.walk import Spec
from explorable.protocol import Routes
from explorable.system import javascript


def fixed_routes(
    spec: Spec, constants: dict[str, Any], fixed_rows: dict[str, list[Any]]
) -> dict[str, Routes]:
    """For the tables that lose rows on every route.

    `constants` are the signals, and `fixed_rows` the tables, that no control affects.
    """
    # A selection that starts on a row's number needs the rows before it to stay.
    numbered = "_vgsid_" in repr(spec.get("params"))
    if not _may_have_fixed_filter(spec, constants) or reads_tables_by_name(spec) or numbered:
        return {}
    import vl_convert

    try:
        vega = vl_convert.vegalite_to_vega({k: v for k, v in spec.items() if k != "datasets"})
    except ValueError:
        return {}  # Drawing it will fail too, and say why.
    tables = vega.get("data", [])
    routes = {t["name"]: list(_routes(t, [], vega)) for t in tables if "source" not in t}
    for name, every in list(routes.items()):
        for route in list(every):
            for step in filter(_is_lookup, route):
                keys = _keys_needed(route, step, name, constants, fixed_rows)
                source = _root(step["from"], tables)
                exact = keys is not None and source == step["from"]
                routes[source].append([{"type": "keys", "key": step["key"], "keys": keys}] * exact)
    found = {}
    for name, every in routes.items():
        steps = json.dumps([[_with_rows(step, fixed_rows) for step in route] for route in every])
        if (
            every
            and (fields := javascript.call("parser.js", "parser.fieldsFiltered", steps, constants))
            is not False
        ):
            found[name] = Routes(steps, constants, fields)
    return found


def _routes(table: Spec, before: list[Spec], vega: Spec) -> Iterator[list[Spec]]:
    """To all that reads `table` or what is derived from it, apart from other tables' lookups."""
    steps, name = before + table.get("transform", []), table["name"]
    others = [step for t in vega["data"] for step in t.get("transform", []) if not _is_lookup(step)]
    derived = [other for other in vega["data"] if name in walk.listed(other.get("source"))]
    is_named = re.search(rf"""["']{re.escape(name)}\\?["']""", json.dumps(vega | {"data": others}))
    if is_named or (steps and not derived):
        yield steps
    for other in derived:
        yield from _routes(other, steps, vega)


def _keys_needed(
    route: list[Spec], lookup: Spec, table: str, constants: Spec, fixed_rows: dict[str, list[Any]]
) -> list[str] | None:
    """The keys of the rows that stay, or that would without their match. None if unknown."""
    if table not in fixed_rows:
        return None
    at = next(n for n, step in enumerate(route) if step is lookup)
    key = expressions.datum(walk.path_of(lookup["fields"][0]))
    start, end = [*route[:at], {"type": "formula", "expr": key, "as": "\0key"}], route[at + 1 :]
    unmatched: Spec = lookup | {"rows": []}
    ways = [[*start, step, *end] for step in (_with_rows(lookup, fixed_rows), unmatched)]
    keys: list[str] | None = javascript.call(
        "parser.js", "parser.keysKept", json.dumps(ways), constants, fixed_rows[table]
    )
    return keys


def _root(name: str, tables: list[Spec]) -> str:
    source = next(table.get("source") for table in tables if table["name"] == name)
    return _root(walk.listed(source)[0], tables) if source else name


def _is_lookup(step: Spec) -> bool:
    return bool(step["type"] == "lookup")


def _may_have_fixed_filter(spec: Spec, constants: dict[str, Any]) -> bool:
    """Most filters only follow a control, and then no engine need be started."""
    for part in walk.dictionaries(spec):
        test = part.get("filter", {"param": ""})
        if isinstance(test, str):
            signals = {m[0] for m in expressions.find(r"\b(?:control|entry)_\w+", test)}
            if "&&" in test or "||" in test or signals <= constants.keys():
                return True
        elif "param" not in test:
            return True
    return any(walk.lookups(spec))


def _with_rows(step: Spec, fixed_rows: dict[str, list[Any]]) -> Spec:
    is_known = _is_lookup(step) and step["from"] in fixed_rows
    return step | {"rows": fixed_rows[step["from"]]} if is_known else step
