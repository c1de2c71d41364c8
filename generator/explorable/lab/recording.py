"""Live experiments: recorded once for each combination of choices, and replayed in batches."""

import functools
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from explorable import limits, live
from explorable.errors import AuthorError
from explorable.lab.baking import Baked, bake_all
from explorable.lab.budget import called_positions
from explorable.lab.controls import Choice, Setting
from explorable.lab.definitions import Definition, Experiment
from explorable.lab.grid import Grid
from explorable.lab.keys import Key
from explorable.lab.results import Leaves, from_leaves, leaves_of, same, to_result, with_entries_of
from explorable.lab.runner import Runner
from explorable.lab.spreading import Piece
from explorable.live.agreement import TOLERANCE, errors

# Elements held at once: 64 MB, long enough to hide Python's cost per operation.
BATCH_ELEMENTS = 8_000_000


class Live:
    def __init__(self, lab: Runner, experiment: Experiment) -> None:
        self.lab, self.experiment, self.grid = lab, experiment, experiment.grid
        self._record = functools.cache(self._record_once)
        self._check = functools.cache(self._check_once)

    @classmethod
    def of(cls, lab: Runner, experiment: Experiment) -> "Live":
        if experiment not in lab.evaluators:
            lab.evaluators[experiment] = cls(lab, experiment)
        found: Live = lab.evaluators[experiment]
        return found

    def stored(self, setting: Setting) -> None:
        """Nothing is: a live experiment has too many settings."""

    def recording(self, setting: Setting) -> live.Recording:
        """The one that serves this setting's choices."""
        return self._record(tuple(choices_in(self.experiment, setting).items()))

    def replays_truly(self, setting: Setting) -> bool:
        """Whether, with this setting's choices, the replay matches the function at a sample."""
        return self._check(tuple(choices_in(self.experiment, setting).items()))

    def over(
        self, grid: Grid, piece: Piece, keys: Sequence[str], called: Container[int] = ()
    ) -> dict[str, Sequence[Any]]:
        """Some leaves, at some positions in another grid that share their choices.

        They come from the function at the `called` positions and wherever the replay is in doubt.
        """
        name, setting = self.experiment.name, grid.setting(piece[0])
        direct = np.array([position in called for position in piece])
        columns: dict[str, Any] = dict.fromkeys(keys, (None,) * len(piece))
        if not direct.all() and can_replay(self.experiment, grid):
            recording = self.recording(setting)
            moving = [Key.of(name, key) for key in keys if key in recording.outputs]
            values, doubtful = Chain(self.lab, self.experiment, moving, setting).replay(grid, piece)
            columns |= {key.leaf: values[key] for key in moving}
            columns |= {k: [v] * len(piece) for k, v in recording.constants.items() if k in keys}
            direct |= doubtful
        else:
            direct[:] = True
        if direct.any():
            columns = {key: list(column) for key, column in columns.items()}
        entries = {key.partition("/")[0] for key in keys}
        for row in np.flatnonzero(direct).tolist():
            leaves = leaves_of(self.lab.result(self.experiment, grid.setting(piece[row])), entries)
            for key in keys:
                columns[key][row] = leaves.get(key)
        return columns

    def _record_once(self, choices: tuple[tuple[str, Any], ...]) -> live.Recording:
        experiment, setting = self.experiment, self.grid.default | dict(choices)
        choice_grid(experiment)
        self.lab.result(experiment, setting)  # The function's own errors come first.
        with self.lab.leaving_data_alone([experiment]), experiment.blamed():
            return record(
                self.lab,
                experiment,
                setting,
                lambda got: leaves_of(to_result(experiment.name, got)),
            )

    def _check_once(self, choices: tuple[tuple[str, Any], ...]) -> bool:
        grid, recording = Grid(self.experiment.controls, dict(choices)), self._record(choices)
        keys = [Key.of(self.experiment.name, key) for key in recording.outputs]
        chain = Chain(self.lab, self.experiment, keys, grid.default)
        for piece in grid.runs(grid.sample(), chain.batch_length()):
            values, doubtful = chain.replay(grid, piece, check=False)
            for row in np.flatnonzero(~doubtful).tolist():
                try:
                    leaves = leaves_of(self.lab.result(self.experiment, grid.setting(piece[row])))
                except AuthorError:
                    return False  # Direct calls will meet this again, if they need that setting.
                if not all(same(leaves.get(key), v) for key, v in recording.constants.items()):
                    return False
                for key in keys:
                    if errors(values[key][row], leaves.get(key.leaf)).max(initial=0) > TOLERANCE:
                        return False
        return True


