"""Checking every claim at every setting it reaches."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorable import limits, live
from explorable.errors import AuthorError, AuthorErrors
from explorable.lab import runner
from explorable.lab.baking import bake_all, settled, spans_of
from explorable.lab.controls import Setting
from explorable.lab.definitions import Audit, Experiment
from explorable.lab.grid import describe
from explorable.lab.listing import listing
from explorable.lab.recording import choices_in, recorded, traceable
from explorable.lab.replaying import Replay, can_replay, replayed_leaves, run_recording
from explorable.lab.reports import AuditReport
from explorable.lab.results import Result, from_leaves

# Up to this many settings, calling the author's own functions is as quick as recording them.
FEW_SETTINGS = 100


@dataclass(frozen=True)
class Tally:
    checks: int = 0
    passed: int = 0
    first_failure: Setting | None = None

    def __add__(self, other: "Tally") -> "Tally":
        failure = self.first_failure if self.passed < self.checks else other.first_failure
        return Tally(self.checks + other.checks, self.passed + other.passed, failure)


def refuse_oversized_audits() -> None:
    for audit in Audit.made:
        limit = limits.REPLAYED_SETTINGS if _replays(audit) else limits.CALLED_SETTINGS
        _refuse_over(audit, limit)


def run_audits() -> list[AuditReport]:
    # Audits over one grid share each replay of their experiments.
    groups: dict[object, list[Audit]] = {}
    for audit in Audit.made:
        alike = (list(audit.grid.free), audit.grid.pinned) if _replays(audit) else audit.name
        groups.setdefault(repr(alike), []).append(audit)
    tallies: dict[Audit, Tally] = {}
    errors = list(_faulty_experiments())
    for group in groups.values():
        try:
            tallies |= zip(group, _tally_group(group), strict=True)
        except AuthorError as error:
            errors.append(error)
    errors += [_refuted(audit, t) for audit, t in tallies.items() if t.passed < t.checks]
    if errors:
        raise AuthorErrors(errors)
    return [
        AuditReport(
            audit.name,
            audit.summary,
            describe(audit.grid.pinned),
            audit.grid.size,
            tallies[audit].checks,
            tallies[audit].passed,
            listing([audit], follow=False),
        )
        for audit in Audit.made
    ]


def _faulty_experiments() -> Iterator[AuthorError]:
    """Every experiment runs at least at its default, even one that nothing reads yet."""
    for experiment in runner.current.definitions.values():
        if isinstance(experiment, Experiment):
            try:
                (recorded if experiment.live else settled)(experiment, experiment.grid.default)
            except AuthorError as error:
                yield error


def _tally_group(audits: list[Audit]) -> list[Tally]:
    lab, grid = runner.current, audits[0].grid

    def try_samples() -> list[Tally]:
        """The author's functions are the truth, so they are called too, and first."""
        for source in dict.fromkeys(e for audit in audits for e in audit.upstream):
            settled(source, grid.default)
        samples = grid.samples() if _replays(audits[0]) else [grid.default]
        return [
            sum((_check(a, setting, lab.result) for setting in samples), Tally()) for a in audits
        ]

    bake_all(e for audit in audits for e in audit.upstream if not e.controls)
    sampled = lab.remember("audit samples", audits, try_samples)
    if _replays(audits[0]):
        recordings, replay = _plan(tuple(audits), tuple(grid.default.items()))
        longest = replay.batch_length(max((r.size for r in recordings if r), default=0))
        if not all(recordings):  # Calls are slow, so keep the pieces as short as a baked sweep's.
            longest = min(longest, len(spans_of(grid)[0]))
        spans = list(grid.spans(longest))
        pieces = lab.spread("audit", audits, functools.partial(_replay_span, audits), spans)
    else:
        bake_all(audits[0].upstream, grid.pinned)
        pieces = lab.spread(
            "audit", audits, functools.partial(_call_span, audits[0]), spans_of(grid)
        )
    totals = [sum(column, Tally()) for column in zip(*pieces, strict=True)]
    return [
        sample if total.passed == total.checks and sample.passed < sample.checks else total
        for sample, total in zip(sampled, totals, strict=True)
    ]


