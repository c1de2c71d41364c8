"""Which rows of a table can reach a chart's marks at some setting. Vega's own code decides.

A route is the list of Vega transforms that leads from a table to something that reads the result.
They come from the compiled spec, where every predicate is an expression and every parse a step.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from explorable import javascript
from explorable.lab import expressions, specs
from explorable.lab.reports import Routes
from explorable.lab.specs import Spec
from explorable.lab.usage import reads_tables_by_name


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
    links = ("name", "source", "values")
    rest = json.dumps(vega | {"data": [{k: t[k] for k in t if k not in links} for t in tables]})

    def routes(table: Spec, before: list[Spec]) -> Iterator[list[Spec]]:
        steps = before + [_with_rows(step, fixed_rows) for step in table.get("transform", [])]
        derived = [other for other in tables if table["name"] in specs.listed(other.get("source"))]
        if not derived or re.search(rf"""["']{re.escape(table["name"])}\\?["']""", rest):
            yield steps
        for other in derived:
            yield from routes(other, steps)

    found = {}
    for table in tables:
        if "source" not in table and (every := list(routes(table, []))):
            steps = json.dumps(every)
            fields = _call("fieldsFiltered", steps, constants)
            if fields is not False:
                found[table["name"]] = Routes(steps, constants, fields)
    return found


def rows_kept(routes: Routes, table: dict[str, list[Any]] | list[Any], count: int) -> list[bool]:
    """`table` is columns or rows."""
    flags = _call("rowsKept", routes.steps, routes.constants, table, count)
    return [flag == "1" for flag in flags]


def _call(function: str, *arguments: Any) -> Any:
    return javascript.call("parser.js", f"parser.{function}", *arguments)


def _may_have_fixed_filter(spec: Spec, constants: dict[str, Any]) -> bool:
    """Most filters only follow a control, and then no engine need be started."""
    for part in specs.dictionaries(spec):
        test = part.get("filter", {"param": ""})
        if isinstance(test, str):
            signals = {m[0] for m in expressions.find(r"\b(?:control|entry)_\w+", test)}
            if "&&" in test or "||" in test or signals <= constants.keys():
                return True
        elif "param" not in test:
            return True
    return False


def _with_rows(step: Spec, fixed_rows: dict[str, list[Any]]) -> Spec:
    is_known = step["type"] == "lookup" and step["from"] in fixed_rows
    return step | {"rows": fixed_rows[step["from"]]} if is_known else step
