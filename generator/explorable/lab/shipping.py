"""Packing the results a page uses: recordings for live experiments, arrays for baked ones."""

import hashlib
import struct
import zlib
from typing import Any

import numpy as np

from explorable import limits
from explorable.formats import compact_json, json_number
from explorable.lab import runner
from explorable.lab.baking import bake, refuse_oversized, settled
from explorable.lab.definitions import Experiment
from explorable.lab.grid import describe
from explorable.lab.recording import choice_grid, recorded
from explorable.lab.replaying import with_sources
from explorable.lab.reports import ChartReport, Shipment
from explorable.lab.results import Leaves, leaves_of, same
from explorable.lab.trimming import Uses, table_uses, trimmed_recording, trimmed_results

# Uncompressed. Small enough to load between two moves of a slider.
PIECE_BYTES = 250_000
BYTES_AS_TEXT = 18
_KINDS = {"f": "float", "i": "int", "u": "int", "b": "bool", "U": "text", "O": "text"}


def encode(values: Any) -> dict[str, Any]:
    array = np.asarray(values)
    data = [json_number(value) for value in array.ravel().tolist()]
    return {"kind": _KINDS[array.dtype.kind], "shape": array.shape, "data": data}


def ship(keys: list[str], charts: list[ChartReport]) -> Shipment:
    """`keys` are "experiment/entry" or "experiment/entry/column". What charts read is added."""
    wanted, definitions, uses = set(keys), runner.current.definitions, table_uses(charts)
    named = [definitions[name] for name in sorted({key.split("/")[0] for key in [*keys, *uses]})]
    experiments = with_sources(e for e in named if isinstance(e, Experiment))
    packed: dict[str, Any] = {}
    pieces: dict[str, bytes] = {}
    checked = []
    for experiment in reversed(experiments):
        drawn = uses.get(experiment.name, {})
        if not (drawn or any(key.startswith(f"{experiment.name}/") for key in wanted)):
            continue
        if experiment.live:
            choices = choice_grid(experiment)
            variants = [recorded(experiment, choices.setting(at)) for at in range(choices.size)]
            checked += variants
            packed[experiment.name] = {
                "choices": list(choices.free),
                "variants": [_pack_live(experiment, v.recording, wanted, drawn) for v in variants],
            }
        else:
            packed[experiment.name] = _pack_baked(experiment, wanted, drawn, pieces)
        packed[experiment.name]["controls"] = list(experiment.grid.free)
    return Shipment(
        packed,
        pieces,
        samples=sum(variant.samples for variant in checked),
        largest_error=max((variant.agreement.largest_error for variant in checked), default=0.0),
        sensitive=sum(variant.agreement.sensitive for variant in checked),
    )


def _is_wanted(experiment: Experiment, key: str, wanted: set[str]) -> bool:
    return bool({f"{experiment.name}/{key}", f"{experiment.name}/{key.split('/')[0]}"} & wanted)


def _pack_live(experiment: Experiment, whole: Any, wanted: set[str], drawn: Uses) -> dict[str, Any]:
    shapes = {key: shape for key, (shape, _) in whole.outputs.items()}
    read = {key for key in [*shapes, *whole.constants] if _is_wanted(experiment, key, wanted)}
    constants, outputs = trimmed_recording(whole.constants, shapes, drawn, read)
    recording = whole.only([key for key in shapes if key in outputs])
    wanted.update(recording.inputs)
    return {
        "program": recording.to_json(),
        "inputs": list(recording.inputs),
        "outputs": {
            key: {"kind": _KINDS[kind.kind], "shape": shape}
            for key, (shape, kind) in recording.outputs.items()
        },
        "constants": {key: encode(values) for key, values in constants.items()},
    }


def _pack_baked(
    experiment: Experiment, wanted: set[str], drawn: Uses, pieces: dict[str, bytes]
) -> Any:
    grid = experiment.grid
    default = leaves_of(settled(experiment, grid.default))
    read = {key for key in default if _is_wanted(experiment, key, wanted)}
    [default] = trimmed_results([default], drawn, read)
    refuse_oversized(experiment, limits.SHIPPED_BYTES, default.__contains__)
    inline = BYTES_AS_TEXT * sum(map(np.size, default.values()))
    if inline > limits.PAGE_BYTES:
        raise limits.page_too_large(inline).at(experiment.path, experiment.line)
    results = trimmed_results(bake(experiment).leaves, drawn, read)
    default = results[grid.place(grid.default)]
    keys = list(default)
    for at, leaves in enumerate(results):
        _check_shippable(experiment, keys, leaves, at)
    varying = [key for key in keys if not all(same(default[key], r[key]) for r in results)]
    length = max(1, PIECE_BYTES // max(1, sum(8 * np.size(default[key]) for key in varying)))
    names = []
    for start in range(0, grid.size if varying else 0, length):
        piece = _pack_piece(varying, results[start : start + length])
        names.append(hashlib.sha256(piece).hexdigest()[:16])
        pieces[names[-1]] = piece
    return {
        "initial": {key: encode(default[key]) for key in keys},
        "length": length,
        "pieces": names,
    }


def _check_shippable(experiment: Experiment, keys: list[str], leaves: Leaves, at: int) -> None:
    for key in keys:
        array = np.asarray(leaves.get(key))
        if key not in leaves:
            cause, remedy = "is missing", "Return the same entries and columns at every setting."
        elif array.dtype.kind in "iu" and array.size and np.abs(array).max() > 2**53:
            cause, remedy = "is too large for a browser's integers", "Return it as text or a float."
        elif "/" in key and array.size > limits.ROWS_PER_CHART and experiment.controls:
            cause, remedy = f"has over {limits.ROWS_PER_CHART:,} rows", "Thin or bin the table."
        else:
            continue
        where = f" at {describe(experiment.grid.setting(at))}" if experiment.controls else ""
        raise experiment.error(
            f"`{experiment.name}.{key.replace('/', '.')}` {cause}{where}.", remedy
        )


def _pack_piece(keys: list[str], results: list[Leaves]) -> bytes:
    """Deflated: a header's length, the header, then all numbers as byte planes of float64."""
    header, numbers = {}, [np.empty(0)]
    for key in keys:
        forms = []
        for leaves in results:
            array = np.asarray(leaves[key])
            if _KINDS[array.dtype.kind] == "text":
                forms.append(encode(array))
            else:
                forms.append({"kind": _KINDS[array.dtype.kind], "shape": array.shape})
                numbers.append(array.ravel())
        header[key] = forms
    text = compact_json(header).encode()
    # Like bytes of neighbouring numbers are alike, so side by side they deflate well.
    planes = np.concatenate(numbers, dtype="<f8").view(np.uint8).reshape(-1, 8).T.tobytes()
    return zlib.compress(struct.pack("<I", len(text)) + text + planes)
