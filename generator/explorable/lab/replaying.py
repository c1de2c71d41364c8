"""Replaying chains of recordings at many settings at once."""

from collections.abc import Iterable

import numpy as np

from explorable import live
from explorable.lab.baking import bake
from explorable.lab.controls import Setting
from explorable.lab.definitions import Definition, Experiment
from explorable.lab.grid import Grid
from explorable.lab.recording import recorded
from explorable.lab.results import Leaves

# Elements held at once: 64 MB, long enough to hide Python's cost per operation.
BATCH_ELEMENTS = 8_000_000


class Replay:
    """The least work that yields some "experiment/entry" keys, for one combination of choices."""

    def __init__(
        self, experiments: list[Experiment], keys: Iterable[str], setting: Setting
    ) -> None:
        """`experiments` holds all that the keys may need, each after its sources."""
        wanted = set(keys)
        self.stages: list[tuple[Experiment, list[str], live.Recording | None]] = []
        for experiment in reversed(experiments):
            prefix = f"{experiment.name}/"
            own = sorted(key.removeprefix(prefix) for key in wanted if key.startswith(prefix))
            recording = None
            if own and experiment.live:
                whole = recorded(experiment, setting).recording
                recording = whole.only([key for key in own if key in whole.outputs])
                wanted.update(recording.inputs)
            if own:
                self.stages.insert(0, (experiment, own, recording))

    def batch_length(self, afterwards: int = 0) -> int:
        """`afterwards` is how many elements the caller's own work on one setting holds."""
        held = afterwards + sum(recording.size for _, _, recording in self.stages if recording)
        return max(1, min(20_000, BATCH_ELEMENTS // max(1, held)))

    def run(self, grid: Grid, span: range) -> Leaves:
        """The controls and the wanted entries that vary, each with a leading axis of settings."""
        values: Leaves = grid.columns(span)
        for experiment, keys, recording in self.stages:
            if recording:
                with experiment.blamed():
                    outputs = run_recording(recording, values)
            else:
                places = [experiment.grid.place(grid.setting(at)) for at in span]
                leaves = bake(experiment).leaves
                outputs = {key: np.array([leaves[at][key] for at in places]) for key in keys}
            values |= {f"{experiment.name}/{key}": array for key, array in outputs.items()}
        return values


def run_recording(recording: live.Recording, values: Leaves) -> Leaves:
    if not recording.outputs:
        return {}
    return live.replay(recording, {name: values[name] for name in recording.inputs} or values)


def can_replay(definition: Definition, grid: Grid) -> bool:
    """Recordings serve unless all results are baked anyway, or a pin is unlike their inputs."""
    experiments = [e for e in [*definition.upstream, definition] if isinstance(e, Experiment)]
    for experiment in experiments:
        if not experiment.live and experiment.grid.position(grid.default) is None:
            return False
    for name, value in grid.pinned.items():
        if not np.can_cast(
            np.asarray(value).dtype, np.asarray(grid.controls[name].default).dtype, "same_kind"
        ):
            return False
    return any(e.live for e in experiments) or not any(e.controls for e in experiments)


def replayed_leaves(
    experiments: list[Experiment], grid: Grid, span: range
) -> dict[str, list[Leaves]]:
    """Whole results of live experiments, by name, at each setting of a span."""
    setting = grid.setting(span.start)
    recordings = {e.name: recorded(e, setting).recording for e in experiments}
    keys = [f"{name}/{key}" for name, r in recordings.items() for key in r.outputs]
    values = Replay(with_sources(experiments), keys, setting).run(grid, span)
    return {
        name: [
            recording.constants | {key: values[f"{name}/{key}"][row] for key in recording.outputs}
            for row in range(len(span))
        ]
        for name, recording in recordings.items()
    }


def with_sources(experiments: Iterable[Experiment]) -> list[Experiment]:
    return list(dict.fromkeys(e for last in experiments for e in [*last.upstream, last]))
