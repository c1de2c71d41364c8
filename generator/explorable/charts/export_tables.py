"""How a standalone spec holds a table at many settings, and picks the current one."""

import json
from typing import Any

import numpy as np

from explorable.charts.expressions import datum
from explorable.charts.parameters import identifier
from explorable.charts.walk import Spec, escaped, path_of
from explorable.formats import json_number
from explorable.results.columns import Columns, flat, records, unbounded

DIGITS = 7


def packed(position: int, table: Columns, exact: bool) -> dict[str, Any]:
    """One setting's table as one row of lists, which the spec flattens."""
    row: dict[str, Any] = {"_setting": position}
    for name, values in flat(table).items():
        items = (values if exact or values.dtype.kind != "f" else _rounded(values)).tolist()
        row[name] = list(map(json_number, items)) if unbounded({name: values}) else items
    return row


def unpacking(position: str, tables: list[Columns]) -> list[Any]:
    """The transforms that turn the current setting's packed row back into a table."""
    names = list(dict.fromkeys(name for table in tables for name in table))
    parsed = {name for table in tables for name in unbounded(table)}
    return [
        {"filter": f"datum._setting === {position}"},
        {"flatten": list(map(escaped, names)), "as": names},
        *({"calculate": f"toNumber({datum((name,))})", "as": name} for name in sorted(parsed)),
    ]


def lookup_by_setting(
    step: Spec, position: str, tables: list[Columns], datasets: Spec
) -> list[Spec]:
    """A lookup cannot filter what it reads, so the setting becomes part of its key."""
    source, key = step["from"], path_of(step["from"]["key"])[0]
    name = f"{source['data']['name']}_by_{identifier(key)}"
    datasets[name] = [
        row | {"_key": f"{at} {_as_javascript_writes(row[key])}"}
        for at, table in enumerate(tables)
        for row in records(flat(table))
    ]
    parse = {column: "number" for table in tables for column in unbounded(table)}
    data = {"name": name, "format": {"parse": parse}}
    return [
        {"calculate": f"{position} + ' ' + ({datum(path_of(step['lookup']))})", "as": "_key"},
        step | {"lookup": "_key", "from": source | {"data": data, "key": "_key"}},
    ]


def _as_javascript_writes(value: Any) -> str:
    if isinstance(value, float) and (value == 0 or 1e-6 <= abs(value) < 1e21):
        return np.format_float_positional(value + 0, trim="-")
    return value if isinstance(value, str) else json.dumps(value).replace("e-0", "e-")


def _rounded(values: np.ndarray) -> np.ndarray:
    scale = 10 ** np.clip(DIGITS - np.ceil(np.log10(np.abs(values))), 0, 300)
    return np.where(np.isfinite(values), np.round(values * scale) / scale, values)
