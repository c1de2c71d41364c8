"""Values named in prose: their text at the default, and how the page finds them elsewhere."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorable import limits
from explorable.cache.dependencies import digest
from explorable.controls.base import Control, Setting
from explorable.controls.grid import Grid, at
from explorable.errors import AuthorError
from explorable.formats import format_value
from explorable.lab.definitions import Experiment
from explorable.lab.runner import Runner
from explorable.protocol import Key, Quote, Reference, Resolved
from explorable.results.arrays import to_array, to_python
from explorable.results.entries import Result, columns_of, entry_of, is_labelled
from explorable.results.paths import follow, pick, reachable, reads_labels, take_name
from explorable.results.transfer import BYTES_AS_TEXT, encode

# Up to this many, a baked value is tried at every combination of its own and its indices' settings.
_EVERY_COMBINATION = 20_000


@dataclass
class Lookup:
    """A reference checked against the lab: what Python picks, and what the page then indexes."""

    lab: Runner
    # None if no control affects what Python picks.
    source: Experiment | Control | None
    name: str
    path: tuple[Any, ...]
    default: Any
    indices: list["int | Lookup"]

    @property
    def parts(self) -> list["Lookup"]:
        return [self, *(p for i in self.indices if isinstance(i, Lookup) for p in i.parts)]

    @property
    def controls(self) -> dict[str, Control]:
        found: dict[str, Control] = {}
        for part in self.parts:
            if isinstance(part.source, Experiment):
                found |= part.source.controls
            elif part.source is not None:
                found[part.name] = part.source
        return found

    def value(self, setting: Setting | None = None) -> Any:
        picked = self.default
        if setting is not None and isinstance(self.source, Experiment):
            picked = pick(self.lab.result(self.source, setting), self.path)
        elif setting is not None and isinstance(self.source, Control):
            picked = self.source.plain(setting[self.name])
        indices = [i.value(setting) if isinstance(i, Lookup) else i for i in self.indices]
        if any(isinstance(index, bool | list) for index in indices):
            raise AuthorError(
                f"An index into `{self.name}` is a truth value or a whole array.",
                "Give one whole number for each axis, or select in the lab.",
            )
        if indices and reads_labels(picked, indices[0]) != self._by_label:
            raise AuthorError(
                f"`{self.name}` has labels at only some settings.", "Index it with .iloc[…]."
            )
        return to_python(to_array(self.name, follow(self.name, picked, indices)))

    def recipe(self) -> tuple[dict[str, Any], list[Quote]]:
        """For values.js, with the results that it reads; the first is this value's own."""
        recipe, quotes = self._origin(labels=False)
        if self._by_label:
            recipe["labels"], more = self._origin(labels=True)
            quotes += more
        recipe["indices"] = []
        for index in self.indices:
            part, more = index.recipe() if isinstance(index, Lookup) else (index, [])
            recipe["indices"].append(part)
            quotes += more
        return recipe, quotes

    @functools.cached_property
    def _by_label(self) -> bool:
        first = self.indices[0] if self.indices else None
        index = first.value() if isinstance(first, Lookup) else first
        return first is not None and reads_labels(self.default, index)

    @functools.cached_property
    def _reach(self) -> tuple[tuple[Any, ...] | None, ...]:
        """For each index, every value that it takes, or None if there are too many to try."""

        def values(index: "int | Lookup") -> tuple[Any, ...] | None:
            if not isinstance(index, Lookup):
                return (index,)
            grid = Grid(index.controls)
            sources = (p.source for p in index.parts if isinstance(p.source, Experiment))
            if grid.size > limits.CALLED_SETTINGS or any(
                self.lab.evaluator(s).replays for s in sources
            ):
                return None
            return tuple(dict.fromkeys(index.value(grid.setting(at)) for at in range(grid.size)))

        return tuple(map(values, self.indices))

    def _origin(self, labels: bool) -> tuple[dict[str, Any], list[Quote]]:
        if self.source is None:
            if (size := BYTES_AS_TEXT * np.size(self.default)) > limits.PAGE_BYTES:
                raise limits.page_too_large(size)
            picked = reachable(self.name, self.default, self._reach, self._by_label)
            return {"constant": encode(picked[labels])}, []
        if not isinstance(self.source, Experiment):
            return {"control": self.name}, []
        # Of a baked result only what is picked is published, under a name of its own.
        leaf = (
            "/".join(self.path)
            if self.lab.evaluator(self.source).replays
            else f"#{digest(self.path, self._reach, labels)[:8]}"
        )
        key = Key.of(self.source.name, leaf)
        return {"key": key}, [Quote(key, self.path, self._reach, self._by_label, labels)]


