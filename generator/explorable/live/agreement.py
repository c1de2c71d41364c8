"""Checking both replays against the author's own function."""

import copy
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from explorable import javascript
from explorable.errors import AuthorError
from explorable.live.batch import Array, replay
from explorable.live.loops import witnessed
from explorable.live.recorder import Traceable
from explorable.live.recording import Node, Recording

# The six digits that a page shows. Cancellation, as in a finite difference, costs the rest.
TOLERANCE = 1e-6
# For single steps from one state, and for constants, where nothing magnifies rounding.
STEP_TOLERANCE = 1e-8

# Numbers travel as hexadecimal bytes: JSON has no NaN, and decimals are slow to write.
_RUN_EACH = """(json, inputs, count) => {
  const run = evaluator.compile(JSON.parse(json));
  const hex = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));
  const given = Object.entries(inputs).map(([name, text]) => {
    const bytes = new Uint8Array(text.length / 2);
    for (let i = 0; i < bytes.length; i++) bytes[i] = parseInt(text.substr(2 * i, 2), 16);
    return [name, new Float64Array(bytes.buffer)];
  });
  const outputs = {};
  for (let i = 0; i < count; i++) {
    const row = (all) => all.subarray((i * all.length) / count, ((i + 1) * all.length) / count);
    const result = run(Object.fromEntries(given.map(([name, all]) => [name, row(all)])));
    for (const [name, values] of Object.entries(result)) {
      const bytes = new Uint8Array(values.slice().buffer);
      (outputs[name] ??= []).push(Array.from(bytes, (byte) => hex[byte]).join(""));
    }
  }
  return outputs;
}"""


class Agreement(NamedTuple):
    """The largest relative error, and how many samples could only be compared step by step."""

    largest_error: float
    sensitive: int


def replay_in_javascript(recording: Recording, inputs: Mapping[str, Any]) -> dict[str, Array]:
    """Like `replay`, but by the page's evaluator, so every output is float64."""
    count = max(map(len, inputs.values()), default=1)
    given = {name: np.asarray(inputs[name], float).tobytes().hex() for name in recording.inputs}
    texts = javascript.call(
        "evaluator.js", _RUN_EACH, json.dumps(recording.to_json()), given, count
    )
    return {
        name: np.frombuffer(bytes.fromhex("".join(texts[name]))).reshape(count, *shape)
        for name, (shape, _) in recording.outputs.items()
    }


_REPLAYS = {"the replay in NumPy": replay, "the page": replay_in_javascript}


def verify(
    recording: Recording, function: Traceable, samples: Sequence[Mapping[str, Any]]
) -> Agreement:
    """Raise an AuthorError unless both replays give what `function` gives at every sample."""
    calls = [_call(recording, function, sample) for sample in samples]
    if not (samples and recording.results):
        return Agreement(0.0, 0)
    inputs = {name: np.array([sample[name] for sample in samples]) for name in samples[0]}
    truth = {name: np.array([out[name] for out, _ in calls], float) for name in recording.results}
    errors = np.zeros(len(samples))
    complaints: dict[int, str] = {}
    for name, where, got, error in _compare(recording, inputs, truth):
        worst = error.reshape(len(samples), -1).max(axis=1)
        errors = np.maximum(errors, worst)
        for index in map(int, np.flatnonzero(worst > TOLERANCE)):
            place = error[index].argmax()
            wanted, found = truth[name][index].flat[place], got[index].flat[place]
            complaints.setdefault(index, f"`{name}` holds {wanted}, but {where} gives {found}")
    for index, complaint in complaints.items():
        outputs, runs = calls[index]
        errors[index] = _stepwise_error(recording, samples[index], outputs, runs)
        if errors[index] > STEP_TOLERANCE:
            raise _disagreement(complaint, samples[index])
    return Agreement(float(errors.max()), len(complaints))


def _call(
    recording: Recording, function: Traceable, sample: Mapping[str, Any]
) -> tuple[Mapping[str, Any], list[list[Array]]]:
    """The function's outputs, which must have the recorded form, and its `iterate` runs."""
    runs: list[list[Array]] = []
    token = witnessed.set(runs)
    try:
        with np.errstate(all="ignore"):
            outputs = function(copy.deepcopy(dict(sample)))
    finally:
        witnessed.reset(token)
    for name, (shape, _) in recording.outputs.items():
        if name not in outputs or np.shape(outputs[name]) != shape:
            raise _disagreement(f"`{name}` does not have the recorded shape {shape}", sample)
        if np.iscomplexobj(outputs[name]):
            raise _disagreement(f"`{name}` is complex", sample)
    for name, constant in recording.constants.items():
        if name not in outputs or not _same(outputs[name], constant):
            raise _disagreement(f"`{name}` is not the constant that was recorded", sample)
    return outputs, runs


