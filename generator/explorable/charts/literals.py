"""Numbers written in a spec, made to mean in a browser what they mean in Python."""

import math
import re
from typing import Any

import numpy as np

from explorable.charts import expressions, walk
from explorable.charts.expressions import DATUM
from explorable.charts.walk import Spec
from explorable.errors import AuthorError
from explorable.formats import json_number
from explorable.results.columns import LARGEST_EXACT, encodable

_EXTENTS = ("domain", "unionWith", "extent", "width", "height")
_EQUALS, _LONG = r"\s*[=!]==?\s*", r"(?<![\w.])-?\d{16,}(?![\w.])"


def make_json(spec: Spec) -> None:
    """JSON has no infinity. A filter can take one as an expression; an axis cannot take one."""
    for holder, key in walk.predicates(spec):
        for values, at in (s for k in list(holder[key]) for s in walk.slots(holder[key], k)):
            if _is_unbounded(values[at]):
                values[at] = {"expr": f"toNumber('{json_number(values[at])}')"}
    for part in walk.dictionaries(spec):
        for key in part:
            for values, at in walk.slots(part, key):
                if _is_unbounded(values[at]) and key.startswith(_EXTENTS):
                    raise AuthorError(
                        f"This chart's `{key}` is {part[key]}, which is not finite.",
                        "Give finite numbers, with np.nanmax if the data has gaps. "
                        "To fix one end of an axis, use scale(domainMin=…) or domainMax.",
                    )
                values[at] = encodable(json_number(values[at]))


def match_float32(spec: Spec) -> None:
    """A float32 column is drawn as the decimals it prints as, so one of its values must be too."""

    def shortened(number: float) -> float:
        with np.errstate(over="ignore"):
            narrow = np.float32(number)
        return float(str(narrow)) if float(narrow) == number else number

    for holder, key in walk.expressions(spec):
        holder[key] = expressions.replace(
            r"(?<![\w.])\d+\.\d+(?:e[-+]?\d+)?", lambda m: repr(shortened(float(m[0]))), holder[key]
        )
    for values, at in _operands(spec):
        if isinstance(values[at], float):
            values[at] = shortened(values[at])


def match_large_integers(spec: Spec, large: set[str], numeric: frozenset[str]) -> None:
    """Such integers reach a chart as their digits. `large` are the columns seen to hold them."""

    def quoted(match: re.Match[str]) -> str:
        if numeric & {path[0] for path in expressions.paths_read(match[0]) if path}:
            return match[0]
        return expressions.replace(_LONG, lambda m: repr(_digits(int(m[0]))), match[0])

    in_list = rf"indexof\(\s*\[[-\d,\s]*\]\s*,\s*{DATUM}"
    pattern = f"{DATUM}{_EQUALS}{_LONG}|{_LONG}{_EQUALS}{DATUM}|{in_list}"
    for holder, key in walk.expressions(spec):
        holder[key] = expressions.replace(pattern, quoted, holder[key])
    for holder, key in walk.predicates(spec):
        test = holder[key]
        for values, at in walk.slots(test, "equal") + walk.slots(test, "oneOf"):
            if str(test["field"]) not in numeric:
                values[at] = _digits(values[at])
        # Vega-Lite would parse the whole column as whatever the first value is.
        wanted = walk.listed(test.get("equal", test.get("oneOf")))
        if wanted and str(test["field"]) in large and not any(isinstance(v, dict) for v in wanted):
            value = expressions.datum(walk.path_of(test["field"]))
            holder[key] = f"indexof({wanted}, {value}) >= 0"
    for part in walk.dictionaries(spec):
        for key in part:
            for values, at in walk.slots(part, key):
                if isinstance(values[at], int) and abs(values[at]) > LARGEST_EXACT:
                    is_label = key in ("sort", "domain", "values", "options") or key in large
                    is_label = is_label and bool(large)
                    values[at] = str(values[at]) if is_label else float(values[at])
    for view in walk.views(spec):
        for channel, definition in walk.channels(view):
            whole = not definition.keys() & {"aggregate", "bin"}
            whole = whole and definition.get("format", "") in ("", "d", ",", ",d", ".0f", ",.0f")
            if channel in ("text", "tooltip") and whole and str(definition.get("field")) in large:
                definition["type"] = "nominal"
                definition.pop("format", None)


def _digits(value: Any) -> Any:
    return str(value) if isinstance(value, int) and abs(value) > LARGEST_EXACT else value


def _operands(spec: Spec) -> list[walk.Slot]:
    tests = [holder[key] for holder, key in walk.predicates(spec)]
    return [slot for test in tests for key in test for slot in walk.slots(test, key)]


def _is_unbounded(value: Any) -> bool:
    return isinstance(value, float) and not math.isfinite(value)