class Chain:
    """The least work that yields some keys, for one combination of choices."""

    def __init__(
        self,
        lab: Runner,
        last: Definition | Sequence[Definition],
        keys: Iterable[str],
        setting: Setting,
        afterwards: Mapping[str, live.Recording] | None = None,
    ) -> None:
        """The keys are of `last` or upstream of it. `afterwards` are more recordings, by name."""
        self.lab, self.setting = lab, setting
        self.recordings = dict(afterwards or {})
        self.baked: dict[Experiment, list[str]] = {}
        self.live: list[Experiment] = []
        wanted = {Key(k) for k in [*keys, *(k for r in self.recordings.values() for k in r.inputs)]}
        for experiment in reversed(with_sources([last] if isinstance(last, Definition) else last)):
            own = sorted(
                key.leaf for key in wanted if key.leaf and key.experiment == experiment.name
            )
            if own and experiment.live:
                recording = Live.of(lab, experiment).recording(setting).only(own)
                self.recordings = {experiment.name: recording} | self.recordings
                self.live.append(experiment)
                wanted.update(map(Key, recording.inputs))
            elif own:
                self.baked[experiment] = own
        self.controls = {key for key in wanted if not key.leaf}.union(
            *(experiment.controls for experiment in self.baked)
        )
        self.rough = any(recording.rough for recording in self.recordings.values())
        self._outputs = [Key(key) for key in keys]

    def batch_length(self) -> int:
        held = (1 + self.rough) * sum(r.for_numpy.size for r in self.recordings.values())
        return max(1, min(20_000, BATCH_ELEMENTS // max(1, held)))

    def replay(self, grid: Grid, piece: Piece, check: bool = True) -> tuple[Leaves, np.ndarray]:
        """The values by key, with a leading axis of settings, and at which they are in doubt."""
        count = len(piece)
        values, failed, doubtful = self._in_numpy(grid, piece, self.rough)
        for key in self._outputs if self.rough else []:
            spread = errors(values[key][count:], values[key][:count], per_row=True)
            doubtful |= spread.reshape(count, -1).max(axis=1, initial=0) > TOLERANCE
        if check and not all(Live.of(self.lab, e).replays_truly(self.setting) for e in self.live):
            doubtful[:] = True
        return {key: column[:count] for key, column in values.items()}, doubtful | failed

    def failures(self, grid: Grid, piece: Piece) -> np.ndarray:
        return np.asarray(self._in_numpy(grid, piece, paired=False)[1])

    def replay_in_page(self, grid: Grid, piece: Piece, mode: str) -> Leaves:
        values = self._inputs(grid, piece)
        for name, recording in self.recordings.items():
            outputs = live.replay_in_page(recording, values, mode)
            values |= {Key.of(name, key): column for key, column in outputs.items()}
        return values

    def _in_numpy(self, grid: Grid, piece: Piece, paired: bool) -> tuple[Leaves, Any, Any]:
        values = self._inputs(grid, piece)
        if paired:
            values = {key: np.concatenate([column, column]) for key, column in values.items()}
        failed, at_edge = np.zeros((2, len(piece)), bool)
        for name, recording in self.recordings.items():
            replayed = live.replay(recording, values, paired)
            values |= {Key.of(name, key): column for key, column in replayed.outputs.items()}
            failed |= replayed.failed
            at_edge |= replayed.at_edge
        return values, failed, at_edge

    def _inputs(self, grid: Grid, piece: Piece) -> Leaves:
        values: Leaves = grid.columns(piece)
        for experiment, keys in self.baked.items():
            columns = Baked.of(self.lab, experiment).over(grid, piece, keys)
            values |= {Key.of(experiment.name, key): np.array(c) for key, c in columns.items()}
        return values


def with_sources(definitions: Iterable[Definition]) -> list[Experiment]:
    """The experiments among them and upstream of them, each after its sources."""
    chain = dict.fromkeys(e for last in definitions for e in [*last.upstream, last])
    return [each for each in chain if isinstance(each, Experiment)]


def choices_in(definition: Definition, setting: Setting) -> Setting:
    return {n: setting[n] for n, c in definition.controls.items() if isinstance(c, Choice)}


def choice_grid(experiment: Experiment) -> Grid:
    grid = Grid({n: c for n, c in experiment.controls.items() if isinstance(c, Choice)})
    with experiment.blamed():
        grid.refuse_over(limits.RECORDINGS, f"The choices of `{experiment.name}`", "bake it")
    return grid


def can_replay(definition: Definition, grid: Grid) -> bool:
    """Recordings serve unless all results are baked anyway, or a pin is unlike their inputs."""
    experiments = with_sources([definition])
    if any(not e.live and e.grid.position(grid.default) is None for e in experiments):
        return False
    for name, value in grid.pinned.items():
        pin, default = np.asarray(value), np.asarray(grid.controls[name].default)
        if pin.shape != default.shape or not np.can_cast(pin.dtype, default.dtype, "same_kind"):
            return False
    return any(e.live for e in experiments) or not any(e.controls for e in experiments)


def affordable(lab: Runner, users: Sequence[Definition], grid: Grid) -> list[int]:
    """The positions at which the budget allows these functions themselves to be called."""
    chain = [experiment for experiment in with_sources(users) if experiment.live]

    def call() -> None:
        results: dict[Experiment, Any] = {}

        def result_of(source: Experiment, setting: Setting) -> Any:
            return results[source] if source.live else baked[source]

        for each in dict.fromkeys([*chain, *users]):
            with each.blamed(grid.default):
                if isinstance(each, Experiment):
                    results[each] = each.compute(default, result_of)
                else:
                    each.call(default, result_of)

    default = grid.default
    baked = {e: lab.result(e, default) for e in with_sources(users) if not e.live}
    with lab.leaving_data_alone(users):
        return called_positions(
            grid, call, lambda: [Live.of(lab, e).recording(default) for e in chain]
        )


def record(
    lab: Runner, definition: Definition, setting: Setting, outputs: Callable[[Any], Leaves]
) -> live.Recording:
    """A slider or point is an input under its name, and an experiment's entry under its key."""
    bake_all(lab, definition.upstream)
    split = {source: _fixed_and_moving(lab, source, setting) for source in definition.sources}
    results = {source: lab.result(source, setting) for source in definition.sources}
    examples: Leaves = {}
    for name, source in definition.inputs.items():
        if isinstance(source, Experiment):
            leaves = leaves_of(results[source])
            examples |= {Key.of(source.name, key): leaves[key] for key in split[source][1]}
        elif not isinstance(source, Choice):
            examples[name] = source.argument(setting[name])

    def argument(name: str, inputs: Leaves) -> Any:
        source = definition.inputs[name]
        if not isinstance(source, Experiment):
            return inputs[name] if name in inputs else source.argument(setting[name])
        fixed, moving = split[source]
        # As stand-ins, constants too can be indexed by a control.
        leaves = {key: live.adopt(values) for key, values in fixed.items()}
        leaves |= {key: inputs[Key.of(source.name, key)] for key in moving}
        changing = [*moving, *(key for key, v in fixed.items() if isinstance(v, AuthorError))]
        still = set(results[source]) - {key.partition("/")[0] for key in changing}
        return with_entries_of(results[source], from_leaves(source.name, leaves), still)

    def function(inputs: Leaves) -> Leaves:
        return outputs(definition.function(**{n: argument(n, inputs) for n in definition.inputs}))

    return live.record(function, examples)


def _fixed_and_moving(
    lab: Runner, source: Experiment, setting: Setting
) -> tuple[Leaves, list[str]]:
    if source.live:
        recording = Live.of(lab, source).recording(setting)
        return recording.constants, list(recording.outputs)
    baked = Baked.of(lab, source)
    fixed: Leaves = {}
    moving = []
    for key, values in baked.leaves[0].items():
        if not baked.varies(key):
            fixed[key] = values
            continue
        arrays = [np.asarray(leaves.get(key)) for leaves in baked.leaves]
        alike = len({(a.shape, a.dtype) for a in arrays}) == 1
        if alike and arrays[0].dtype in (float, int, bool):
            moving.append(key)
        else:
            fixed[key] = AuthorError(
                f"`{Key.of(source.name, key).written}` is not float64, int64 or bool, or changes "
                "its shape or type with the controls, so a live experiment cannot read it.",
                "Bake this experiment too: remove live=True.",
            )
    return fixed, moving
