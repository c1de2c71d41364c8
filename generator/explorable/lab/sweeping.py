"""`sweep`: an experiment's scalar entries at every setting, as a table."""

import functools
from typing import Any

import numpy as np

from explorable import limits
from explorable.errors import AuthorError
from explorable.lab import runner
from explorable.lab.baking import bake_all, settled, spans_of
from explorable.lab.controls import Choice, Point, Setting
from explorable.lab.definitions import Experiment
from explorable.lab.grid import Grid
from explorable.lab.recording import recorded
from explorable.lab.replaying import Replay, can_replay, with_sources
from explorable.lab.results import Leaves, Table, leaves_of
from explorable.live import is_traced


class ImportedFarEnough(BaseException):
    """Ends a pool process's import at the module-level sweep it is there to help with."""


def sweep(experiment: Experiment, /, **pinned: Any) -> Table:
    """A table with a row per setting, and a column for each free control and scalar entry."""
    lab = runner.current
    if not isinstance(experiment, Experiment):
        raise AuthorError("`sweep` takes an experiment.", "Pass its name, as in sweep(descent).")
    if any(map(is_traced, pinned.values())):
        raise AuthorError("A live experiment cannot sweep.", "Bake this one: remove live=True.")
    if lab.sweeps_while_importing is not None and lab.file:
        lab.sweeps_while_importing += 1
        lab.baked.clear()  # Module-level code may have changed what they read.
        if lab.sweeps_while_importing == lab.stop_importing_at:
            raise ImportedFarEnough
    grid = Grid(experiment.controls, experiment.accept(pinned))
    replays = experiment.live and can_replay(experiment, grid)
    limit = limits.REPLAYED_SETTINGS if replays else limits.CALLED_SETTINGS
    grid.refuse_over(limit, f"The sweep of `{experiment.name}`", "pin it by keyword")
    if replays:
        spans = list(grid.spans(_scalar_replay(experiment, grid.default).batch_length()))
    else:
        settled(experiment, grid.default)
        bake_all(with_sources([experiment]), grid.pinned)
        spans = spans_of(grid)
    work = functools.partial(_replay_span if replays else _call_span, experiment, grid.pinned)
    pieces = lab.spread(("sweep", grid.pinned), [experiment], work, spans)
    names = [name for name in pieces[0] if all(name in piece for piece in pieces)]
    entries = {name: np.concatenate([piece[name] for piece in pieces]) for name in names}
    if lab.sweeps_while_importing is not None:
        lab.baked.clear()
    return Table(_control_columns(grid) | entries)


def _control_columns(grid: Grid) -> Leaves:
    values, columns = grid.columns(range(grid.size)), {}
    for name, control in grid.free.items():
        if isinstance(control, Point):
            columns[f"{name}_x"], columns[f"{name}_y"] = values[name].T
        elif isinstance(control, Choice):
            columns[name] = np.array([control.plain(label) for label in values[name]])
        else:
            columns[name] = values[name]
    return columns


def _scalars(leaves: Leaves) -> Leaves:
    return {key: value for key, value in leaves.items() if "/" not in key and not np.ndim(value)}


def _scalar_replay(experiment: Experiment, setting: Setting) -> Replay:
    outputs = recorded(experiment, setting).recording.outputs
    names = [key for key, (shape, _) in outputs.items() if "/" not in key and not shape]
    return Replay(with_sources([experiment]), [f"{experiment.name}/{n}" for n in names], setting)


def _replay_span(experiment: Experiment, pinned: Setting, span: range) -> Leaves:
    grid = Grid(experiment.controls, pinned)
    setting, prefix = grid.setting(span.start), f"{experiment.name}/"
    values = _scalar_replay(experiment, setting).run(grid, span)
    constants = _scalars(recorded(experiment, setting).recording.constants)
    columns = {k.removeprefix(prefix): v for k, v in values.items() if k.startswith(prefix)}
    return columns | {name: np.full(len(span), value) for name, value in constants.items()}


def _call_span(experiment: Experiment, pinned: Setting, span: range) -> Leaves:
    grid = Grid(experiment.controls, pinned)
    bake_all(with_sources([experiment]), pinned)
    rows = [_scalars(leaves_of(runner.current.result(experiment, grid.setting(at)))) for at in span]
    names = [name for name in rows[0] if all(name in row for row in rows)]
    return {name: np.array([row[name] for row in rows]) for name in names}
