"""Baked experiments: any Python, run at every setting."""

import functools
from collections.abc import Callable, Iterable

import numpy as np

from explorable import limits
from explorable.lab import runner
from explorable.lab.controls import Setting
from explorable.lab.definitions import Experiment
from explorable.lab.grid import Grid, describe
from explorable.lab.results import Leaves, Result, leaves_of, same

# Enough pieces to share between cores and to lose little when interrupted.
PIECES, LONGEST_PIECE = 64, 500


class Baked:
    """An experiment's results at every setting, in grid order."""

    def __init__(self, results: list[Result]) -> None:
        self._results = results

    def __getitem__(self, position: int) -> Result:
        return self._results[position]

    @functools.cached_property
    def leaves(self) -> list[Leaves]:
        return [leaves_of(result) for result in self._results]

    @functools.cache  # noqa: B019 - both last as long as the process
    def varies(self, key: str) -> bool:
        first = self.leaves[0].get(key)
        return not all(same(first, leaves.get(key)) for leaves in self.leaves)


def spans_of(grid: Grid) -> list[range]:
    length = min(LONGEST_PIECE, max(1, grid.size // PIECES))
    return [range(start, min(start + length, grid.size)) for start in range(0, grid.size, length)]


def settled(experiment: Experiment, setting: Setting) -> Result:
    """The result at one setting, kept between builds, from a function seen to repeat itself."""
    lab = runner.current
    setting = {name: setting[name] for name in experiment.controls}

    def compute() -> Result:
        bake_all(source for source in experiment.upstream if not source.controls)
        result = lab.run(experiment, setting)
        check_repeats(experiment, setting, result)
        return result

    return lab.remember(("result", setting), [experiment], compute)


def bake(experiment: Experiment) -> Baked:
    lab, grid = runner.current, experiment.grid
    if experiment in lab.baked:
        return lab.baked[experiment]
    refuse_oversized(experiment, limits.BAKED_BYTES, lambda key: True)
    bake_all(experiment.upstream)
    results = [settled(experiment, grid.default)]
    if grid.size > 1:
        work = functools.partial(_run_span, experiment)
        pieces = lab.spread("bake", [experiment], work, spans_of(grid))
        results = [result for piece in pieces for result in piece]

        def spot_check() -> None:
            for setting in grid.samples()[:4]:
                check_repeats(experiment, setting, results[grid.place(setting)])

        lab.remember("spot check", [experiment], spot_check)
    lab.baked[experiment] = Baked(results)
    return lab.baked[experiment]


def bake_all(experiments: Iterable[Experiment], pinned: Setting | None = None) -> None:
    """Bake those that the coming work would otherwise run at every setting anyway."""
    for experiment in experiments:
        if not experiment.live and not experiment.controls.keys() & (pinned or {}).keys():
            bake(experiment)


def refuse_oversized(experiment: Experiment, limit: int, counts: Callable[[str], bool]) -> None:
    """Judge the size of all results from two of them, before the sweep starts."""
    grid = experiment.grid
    with experiment.blamed():
        alternative = "use @experiment(live=True)"
        grid.refuse_over(limits.CALLED_SETTINGS, f"`{experiment.name}`", alternative)
    leaves = leaves_of(settled(experiment, grid.default))
    sizes = {key: 8 * np.size(values) for key, values in leaves.items() if counts(key)}
    if grid.size > 1 and grid.size * sum(sizes.values()) > limit:
        other = leaves_of(settled(experiment, grid.samples()[-1]))
        total = grid.size * sum(
            n for key, n in sizes.items() if not same(leaves[key], other.get(key))
        )
        if total > limit:
            raise experiment.error(
                f"`{experiment.name}` would make {total / 1e6:,.0f} MB over its {grid.size:,} "
                f"settings; the limit is {limit / 1e6:,.0f} MB.",
                f"Coarsen {grid.largest()}, return less, or {alternative}.",
            )


def check_repeats(experiment: Experiment, setting: Setting, result: Result) -> None:
    first, second = leaves_of(result), leaves_of(runner.current.run(experiment, setting))
    for key in first | second:
        if not same(first.get(key), second.get(key)):
            where = f" at {describe(setting)}" if setting else ""
            raise experiment.error(
                f"`{experiment.name}.{key.replace('/', '.')}` gave two different results{where}.",
                "Seed any generator inside the function, as in np.random.default_rng(0), "
                "and keep no state between calls.",
            )


def _run_span(experiment: Experiment, span: range) -> list[Result]:
    bake_all(experiment.upstream)  # In a pool process this reads the cache.
    return [runner.current.run(experiment, experiment.grid.setting(at)) for at in span]
