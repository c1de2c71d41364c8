"""A lab's names as Markdown sees them, and the values on a page that follow its controls."""

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from explorable.errors import AuthorError, AuthorErrors
from explorable.formats import format_value
from explorable.lab.client import Lab
from explorable.lab.controls import Point, Slider
from explorable.lab.reports import Reference, Resolved
from explorable.prose.contract import Span

_IMPORTED = re.compile(r"import (\([^)]*|.*)")


@dataclass(frozen=True)
class ChartName:
    name: str


class Value:
    """A control or a result, with attributes and indices noted for later."""

    def __init__(self, lab: Lab, reference: Reference) -> None:
        self._lab, self._reference = lab, reference

    def __getattr__(self, name: str) -> "Value":
        if name.startswith(("_", "jinja_")):
            raise AttributeError(name)
        return self[name]

    def __getitem__(self, index: Any) -> "Value":
        path = (*self._reference.path, _index(index))
        return Value(self._lab, replace(self._reference, path=path))

    def __call__(self, *positional: Any, **pinned: Any) -> "Value":
        reference = self._reference
        if reference.path or reference.root not in self._lab.contents().experiments:
            raise AuthorError(
                f"`{(reference.path or [reference.root])[-1]}` cannot be called in Markdown.",
                "Compute the value in the lab, as an entry of an experiment.",
            )
        if positional:
            raise AuthorError("Controls are given by name.", f"Write {reference.root}(name=value).")
        fixed = tuple((name, _fixed(value)) for name, value in sorted(pinned.items()))
        return Value(self._lab, replace(reference, pinned=fixed))

    def _resolve(self) -> Resolved:
        resolved: Resolved = self._lab.ask("resolve", self._reference)
        return resolved


def _fixed(value: Any) -> Any:
    """The plain value, which only something that no control affects can give."""
    if isinstance(value, list | tuple):
        return tuple(map(_fixed, value))
    if not isinstance(value, Value):
        return value
    resolved = value._resolve()
    if resolved.recipe:
        raise AuthorError(
            f"This follows the control `{resolved.controls[0]}`, so Markdown cannot compute "
            "with it or test it: the result would be stuck at the default.",
            "Compute it in an experiment. Here only attributes, indexing and `fmt` apply.",
        )
    return resolved.default


def _index(index: Any) -> Any:
    if isinstance(index, tuple):
        return tuple(map(_index, index))
    return index._reference if isinstance(index, Value) else index


def _on_fixed(function: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        plain = [_fixed(o) if isinstance(o, Value) else o for o in operands]
        return function(*(plain[::-1] if reflected else plain))

    return method


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow"):
    setattr(Value, f"__r{_name}__", _on_fixed(getattr(operator, _name), reflected=True))
    setattr(Value, f"__{_name}__", _on_fixed(getattr(operator, _name)))
for _name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "pos", "abs", "contains", "index"):
    setattr(Value, f"__{_name}__", _on_fixed(getattr(operator, _name)))
for _function in (
    bool,
    int,
    float,
    str,
    repr,
    len,
    iter,
    hash,
    round,
    format,
    math.floor,
    math.ceil,
):
    setattr(Value, f"__{_function.__name__}__", _on_fixed(_function))


@dataclass(frozen=True, eq=False)
class Formatted:
    """The result of `fmt` on a value that follows the controls."""

    value: Value
    spec: str

    def __str__(self) -> str:
        return str(self.value)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __eq__(self, other: object) -> bool:
        return bool(self.value == other)


def fmt(value: Any, spec: str = "") -> Formatted | str:
    if isinstance(value, Value) and value._resolve().recipe:
        return Formatted(value, spec)
    return _text(_fixed(value), spec)


def _text(value: Any, spec: str) -> str:
    if not isinstance(value, str | int | float):
        raise AuthorError(
            f"This is a whole {type(value).__name__}, not one number or word.",
            "Pick one element with an index, as in x[0].",
        )
    return format_value(value, spec)


class LabNames(Mapping[str, object]):
    """If the lab is broken, its names raise its error, and the page's other mistakes still show."""

    def __init__(self, lab: Lab | None, builtins: Mapping[str, object]) -> None:
        self._names = dict(builtins)
        if lab is None:
            return
        try:
            contents = lab.contents()
        except (AuthorError, AuthorErrors) as failure:
            defined = re.findall(r"^(?:def )?(\w+)", lab.file.source, re.MULTILINE)
            imported = re.findall(r"\w+", " ".join(_IMPORTED.findall(lab.file.source)))
            self._names = dict.fromkeys(defined + imported, failure) | self._names
            return
        roots = [*contents.controls, *contents.experiments]
        self._names = (
            contents.constants | {n: Value(lab, Reference(n)) for n in roots} | self._names
        )
        self._names |= {name: ChartName(name) for name in contents.charts if name not in builtins}

    def __getitem__(self, name: str) -> object:
        if isinstance(found := self._names[name], Exception):
            raise found
        return found

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class ShownValues:
    """The values on one page that the browser keeps current."""

    def __init__(self) -> None:
        self.recipes: list[dict[str, Any]] = []
        self.resolved: list[Resolved] = []

    def span(self, shown: Any) -> Span:
        if isinstance(shown, ChartName):
            raise AuthorError(
                f"`{shown.name}` is a chart.", f"Write {{{{ figure({shown.name}) }}}}."
            )
        if callable(shown) and not isinstance(shown, Value):
            raise AuthorError("This names a function but does not call it.", "Add `(…)`.")
        value, spec = (shown.value, shown.spec) if isinstance(shown, Formatted) else (shown, None)
        if not isinstance(value, Value) or not (resolved := value._resolve()).recipe:
            return Span(_text(_fixed(value), ""))
        reference, attributes = value._reference, {"data-value": str(len(self.recipes))}
        control: Any = value._lab.contents().controls.get(reference.root)
        axis = 0
        if isinstance(control, Point) and reference.path in (("x",), ("y",)):
            axis = "xy".index(reference.path[0])
            name, control = (
                f"{control.label or reference.root} {reference.path[0]}",
                control.axes[axis],
            )
        elif reference.path:
            control = None
        else:
            name = reference.root
        if control is not None and spec is None:
            recipe, text = {"label": reference.root}, control.text(control.default)
            if reference.path:
                recipe = resolved.recipe | {"format": control.format}
            if isinstance(control, Slider):
                attributes |= {"data-scrub": reference.root, "data-axis": str(axis)}
                attributes["data-label"] = control.label or name
        else:
            recipe, text = (
                resolved.recipe | {"format": spec or ""},
                _text(resolved.default, spec or ""),
            )
            value._lab.ask("check", reference, spec or "")
        self.recipes.append(recipe)
        self.resolved.append(resolved)
        return Span(text, attributes)
