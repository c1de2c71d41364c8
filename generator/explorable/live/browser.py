"""Running a recording during the build as the page will, with the page's own evaluator."""

import itertools
import json
import math
from collections.abc import Mapping

import numpy as np

from explorable.live.recording import Array, Recording
from explorable.system import javascript

# The evaluator's modes besides the plain one. Each rounds as another browser or NumPy might.
TRIALS = ("up", "down", "level")

# Each row of `numbers` holds one setting's inputs, and then room for its outputs.
_RUN_EACH = """(json, mode, inputs, width) => {
  const run = evaluator.compile(JSON.parse(json), mode);
  for (let at = 0, row = 0; row < numbers.length; at = row += width) {
    const given = inputs.map(([name, size]) => [name, numbers.subarray(at, (at += size))]);
    for (const values of Object.values(run(Object.fromEntries(given)))) {
      numbers.set(values, at);
      at += values.length;
    }
  }
  return null;
}"""


def replay_in_page(
    recording: Recording, inputs: Mapping[str, Array], mode: str = "plain"
) -> dict[str, Array]:
    """The outputs as float64. Every input and every output has a leading axis of settings."""
    count = max(map(len, inputs.values()), default=1)
    given = {name: np.asarray(inputs[name], float).reshape(count, -1) for name in recording.inputs}
    program = recording.to_json()
    # JavaScript lists keys that look like numbers first, so the outputs go by their places.
    program["outputs"] = list(program["outputs"].values())
    shapes = {name: shape for name, (shape, _) in recording.outputs.items()}
    ends = list(itertools.accumulate(map(math.prod, shapes.values()), initial=0))
    rows = np.hstack([*given.values(), np.zeros((count, ends[-1]))])
    sizes = [(name, values.shape[1]) for name, values in given.items()]
    filled = javascript.rewrite_numbers(
        "evaluator.js", _RUN_EACH, rows.tobytes(), json.dumps(program), mode, sizes, rows.shape[1]
    )
    outputs = np.frombuffer(filled).reshape(rows.shape)[:, rows.shape[1] - ends[-1] :]
    return {
        name: outputs[:, start:end].reshape(count, *shape)
        for (name, shape), start, end in zip(shapes.items(), ends, ends[1:], strict=False)
    }
