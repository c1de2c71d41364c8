"""Checking that a chart names only fields its data has. Vega would just draw nothing."""

import re
from collections.abc import Iterator
from typing import Any

from explorable.errors import AuthorError, suggest

_DATUM = re.compile(r"""datum(?:\.([A-Za-z_]\w*)|\[['"]([^'"]+)['"]\])""")
_CHILDREN = ("layer", "concat", "hconcat", "vconcat")
# What a transform adds when it is not given `as`.
_DEFAULT_OUTPUTS = {
    "fold": ["key", "value"],
    "density": ["value", "density"],
    "quantile": ["prob", "value"],
    "regression": ["coef", "rSquared"],
}


def dictionaries(spec: Any) -> Iterator[dict[str, Any]]:
    """Every object in a spec, outermost first."""
    if isinstance(spec, dict):
        yield spec
    if isinstance(spec, dict | list):
        for child in list(spec.values() if isinstance(spec, dict) else spec):
            yield from dictionaries(child)


def check_fields(spec: dict[str, Any], tables: dict[str, list[str]]) -> None:
    known = {name: set(columns) for name, columns in tables.items()}
    for name, rows in spec.get("datasets", {}).items():
        if rows and isinstance(rows, list) and isinstance(rows[0], dict):
            known[name] = {column for row in rows for column in row}
    _check_view(spec, known, None, {})


def _check_view(
    view: dict[str, Any], known: dict[str, set[str]], fields: set[str] | None, shared: Any
) -> None:
    """`fields` is None where they cannot be known, as after a pivot."""
    if "data" in view:
        fields = known.get((view["data"] or {}).get("name", ""))
    for transform in view.get("transform", []):
        if fields is None or "pivot" in transform or "lookup" in transform:
            fields = None
            break
        _require(
            _mentioned(transform) + transform.get("groupby", []) + transform.get("fold", []), fields
        )
        fields = fields | _outputs(transform)
    encoding = shared | view.get("encoding", {})
    if fields is not None:
        _require(_mentioned(encoding if "mark" in view else {}), fields)
        # Altair leaves a faceted chart's transforms inside it, and Vega-Lite lifts them out.
        inner = view.get("spec", {}).get("transform", [])
        _require(_mentioned(view.get("facet")), fields.union(*map(_outputs, inner)))
    for child in [c for key in _CHILDREN for c in view.get(key, [])] + [view.get("spec")]:
        if child:
            _check_view(child, known, fields, encoding)


def _mentioned(part: Any) -> list[str]:
    names = []
    for item in dictionaries(part):
        if item.get("field") and isinstance(item["field"], str):
            names.append(item["field"])
        for key in ("filter", "calculate"):
            if isinstance(item.get(key), str):
                names += ["".join(match).replace(".", r"\.") for match in _DATUM.findall(item[key])]
    return names


def _outputs(transform: dict[str, Any]) -> set[str]:
    names = {name for key in transform for name in _DEFAULT_OUTPUTS.get(key, [])}
    for item in dictionaries(transform):
        given = item.get("as", [])
        names.update([given, f"{given}_end"] if isinstance(given, str) else given)
    return names


def _require(names: list[str], fields: set[str]) -> None:
    for name in names:
        # An unescaped dot or bracket reaches inside a field.
        column = re.split(r"(?<!\\)[.\[]", name)[0].replace("\\", "")
        if column not in fields:
            remedy = suggest(name, fields)
            if name in fields:
                remedy = "Vega-Lite reads a dot or bracket as nesting; rename the column."
            raise AuthorError(f"This chart uses a field `{name}` that its table lacks.", remedy)
