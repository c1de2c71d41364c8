"""Live experiments: recorded once for each combination of choices, and replayed in batches."""

import functools
import math
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorable import limits, live
from explorable.controls.base import Setting
from explorable.controls.grid import Grid
from explorable.errors import AuthorError
from explorable.lab.baked import Baked
from explorable.lab.chain import Chain, can_replay
from explorable.lab.comparison import compare
from explorable.lab.definitions import Definition, Experiment
from explorable.lab.evaluator import Evaluator, Need
from explorable.lab.pieces import Piece
from explorable.lab.runner import Runner
from explorable.lab.variants import variant
from explorable.live.agreement import TOLERANCE, errors
from explorable.protocol import Key, Payload
from explorable.results.entries import (
    Leaves,
    Result,
    entry_name,
    from_leaves,
    leaves_of,
    same,
    to_result,
    with_entries_of,
)
from explorable.results.transfer import encode, pack
from explorable.results.trim import trimmed_recording, trimmed_results
from explorable.system.blame import author_scopes

# Fewer numbers than this are in many recordings by coincidence.
FEW_NUMBERS = 5
MOST_NUMBERS_INLINE = 10_000


def evaluator_for(lab: Runner, experiment: Experiment) -> Evaluator:
    """With no control there is only one setting, so nothing to replay."""
    return (Live if experiment.live and experiment.controls else Baked)(lab, experiment)


