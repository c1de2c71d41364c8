"""Baked experiments: any Python, run at every setting."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from explorable import limits
from explorable.lab.controls import Setting
from explorable.lab.definitions import Experiment
from explorable.lab.grid import Grid
from explorable.lab.results import (
    Leaves,
    Result,
    apart_from,
    leaves_of,
    same,
    sharing_with,
    size_in_bytes,
)
from explorable.lab.runner import Runner
from explorable.lab.spreading import Piece, piece_length, spread

_ALTERNATIVE = "use @experiment(live=True)"


class Baked:
    def __init__(self, lab: Runner, experiment: Experiment) -> None:
        self.lab, self.experiment, self.grid = lab, experiment, experiment.grid
        self._results: list[Result] | None = None

    @classmethod
    def of(cls, lab: Runner, experiment: Experiment) -> "Baked":
        baked: Baked = lab.evaluators.setdefault(experiment, cls(lab, experiment))
        return baked

    def stored(self, setting: Setting) -> Result | None:
        if self._results is None or (position := self.grid.position(setting)) is None:
            return None
        return self._results[position]

    def results(self) -> list[Result]:
        """At every setting, in grid order."""
        if self._results is None:
            self.refuse_over(limits.BAKED_BYTES, leaves_of)
            bake_all(self.lab, self.experiment.upstream)
            self._results = self._bake()
        return self._results

    @functools.cached_property
    def leaves(self) -> list[Leaves]:
        return [leaves_of(result) for result in self.results()]

    @functools.cache  # noqa: B019 - both last as long as the process
    def varies(self, key: str) -> bool:
        return varies(key, self.leaves)

    def over(self, grid: Grid, piece: Piece, keys: Sequence[str]) -> dict[str, Sequence[Any]]:
        """Some leaves, at some positions in another grid. None stands for a missing one."""
        bake_all(self.lab, [*self.experiment.upstream, self.experiment], grid.pinned)
        entries = {key.partition("/")[0] for key in keys}
        results = (self.lab.result(self.experiment, grid.setting(at)) for at in piece)
        rows = [leaves_of(result, entries) for result in results]
        return {key: [row.get(key) for row in rows] for key in keys}

    def refuse_over(self, limit: int, kept: Callable[[Result], Leaves]) -> None:
        """Judge the size of what is kept at all settings from a few of them, before the work."""
        with self.experiment.blamed():
            self.grid.refuse_over(limits.CALLED_SETTINGS, f"`{self.experiment.name}`", _ALTERNATIVE)
        default = kept(self.lab.result(self.experiment, self.grid.default))

        def sizes(settings: Iterable[Setting]) -> list[int]:
            others = (kept(self.lab.result(self.experiment, setting)) for setting in settings)
            return [size_in_bytes(_unlike(leaves, default)) for leaves in others]

        if self.grid.size * max(sizes(self.grid.probes())) > limit:
            spaced = range(self.grid.size // 18, self.grid.size, -(-self.grid.size // 9))
            typical = np.median(sizes(map(self.grid.setting, spaced)))
            self.refuse_size(int(self.grid.size * typical), limit)

    def refuse_size(self, size: int, limit: int) -> None:
        if size > limit:
            raise self.experiment.error(
                f"`{self.experiment.name}` would make {size / 1e6:,.0f} MB or more over its "
                f"{self.grid.size:,} settings; the limit is {limit / 1e6:,.0f} MB.",
                f"Coarsen {self.grid.largest()}, return less, or {_ALTERNATIVE}.",
            )

    def _bake(self) -> list[Result]:
        lab, experiment, grid = self.lab, self.experiment, self.grid
        default, total = lab.result(experiment, grid.default), 0
        if grid.size == 1:
            return [default]

        def watch(piece: tuple[list[dict[str, Any]], int]) -> None:
            nonlocal total
            self.refuse_size(total := total + piece[1], limits.BAKED_BYTES)

        length = piece_length(grid.size)
        spans = [range(at, min(at + length, grid.size)) for at in range(0, grid.size, length)]
        work = functools.partial(_bake_piece, experiment)
        pieces = spread(lab, "bake", [experiment], work, spans, watch)
        return [sharing_with(default, entries) for piece, _ in pieces for entries in piece]


def bake_all(lab: Runner, experiments: Iterable[Experiment], pinned: Setting | None = None) -> None:
    """Bake those that the coming work would otherwise run at every setting anyway."""
    for experiment in experiments:
        if not experiment.live and not experiment.controls.keys() & (pinned or {}).keys():
            Baked.of(lab, experiment).results()


def varies(key: str, rows: list[Leaves]) -> bool:
    return not all(same(rows[0].get(key), leaves.get(key)) for leaves in rows)


def _unlike(leaves: Leaves, default: Leaves) -> Leaves:
    return {key: values for key, values in leaves.items() if not same(values, default.get(key))}


def _bake_piece(
    experiment: Experiment, lab: Runner, piece: Piece
) -> tuple[list[dict[str, Any]], int]:
    """Each setting's entries, with `...` for a large one that is the default's, and their size."""
    bake_all(lab, experiment.upstream)  # In a pool process this reads the cache.
    grid, rows, size = experiment.grid, [], 0
    default, probes = lab.result(experiment, grid.default), grid.probes()
    for setting in map(grid.setting, piece):
        result = lab.call(experiment, setting)
        if setting in probes:  # Called before, so a dependence on the order of calls shows here.
            lab.require_same(experiment, setting, lab.result(experiment, setting), result)
        entries, own_size = apart_from(result, default)
        rows.append(entries)
        Baked.of(lab, experiment).refuse_size(size := size + own_size, limits.BAKED_BYTES)
    return rows, size
