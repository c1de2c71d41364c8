"""The results a page uses: recordings for live experiments, arrays for baked ones."""

import inspect
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from explorable import limits
from explorable.lab.arrays import to_array
from explorable.lab.baking import Baked, varies
from explorable.lab.comparing import compare
from explorable.lab.definitions import Experiment
from explorable.lab.grid import Grid, at
from explorable.lab.keys import Key
from explorable.lab.packing import BYTES_AS_TEXT, encode, kind_of, pack
from explorable.lab.picking import pick
from explorable.lab.recording import Live, choice_grid, with_sources
from explorable.lab.reports import ChartReport, Quote, Shipment
from explorable.lab.results import Leaves, Result, leaves_of, size_in_bytes, table_in
from explorable.lab.runner import Runner
from explorable.lab.trimming import (
    PLACEHOLDER,
    Uses,
    table_uses,
    trimmed_recording,
    trimmed_results,
)
from explorable.live import Recording


class _Need(NamedTuple):
    """What a page reads of one experiment."""

    # Leaves that are read as they are: by a recording, or as a chart's parameter.
    whole: set[str]
    tables: Uses
    quotes: list[Quote]


def ship(lab: Runner, charts: list[ChartReport], quotes: list[Quote]) -> Shipment:
    shipment, uses = Shipment(), table_uses(charts)
    wanted = {Key(key) for chart in charts for key in chart.signals.values()}
    names = {key.experiment for key in [*wanted, *(quote.key for quote in quotes)] if key.leaf}
    # Last first, since what a recording reads is wanted of the experiments before it.
    for experiment in reversed(with_sources(lab.definitions[n] for n in sorted(names | set(uses)))):
        name = experiment.name
        need = _Need(
            {key.leaf for key in wanted if key.leaf and key.experiment == name},
            uses.get(name, {}),
            [quote for quote in quotes if quote.key.experiment == name],
        )
        if not any(need):
            continue
        packed = (_live if experiment.live else _baked)(lab, experiment, need, shipment)
        wanted.update(Key(k) for variant in packed.get("variants", []) for k in variant["inputs"])
        shipment.experiments[name] = packed | {"controls": list(experiment.grid.free)}
    return shipment


def leaves_over(lab: Runner, experiment: Experiment, grid: Grid) -> list[Leaves]:
    """Whole results at every setting of a grid that is part of the experiment's own."""
    if not experiment.live:
        baked = Baked.of(lab, experiment).leaves
        return [baked[experiment.grid.place(grid.setting(at))] for at in range(grid.size)]
    keys, rows = list(leaves_of(lab.result(experiment, experiment.grid.default))), []
    for span in grid.spans(grid.size):
        columns = Live.of(lab, experiment).over(grid, span, keys)
        rows += [{k: v for k in keys if (v := columns[k][n]) is not None} for n in range(len(span))]
    return rows


def _live(lab: Runner, experiment: Experiment, need: _Need, shipment: Shipment) -> dict[str, Any]:
    grid, choices = experiment.grid, choice_grid(experiment)
    whole = need.whole | {quote.key.leaf for quote in need.quotes}
    recordings, read = [], set(whole)
    for chosen in map(choices.setting, range(choices.size)):
        recording = Live.of(lab, experiment).recording(chosen)
        shapes = {key: shape for key, (shape, _) in recording.outputs.items()}
        constants, outputs = trimmed_recording(recording.constants, shapes, need.tables, whole)
        recordings.append(replace(recording.only(outputs), constants=constants))
        read.update(outputs, constants)
    comparison = compare(lab, experiment, sorted(read), need.quotes)
    shipment.samples += comparison.compared
    shipment.settings += grid.size
    shipment.corrected += len(comparison.differing)
    shipment.carried.append(f"{experiment.name} (live{_data_read(experiment)})")
    results = (lab.result(experiment, grid.setting(place)) for place in comparison.differing)
    rows = trimmed_results(list(map(leaves_of, results)), need.tables, whole)
    corrections = dict(zip(comparison.differing, rows, strict=True))
    initial = corrections.pop(grid.place(grid.default), None)
    return {
        "choices": list(choices.free),
        "variants": [_variant(recording, comparison.whole) for recording in recordings],
        "sampled": not comparison.complete,
        "initial": initial and {key: encode(values) for key, values in initial.items()},
        # As text, because positions may pass 2**53.
        "corrected": list(map(str, corrections)),
        **pack(list(corrections.values()), shipment.pieces),
    }