def resolve(lab: Runner, reference: Reference) -> Resolved:
    lookup = _lookup(lab, reference)
    if not lookup.controls:
        is_series = hasattr(type(lookup.default), "iloc") and not lookup.indices
        labels = list(map(_label, lookup.default.index)) if is_series else None
        return Resolved(lookup.value(), None, labels=labels)
    value = lookup.value()
    recipe, quotes = lookup.recipe()
    arrays = tuple(part.name for part in lookup.parts if part.path and part.indices)
    return Resolved(value, recipe, tuple(quotes), tuple(lookup.controls), arrays=arrays)


def check_everywhere(lab: Runner, reference: Reference, spec: str) -> None:
    """The value exists and suits its format at the controls' ends, and at every baked setting."""
    lookup = _lookup(lab, reference)
    grid, baked, replayed = Grid(lookup.controls), [], False
    for part in lookup.parts:
        if isinstance(part.source, Experiment):
            evaluator = lab.evaluator(part.source)
            evaluator.refuse_too_large(functools.partial(_picked, part))
            evaluator.prepare({})
            baked.append(part.source.grid)
            replayed |= evaluator.replays
    whole = not replayed and grid.size <= _EVERY_COMBINATION
    settings = [grid.setting(place) for place in grid.sample(grid.size if whole else 0)]
    for own in [] if whole or replayed else baked:
        ends = [grid.setting(0), grid.setting(grid.size - 1)] if own.size < grid.size else [{}]
        settings += [end | own.setting(place) for place in range(own.size) for end in ends]
    for setting in settings:
        try:
            format_value(lookup.value(setting), spec)
        except AuthorError as error:
            if error.path is None:
                error.cause = f"{error.cause.removesuffix('.')}{at(setting)}."
            raise


def _label(label: Any) -> Any:
    return label if type(label) in (str, int, float, bool) else str(label)


def _picked(lookup: Lookup, result: Result) -> dict[str, Any]:
    try:
        return {lookup.name: to_array(lookup.name, pick(result, lookup.path))}
    except AuthorError:
        return {}  # Reported later, with its setting.


def _lookup(lab: Runner, reference: Reference) -> Lookup:
    steps = [_looked_up(lab, step) for step in reference.path]
    experiment = lab.definitions.get(reference.root)
    if not isinstance(experiment, Experiment):
        control = lab.controls()[reference.root]
        if steps and steps[0] in control.parts:
            steps[0] = control.parts.index(steps[0])
        default = control.plain(control.default)
        return Lookup(lab, control, reference.root, (), default, _indices(reference.root, steps))
    setting = experiment.grid.default | experiment.accept(dict(reference.pinned or ()))
    result = lab.result(experiment, setting)
    source = experiment if reference.pinned is None and experiment.controls else None
    path: list[Any] = [take_name(steps, reference.root, "entry", list(result))]
    if (columns := columns_of(entry_of(result, path[0]))) is not None:
        path.append(take_name(steps, path[0], "column", list(columns)))
    name = ".".join(path)
    if source and lab.evaluator(source).replays:
        steps = steps[1:] if steps[:1] in (["iloc"], ["values"]) else steps
        if is_labelled(pick(result, path)) and len(steps) + len(path) == len(reference.path):
            raise AuthorError(
                f"`{name}` has labels, which a live experiment's entries lose in the page.",
                "Return it from an experiment without live=True, or index it with .iloc[…].",
            )
        default = to_array(name, pick(result, path))
        return Lookup(lab, source, name, tuple(path), default, _indices(name, steps))
    while steps and not _moves(steps[0]):
        path.append(steps.pop(0))
    if steps and path[-1] == "loc":
        path.pop()
    return Lookup(lab, source, name, tuple(path), pick(result, path), _indices(name, steps))


def _looked_up(lab: Runner, step: Any) -> Any:
    """With each reference in it looked up, and replaced by its value if no control affects that."""
    if isinstance(step, tuple):
        return tuple(_looked_up(lab, part) for part in step)
    if not isinstance(step, Reference):
        return step
    lookup = _lookup(lab, step)
    return lookup if lookup.controls else lookup.value()


def _moves(step: Any) -> bool:
    return any(map(_moves, step)) if isinstance(step, tuple) else isinstance(step, Lookup)


def _indices(name: str, steps: list[Any]) -> list["int | Lookup"]:
    """What the page does itself, where `m[i, j]` and `m[i][j]` are the same."""
    indices = [index for step in steps for index in (step if isinstance(step, tuple) else [step])]
    for index in indices:
        if isinstance(index, str):
            raise AuthorError(f"`{name}` has no `{index}`.", "Compute it in the lab, as an entry.")
        if not isinstance(index, int | Lookup):
            raise AuthorError(
                "A value that follows the controls cannot be sliced here.",
                "Pick one element, with a whole number for each axis.",
            )
    return indices