class Live(Evaluator):
    replays = True

    def __init__(self, lab: Runner, experiment: Experiment) -> None:
        self.lab, self.experiment, self.grid = lab, experiment, experiment.grid
        self._record = functools.cache(self._record_once)
        self._check = functools.cache(self._check_once)

    def refuse_too_large(self, kept: Callable[[Result], Leaves] | None = None) -> None:
        subject = f"The choices of `{self.experiment.name}`"
        with self.experiment.blamed():
            self.grid.choices.refuse_over(limits.RECORDINGS, subject, "bake it")

    def prepare(self, pinned: Setting) -> None:
        """Recordings are made as they are needed."""

    def stored(self, setting: Setting) -> None:
        return None

    def some_results(self) -> Iterable[Result]:
        return (self.lab.result(self.experiment, self.grid.setting(p)) for p in self.grid.sample())

    def recording(self, setting: Setting) -> live.Recording:
        return self._record(tuple(self.experiment.choices(setting).items()))

    def serves_replay(self, grid: Grid) -> bool:
        return True

    def replays_truly(self, setting: Setting) -> bool:
        return self._check(tuple(self.experiment.choices(setting).items()))

    def as_input(self, setting: Setting) -> tuple[Leaves, list[str]]:
        return self.recording(setting).constants, list(self.recording(setting).outputs)

    def rows(self, grid: Grid) -> list[Leaves]:
        rows = []
        for span in grid.spans(grid.size):
            first = self.lab.result(self.experiment, grid.setting(span[0]))
            columns = self.over(grid, span, list(leaves_of(first)))
            rows += [
                {k: c[n] for k, c in columns.items() if c[n] is not None} for n in range(len(span))
            ]
        return rows

    def over(
        self, grid: Grid, piece: Piece, leaves: Sequence[str], called: Container[int] = ()
    ) -> dict[str, Sequence[Any]]:
        """Wherever the replay is in doubt, they come from the function too."""
        name, setting = self.experiment.name, grid.setting(piece[0])
        direct = np.array([position in called for position in piece])
        columns: dict[str, Any] = dict.fromkeys(leaves, (None,) * len(piece))
        if not direct.all() and can_replay(self.lab, self.experiment, grid):
            recording = self.recording(setting)
            moving = [Key.of(name, key) for key in leaves if key in recording.outputs]
            values, doubtful = Chain(self.lab, self.experiment, moving, setting).replay(grid, piece)
            columns |= {key.leaf: values[key] for key in moving}
            columns |= {k: [v] * len(piece) for k, v in recording.constants.items() if k in leaves}
            direct |= doubtful
        else:
            direct[:] = True
        if direct.any():
            columns = {key: list(column) for key, column in columns.items()}
        entries = set(map(entry_name, leaves))
        for row in np.flatnonzero(direct).tolist():
            found = leaves_of(self.lab.result(self.experiment, grid.setting(piece[row])), entries)
            for key in leaves:
                columns[key][row] = found.get(key)
        return columns

    def payload(self, need: Need, into: Payload) -> dict[str, Any]:
        lab, experiment, grid, choices = self.lab, self.experiment, self.grid, self.grid.choices
        whole = need.whole | {quote.key.leaf for quote in need.quotes}
        recordings, read = [], set(whole)
        for chosen in map(choices.setting, range(choices.size)):
            recording = self.recording(chosen)
            shapes = {key: shape for key, (shape, _) in recording.outputs.items()}
            constants, outputs = trimmed_recording(recording.constants, shapes, need.tables, whole)
            recordings.append(replace(recording.only(outputs), constants=constants))
            read.update(outputs, constants)
        comparison = compare(lab, experiment, sorted(read), need.quotes)
        into.samples += comparison.compared
        into.settings += grid.size
        into.corrected += len(comparison.differing)
        into.carried.setdefault("the code and constants", []).append(experiment.name)
        for what, whose in self._data_in(recordings):
            into.carried.setdefault(what, []).append(whose)
        trials = need.trials or bool(need.quotes and not comparison.complete)
        default = choices.place({name: grid.default[name] for name in choices.controls})
        variants = [
            variant(recording, comparison.whole, trials, number == default, into)
            for number, recording in enumerate(recordings)
        ]
        sent = comparison.differing
        # So that the page need not open with a slow run.
        numbers = sum(math.prod(shape) for shape, _ in recordings[default].outputs.values())
        if variants[default]["plain"]["slow"] and numbers <= MOST_NUMBERS_INLINE:
            sent = sorted({*sent, grid.place(grid.default)})
        results = (lab.result(experiment, grid.setting(place)) for place in sent)
        rows = trimmed_results(list(map(leaves_of, results)), need.tables, whole)
        corrections = dict(zip(sent, rows, strict=True))
        initial = corrections.pop(grid.place(grid.default), None)
        return {
            "choices": list(choices.free),
            "variants": variants,
            "sampled": not comparison.complete,
            "initial": initial and {key: encode(values) for key, values in initial.items()},
            # As text, because positions may pass 2**53.
            "corrected": list(map(str, corrections)),
            **pack(list(corrections.values()), into.pieces),
        }

    def _data_in(self, recordings: list[live.Recording]) -> Iterator[tuple[str, str]]:
        """For the author: the arrays whose numbers its recordings hold, and how many others."""
        tables = (n.detail for r in recordings for n in r.for_page.nodes if n.op == "constant")
        held = np.unique(np.frombuffer(b"".join(tables)))
        candidates = dict(self.lab.data.arrays()) if self.lab.data else {}
        for source in self.experiment.sources:
            fixed = self.lab.evaluator(source).as_input(self.grid.default)[0]
            candidates |= {Key.of(source.name, leaf).written: v for leaf, v in fixed.items()}
        others = held
        for name, values in candidates.items():
            if np.asarray(values).dtype.kind in "iuf":
                distinct = np.unique(values)
                if len(distinct) >= FEW_NUMBERS and np.isin(distinct, held).mean() > 0.5:
                    others = np.setdiff1d(others, distinct)
                    yield "the numbers", name
        if len(others) >= 4 * FEW_NUMBERS:
            yield "other data in the constants", f"{self.experiment.name} ({len(others):,} numbers)"

    def _record_once(self, choices: tuple[tuple[str, Any], ...]) -> live.Recording:
        experiment, setting = self.experiment, self.grid.default | dict(choices)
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


def record(
    lab: Runner, definition: Definition, setting: Setting, outputs: Callable[[Any], Leaves]
) -> live.Recording:
    """A slider or point is an input under its name, and an experiment's entry under its key."""
    lab.prepare(definition.upstream)
    split = {source: lab.evaluator(source).as_input(setting) for source in definition.sources}
    results = {source: lab.result(source, setting) for source in definition.sources}
    examples: Leaves = {}
    for name, source in definition.inputs.items():
        if isinstance(source, Experiment):
            leaves = leaves_of(results[source])
            examples |= {Key.of(source.name, key): leaves[key] for key in split[source][1]}
        elif not source.branches:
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
        still = set(results[source]) - set(map(entry_name, changing))
        return with_entries_of(results[source], from_leaves(source.name, leaves), still)

    def function(inputs: Leaves) -> Leaves:
        return outputs(definition.function(**{n: argument(n, inputs) for n in definition.inputs}))

    return live.record(function, examples, author_scopes())