def _same(a: Any, b: Any) -> bool:
    a, b = np.asarray(a), np.asarray(b)
    if a.shape == b.shape and a.dtype.kind == b.dtype.kind == "f":
        return bool((_error(a, b) <= STEP_TOLERANCE).all())
    return a.shape == b.shape and bool(((a == b) | ((a != a) & (b != b))).all())


def _error(got: Array, wanted: Array) -> Array:
    """Relative error. Near zero, where rounding is all there is, it is relative to the rest."""
    got, wanted = np.asarray(got, float), np.asarray(wanted, float)
    floor = np.clip(np.abs(wanted[np.isfinite(wanted)]).max(initial=0), 1e-4, 1)
    with np.errstate(all="ignore"):
        error = np.abs(got - wanted) / np.maximum(np.abs(wanted), floor)
    equal = (got == wanted) | (np.isnan(got) & np.isnan(wanted))
    return np.where(equal, 0, np.where(np.isnan(error), np.inf, error))


def _compare(
    recording: Recording, inputs: Mapping[str, Array], truth: Mapping[str, Any]
) -> Iterator[tuple[str, str, Array, Array]]:
    for where, run in _REPLAYS.items():
        for name, got in run(recording, inputs).items():
            yield name, where, got, _error(got, truth[name])


def _largest_error(recording: Recording, inputs: dict[str, Any], truth: Mapping[str, Any]) -> float:
    return max(float(error.max()) for *_, error in _compare(recording, inputs, truth))


def _stepwise_error(
    recording: Recording,
    sample: Mapping[str, Any],
    outputs: Mapping[str, Any],
    runs: list[list[Array]],
) -> float:
    """The error that remains when no loop may magnify one.

    Each loop is matched with a run of the function whose every step it reproduces. That run's
    stacks then replace the loop's, for all that is computed from them.
    """
    nodes, given, errors = list(recording.nodes), dict(sample), []
    for number in (task.number for task in recording.schedule if nodes[task.number].op == "loop"):
        tried = [(_loop_error(nodes, nodes[number], given, run), run) for run in runs]
        error, stacks = min(tried, key=lambda pair: pair[0], default=(np.inf, []))
        if error > STEP_TOLERANCE:
            continue
        errors.append(error)
        for index, node in enumerate(nodes):
            if node.op == "history" and node.args == (number,):
                nodes[index] = node._replace(op="input", args=(), detail=f"#{index}")
                given[f"#{index}"] = stacks[node.detail]
    rest = Recording.pruned(nodes, recording.results, {})
    return max([*errors, _largest_error(rest, _repeated(rest, given, 1), outputs)])


def _loop_error(nodes: list[Node], loop: Node, given: dict[str, Any], stacks: list[Array]) -> float:
    """How far the loop's start, and its step from each state of a run, are from that run."""
    (starts, states, results), steps = loop.loop_args(), loop.detail[1]
    shapes = [(steps + 1, *nodes[state].shape) for state in states]
    if not steps or [stack.shape for stack in stacks] != shapes:
        return np.inf
    # States are shared by loops of one depth, so the step is copied to read inputs instead.
    nodes, copies, inputs = list(nodes), {}, {}
    for state, stack in zip(states, stacks, strict=True):
        copies[state] = len(nodes)
        nodes.append(nodes[state]._replace(op="input", detail=f"#{state}"))
        inputs[f"#{state}"] = stack[:-1]
    for number, node in enumerate(nodes[: max(results) + 1]):
        binds = node.op == "loop" and node.detail[0] <= loop.detail[0]
        if not binds and any(arg in copies for arg in node.args):
            copies[number] = len(nodes)
            nodes.append(node._replace(args=tuple(copies.get(arg, arg) for arg in node.args)))
    wanted: dict[str, int] = {}
    truth: dict[str, Array] = {}
    for place, (start, result, stack) in enumerate(zip(starts, results, stacks, strict=True)):
        wanted |= {f"start {place}": start, f"next {place}": copies.get(result, result)}
        truth |= {f"start {place}": stack[:1], f"next {place}": stack[1:]}
    step = Recording.pruned(nodes, wanted, {})
    try:
        return _largest_error(step, _repeated(step, given, steps) | inputs, truth)
    except AuthorError:  # Another loop's states can put an index out of range.
        return np.inf


def _repeated(recording: Recording, given: Mapping[str, Any], count: int) -> dict[str, Array]:
    used = (name for name in recording.inputs if name in given)
    return {name: np.broadcast_to(given[name], (count, *np.shape(given[name]))) for name in used}


def _disagreement(complaint: str, sample: Mapping[str, Any]) -> AuthorError:
    small = {name: np.asarray(value) for name, value in sample.items() if np.size(value) <= 2}
    setting = ", ".join(f"{name}={value.tolist()}" for name, value in small.items())
    return AuthorError(
        f"The recording disagrees with the function at {setting or 'a sample'}: {complaint}.",
        "Look for unseeded randomness, state kept between calls, a chaotic loop written without "
        "`iterate`, or a comparison that rounding decides; or drop `live=True` to bake it.",
    )
