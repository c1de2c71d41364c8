"""Live experiments: recorded once for each combination of choices, and checked against NumPy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorable import limits, live
from explorable.errors import AuthorError
from explorable.lab import runner
from explorable.lab.baking import bake, bake_all, check_repeats, settled
from explorable.lab.controls import Choice, Setting
from explorable.lab.definitions import Definition, Experiment
from explorable.lab.grid import Grid
from explorable.lab.results import Leaves, from_leaves, leaves_of, to_result, with_frames_of


@dataclass(frozen=True)
class Recorded:
    recording: live.Recording
    samples: int
    agreement: live.Agreement


def choices_in(definition: Definition, setting: Setting) -> Setting:
    return {n: setting[n] for n, c in definition.controls.items() if isinstance(c, Choice)}


def choice_grid(experiment: Experiment) -> Grid:
    grid = Grid({n: c for n, c in experiment.controls.items() if isinstance(c, Choice)})
    with experiment.blamed():
        grid.refuse_over(limits.RECORDINGS, f"The choices of `{experiment.name}`", "bake it")
    return grid


def recorded(experiment: Experiment, setting: Setting) -> Recorded:
    """The recording that serves this setting's choices."""
    choices = choices_in(experiment, setting)

    def compute() -> Recorded:
        grid = Grid(experiment.controls, choices)
        check_repeats(experiment, grid.default, settled(experiment, grid.default))
        inputs_at, function = traceable(
            experiment, choices, lambda returned: leaves_of(to_result(experiment.name, returned))
        )
        samples = [inputs_at(sample) for sample in grid.samples()]
        with experiment.blamed():
            with runner.current.tracing_on():
                recording = live.record(function, samples[0])
            return Recorded(recording, len(samples), live.verify(recording, function, samples))

    return runner.current.remember(("recording", choices), [experiment], compute)


def traceable(
    definition: Definition, choices: Setting, outputs: Callable[[Any], Leaves]
) -> tuple[Callable[[Setting], Leaves], Callable[[Leaves], Leaves]]:
    """The definition as a function of flat numeric inputs, and those inputs at any setting.

    A slider or point is an input under its name, an experiment's entry as "experiment/entry".
    """
    bake_all(definition.upstream)
    sources = {n: s for n, s in definition.inputs.items() if isinstance(s, Experiment)}
    split = {name: _fixed_and_moving(source, choices) for name, source in sources.items()}
    moved = {
        n: c for n, c in definition.controls.items() if n in definition.inputs.keys() - choices
    }

    def inputs_at(setting: Setting) -> Leaves:
        inputs = {name: control.argument(setting[name]) for name, control in moved.items()}
        for name, source in sources.items():
            leaves = leaves_of(runner.current.result(source, setting))
            inputs |= {f"{source.name}/{key}": leaves[key] for key in split[name][1]}
        return inputs

    def function(inputs: Leaves) -> Leaves:
        arguments = {}
        for name, source in definition.inputs.items():
            if isinstance(source, Experiment):
                fixed, moving = split[name]
                # As stand-ins, constants too can be indexed by a control.
                leaves = {key: live.adopt(values) for key, values in fixed.items()}
                leaves |= {key: inputs[f"{source.name}/{key}"] for key in moving}
                arguments[name] = from_leaves(source.name, leaves)
                if not source.controls:
                    arguments[name] = with_frames_of(bake(source)[0], arguments[name])
            else:
                arguments[name] = (
                    source.argument(choices[name]) if name in choices else inputs[name]
                )
        return outputs(definition.function(**arguments))

    return inputs_at, function


def _fixed_and_moving(source: Experiment, choices: Setting) -> tuple[Leaves, list[str]]:
    if source.live:
        recording = recorded(source, choices).recording
        return recording.constants, list(recording.outputs)
    baked = bake(source)
    fixed: Leaves = {}
    moving = []
    for key, values in baked.leaves[0].items():
        if not baked.varies(key):
            fixed[key] = values
            continue
        arrays = [np.asarray(leaves.get(key)) for leaves in baked.leaves]
        if len({(a.shape, a.dtype) for a in arrays}) == 1 and arrays[0].dtype.kind in "bif":
            moving.append(key)
        else:
            fixed[key] = AuthorError(
                f"`{source.name}.{key}` is text, or changes its shape or type with the controls, "
                "so a live experiment cannot read it.",
                "Bake this experiment too: remove live=True.",
            )
    return fixed, moving