def _call_span(audit: Audit, span: range) -> list[Tally]:
    bake_all(audit.upstream, audit.grid.pinned)  # In a pool process this reads the cache.
    checked = (_check(audit, audit.grid.setting(at), runner.current.result) for at in span)
    return [sum(checked, Tally())]


def _replay_span(audits: list[Audit], span: range) -> list[Tally]:
    grid = audits[0].grid
    choices = choices_in(audits[0], grid.setting(span.start))
    recordings, replay = _plan(tuple(audits), tuple((grid.default | choices).items()))
    values, tallies = replay.run(grid, span), []
    for audit, recording in zip(audits, recordings, strict=True):
        if recording is None:
            tallies.append(_check_each_replayed(audit, span))
            continue
        checks = run_recording(recording, values)["checks"].reshape(len(span), -1)
        failure = grid.setting(span[int(np.argmin(checks.all(axis=1)))])
        tallies.append(Tally(checks.size, int(checks.sum()), failure))
    return tallies


@functools.cache
def _plan(
    audits: tuple[Audit, ...], setting: tuple[tuple[str, Any], ...]
) -> tuple[list[live.Recording | None], Replay]:
    recordings = [_record(audit, dict(setting)) for audit in audits]
    keys = [key for recording in recordings if recording for key in recording.inputs]
    experiments = list(dict.fromkeys(e for audit in audits for e in audit.upstream))
    return recordings, Replay(experiments, keys, dict(setting))


def _record(audit: Audit, setting: Setting) -> live.Recording | None:
    """An audit may be any Python; one that cannot be recorded is called at each setting."""
    inputs_at, function = traceable(
        audit, choices_in(audit, setting), lambda returned: {"checks": live.as_array(returned)}
    )

    def compute() -> live.Recording | None:
        inputs = inputs_at(setting)
        try:
            with runner.current.tracing_on():
                recording = live.record(function, inputs)
        except Exception:
            return None
        shape, kind = recording.outputs.get("checks", (None, None))
        return recording if kind == np.bool and shape == function(inputs)["checks"].shape else None

    recording = runner.current.remember(("recording", setting), [audit], compute)
    if recording is None:
        _refuse_over(audit, limits.CALLED_SETTINGS)
    return recording


def _check_each_replayed(audit: Audit, span: range) -> Tally:
    sources = [s for s in audit.inputs.values() if isinstance(s, Experiment) and s.live]
    leaves = replayed_leaves(sources, audit.grid, span)

    def result_of(row: int, source: Experiment, setting: Setting) -> Result:
        if source.live:
            return from_leaves(source.name, leaves[source.name][row])
        return runner.current.result(source, setting)

    settings = enumerate(map(audit.grid.setting, span))
    checked = (_check(audit, at, functools.partial(result_of, row)) for row, at in settings)
    return sum(checked, Tally())


def _check(audit: Audit, setting: Setting, result_of: Any) -> Tally:
    with audit.blamed(setting):
        returned = audit.call(setting, result_of)
        checks = np.asarray(returned)
    if checks.dtype != bool or not checks.size:
        found = "an empty array" if not checks.size else f"{checks.dtype} values"
        where = f" at {describe(setting)}" if setting else ""
        raise audit.error(
            f"The audit `{audit.name}` returned {'nothing' if returned is None else found}{where}.",
            "Return a boolean or an array of them, such as np.isclose(a, b).",
        )
    return Tally(checks.size, int(checks.sum()), setting)


def _replays(audit: Audit) -> bool:
    return audit.grid.size > FEW_SETTINGS and can_replay(audit, audit.grid)


def _refuse_over(audit: Audit, limit: int) -> None:
    with audit.blamed():
        audit.grid.refuse_over(limit, f"The audit `{audit.name}`", "pin it: @audit(name=value)")


def _refuted(audit: Audit, tally: Tally) -> AuthorError:
    where = f" at {describe(tally.first_failure)}" if tally.first_failure else ""
    return audit.error(
        f"The audit `{audit.name}` is false{where}: “{audit.summary}”",
        f"{tally.checks - tally.passed:,} of {tally.checks:,} checks fail. "
        "Correct the claim or the experiment.",
    )
