"""What every build calls afresh, to see a change that nothing else would show.

A lab that is new or changed is also run in a second process, in another order. If the two
disagree, something in it is unseeded or depends on earlier calls.
"""

from collections.abc import Callable
from pathlib import Path

from explorable.cache.dependencies import THIS_BUILD, digest
from explorable.charts.report import chart_report
from explorable.errors import AuthorError
from explorable.lab.audits import check_default, refuse_oversized_audits
from explorable.lab.definitions import Chart, Definition, Experiment, with_sources
from explorable.lab.outline import outline_of
from explorable.lab.runner import ChangedData, Runner, not_repeated
from explorable.lab.shared_data import Name, is_scalar
from explorable.protocol import Findings


def probe(lab: Runner) -> Findings:
    """The second process starts from the other end, and also calls each function twice."""
    assert lab.source and lab.data
    experiments, second = with_sources(lab.definitions.values()), lab.source.file.second
    refuse_oversized_audits(lab)
    for experiment in experiments:
        lab.evaluator(experiment).refuse_too_large()
    repeats, lab.repeats = lab.repeats, lab.repeats if second else None
    results = {e.name: lab.probe(e, backwards=second) for e in experiments[:: -1 if second else 1]}
    lab.repeats = repeats
    others = {
        name: _outcome(lab, definition)
        for name, definition in lab.definitions.items()
        if not (second or isinstance(definition, Experiment))
    }
    data = {f"{name.file}:{name.name}": state for name, state in lab.data.digests.items()}
    return Findings(lab.source.code_digest(), data, results, others)


def require_agreement(lab: Runner, first: Findings, second: Findings) -> None:
    assert lab.source and lab.data
    data = lab.data
    differing = [
        n for n in data.digests if second.data.get(f"{n.file}:{n.name}") != data.digests[n]
    ]
    results = [
        n
        for n, found in second.results.items()
        if first.results.get(n, found).coarse != found.coarse
    ]
    if THIS_BUILD in lab.source.watcher.dependencies:
        results = []  # The outside world may have changed between the two.
    # A single number or word that differs may be the time, which does no harm.
    bulk = [name for name in differing if not is_scalar(data.value(name))]
    if (differing and lab.source.drew_unseeded) or (bulk and results):
        raise _unseeded([*bulk, *differing])
    if results and not differing:
        raise not_repeated(lab.definitions[results[0]], results[0])


def _outcome(lab: Runner, definition: Definition) -> str:
    call: Callable[..., object] = chart_report if isinstance(definition, Chart) else check_default
    try:
        return digest(call(lab, definition))
    except ChangedData:
        raise
    except AuthorError as error:
        return error.cause  # It is raised again by whatever needs this definition.


def _unseeded(names: list[Name]) -> AuthorError:
    places = [
        (name, line) for name in names if (line := outline_of(name.file).line_that_sets(name.name))
    ]
    name, line = places[0] if places else (names[0], 1)
    return AuthorError(
        f"`{name.name}` differs each time that the lab is imported, so it has no seed.",
        "Draw from np.random.default_rng(0), or pass random_state=0.",
        Path(name.file),
        line,
    )
