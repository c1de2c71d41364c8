"""Values named in prose: their text at the default, and how the page finds them elsewhere."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorable import limits
from explorable.errors import AuthorError, suggest
from explorable.formats import format_value
from explorable.lab import runner
from explorable.lab.baking import bake, refuse_oversized, settled
from explorable.lab.controls import Control, Point, Setting, plain_value
from explorable.lab.definitions import Experiment
from explorable.lab.grid import Grid, describe
from explorable.lab.loading import lab_controls
from explorable.lab.recording import recorded
from explorable.lab.replaying import replayed_leaves
from explorable.lab.reports import Reference, Resolved
from explorable.lab.results import leaves_of, table_in
from explorable.lab.shipping import BYTES_AS_TEXT, encode


@dataclass
class Lookup:
    """A reference checked against the lab: an array from one source, and indices into it."""

    source: Experiment | Control | None
    name: str
    default: Any
    indices: list[Any]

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

    def value(self, setting: Setting | None = None, exact: bool = True) -> Any:
        """Unless `exact`, a live entry may give any value of the right shape and type."""
        array = self.default
        if setting is not None and isinstance(self.source, Experiment):
            array = _array_at(self.source, self.name, setting, exact)
        elif setting is not None and isinstance(self.source, Control):
            array = plain_value(self.source, setting[self.name])
        indices = tuple(i.value(setting) if isinstance(i, Lookup) else i for i in self.indices)
        try:
            return np.asarray(np.asarray(array)[indices]).tolist()
        except IndexError as error:
            where = f" at {describe(setting)}" if setting else ""
            raise AuthorError(
                f"`{self.name.replace('/', '.')}` has shape {np.shape(array)}, so it has no "
                f"element {list(indices)}{where}.",
                "Lengthen the array or narrow the control."
                if "out of bounds" in str(error)
                else "Give one whole number for each axis.",
            ) from None

    def recipe(self) -> dict[str, Any]:
        indices = [i.recipe() if isinstance(i, Lookup) else i for i in self.indices]
        if isinstance(self.source, Experiment):
            return {"key": f"{self.source.name}/{self.name}", "indices": indices}
        if self.source is None:
            return {"constant": encode(self.default), "indices": indices}
        return {"control": self.name, "indices": indices}


def resolve(reference: Reference) -> Resolved:
    lookup = _lookup(reference)
    if not lookup.controls:
        return Resolved(lookup.value(), None)
    if any(isinstance(i, slice) for part in lookup.parts for i in part.indices):
        raise AuthorError(
            "A value that follows the controls cannot be sliced.", "Pick one element."
        )
    for part in lookup.parts:
        if (
            part.source is None
            and (size := BYTES_AS_TEXT * np.size(part.default)) > limits.PAGE_BYTES
        ):
            raise limits.page_too_large(size)
    keys = [f"{p.source.name}/{p.name}" for p in lookup.parts if isinstance(p.source, Experiment)]
    return Resolved(lookup.value(), lookup.recipe(), tuple(keys), tuple(lookup.controls))


def check_everywhere(reference: Reference, spec: str) -> None:
    """The value exists and suits its format at the controls' ends, and at every baked setting."""
    lookup = _lookup(reference)
    grid = Grid(lookup.controls)
    settings = grid.samples()
    for part in lookup.parts:
        if isinstance(part.source, Experiment) and not part.source.live:
            refuse_oversized(part.source, limits.SHIPPED_BYTES, part.name.__eq__)
            baked, own = bake(part.source), part.source.grid
            arrays = [np.asarray(leaves.get(part.name)) for leaves in baked.leaves]
            if part is not lookup or len({(a.shape, a.dtype.kind) for a in arrays}) > 1:
                ends = [grid.setting(0), grid.setting(grid.size - 1)]
                settings += [end | own.setting(at) for at in range(own.size) for end in ends]
    for setting in settings:
        try:
            format_value(lookup.value(setting, exact=False), spec)
        except KeyError as missing:
            raise AuthorError(
                f"There is no entry {missing} at {describe(setting)}.",
                "Return it at every setting.",
            ) from None


def _lookup(reference: Reference) -> Lookup:
    path = list(reference.path)
    experiment = runner.current.definitions.get(reference.root)
    source: Experiment | Control | None
    if isinstance(experiment, Experiment):
        setting = experiment.grid.default | experiment.accept(dict(reference.pinned or ()))
        source = experiment if reference.pinned is None and experiment.controls else None
        leaves = leaves_of(settled(experiment, setting))
        name = _take_name(path, reference.root, "entry", [key.split("/")[0] for key in leaves])
        if name not in leaves:
            name += "/" + _take_name(path, name, "column", list(table_in(leaves, name)))
        default = leaves[name]
    else:
        name, source = reference.root, lab_controls()[reference.root]
        default = plain_value(source, source.default)
        if isinstance(source, Point) and path[:1] in (["x"], ["y"]):
            path[0] = "xy".index(path[0])
    indices = [index for step in path for index in (step if isinstance(step, tuple) else [step])]
    for index in indices:
        if isinstance(index, str):
            raise AuthorError(f"`{name}` has no `{index}`.", "Compute it in the lab, as an entry.")
    indices = [_lookup(i) if isinstance(i, Reference) else i for i in indices]
    return Lookup(source, name, default, indices)


def _take_name(path: list[Any], owner: str, kind: str, known: list[str]) -> str:
    if not path or not isinstance(path[0], str):
        raise AuthorError(f"Say which {kind} of `{owner}` to show.", suggest("", set(known)))
    if path[0] not in known:
        raise AuthorError(f"`{owner}` has no {kind} `{path[0]}`.", suggest(path[0], set(known)))
    return str(path.pop(0))


def _array_at(experiment: Experiment, key: str, setting: Setting, exact: bool) -> Any:
    """As the page will have it, so without calling the author's function."""
    at = experiment.grid.place(setting)
    if not experiment.live:
        return bake(experiment).leaves[at][key]
    recording = recorded(experiment, setting).recording
    if key in recording.constants:
        return recording.constants[key]
    if not exact:
        return np.zeros(*recording.outputs[key])
    return replayed_leaves([experiment], experiment.grid, range(at, at + 1))[experiment.name][0][
        key
    ]