def _variant(recording: Recording, integers: set[str]) -> dict[str, Any]:
    return {
        "program": recording.to_json(),
        "inputs": list(recording.inputs),
        "outputs": {
            key: {"kind": "int" if key in integers else kind_of(np.zeros(0, kind)), "shape": shape}
            for key, (shape, kind) in recording.outputs.items()
        },
        "constants": {key: encode(values) for key, values in recording.constants.items()},
        "rough": recording.rough,
    }


def _data_read(experiment: Experiment) -> str:
    """The module-level arrays and tables that its code names, which its recording may hold."""
    scope, names, functions = experiment.source.__globals__, set[str](), [experiment.source]
    for function in functions:
        codes = [function.__code__]
        for code in codes:
            codes += filter(inspect.iscode, code.co_consts)
            for name in set(code.co_names) & scope.keys() - names:
                names.add(name)
                functions += [scope[name]] * inspect.isfunction(scope[name])
    data = sorted(name for name in names if getattr(scope[name], "ndim", 0))
    return f", with what it reads of {', '.join(data)}" if data else ""


def _baked(lab: Runner, experiment: Experiment, need: _Need, shipment: Shipment) -> dict[str, Any]:
    baked, grid = Baked.of(lab, experiment), experiment.grid
    entries = {key.partition("/")[0] for key in [*need.whole, *need.tables]}

    def kept(results: list[Result]) -> list[Leaves]:
        rows = trimmed_results([leaves_of(r, entries) for r in results], need.tables, need.whole)
        return [
            leaves | {q.key.leaf: to_array(q.path[0], pick(result, q.path)) for q in need.quotes}
            for leaves, result in zip(rows, results, strict=True)
        ]

    baked.refuse_over(limits.SHIPPED_BYTES, lambda result: kept([result])[0])
    [default] = kept([lab.result(experiment, grid.default)])
    if (inline := BYTES_AS_TEXT * sum(map(np.size, default.values()))) > limits.PAGE_BYTES:
        raise limits.page_too_large(inline).at(experiment.path, experiment.line)
    rows = kept(baked.results())
    default = rows[grid.place(grid.default)]
    for position, leaves in enumerate(rows):
        _check_shippable(experiment, list(default), leaves, position)
    varying = [key for key in default if varies(key, rows)]
    rows = [{key: leaves[key] for key in varying} for leaves in rows] if varying else []
    baked.refuse_size(sum(map(size_in_bytes, rows)), limits.SHIPPED_BYTES)
    indexed = [".".join(map(str, q.path[:2])) for q in need.quotes if q.indices]
    for entry in dict.fromkeys([*(key.partition("/")[0] for key in default), *indexed]):
        columns = ", ".join(name for name in table_in(default, entry) if name != PLACEHOLDER)
        if columns or entry in indexed or (entry in need.whole and np.ndim(default[entry])):
            shipment.carried.append(f"{experiment.name}.{entry}" + f" ({columns})" * bool(columns))
    return {
        "initial": {key: encode(values) for key, values in default.items()},
        **pack(rows, shipment.pieces),
    }


def _check_shippable(experiment: Experiment, keys: list[str], leaves: Leaves, place: int) -> None:
    for key in keys:
        if key not in leaves:
            cause, remedy = "is missing", "Return the same entries and columns at every setting."
        elif "/" in key and np.size(leaves[key]) > limits.ROWS_PER_CHART and experiment.controls:
            cause, remedy = f"has over {limits.ROWS_PER_CHART:,} rows", "Thin or bin the table."
        else:
            continue
        name, setting = Key.of(experiment.name, key).written, experiment.grid.setting(place)
        raise experiment.error(f"`{name}` {cause}{at(setting)}.", remedy)
