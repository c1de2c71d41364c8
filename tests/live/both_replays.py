"""Holding both replays to NumPy's own answers."""

import copy

import numpy as np

from explorable.live import conventions, record, replay, replay_in_page
from explorable.live.traced import is_complex
from explorable.system.blame import author_scopes


def entries(result):
    parts = result if isinstance(result, tuple | list) else [result]
    found = {}
    for place, part in enumerate(parts):
        if is_complex(part):  # The names differ too, so both sides must agree that it is complex.
            found |= {f"{place}.real": part.real, f"{place}.imag": part.imag}
        else:
            found[str(place)] = part
    return found


def assert_replays(function, samples, tolerance=1e-11):
    """Each sample is a dict of arguments. Values, shapes and types must all be NumPy's."""

    def flat(inputs):
        with conventions():
            return entries(function(**inputs))

    recording = record(flat, samples[0], author_scopes())
    with np.errstate(all="ignore"):
        truths = [flat(copy.deepcopy(sample)) for sample in samples]
    inputs = {name: np.array([sample[name] for sample in samples]) for name in samples[0]}
    in_numpy, in_page = replay(recording, inputs).outputs, replay_in_page(recording, inputs)
    assert {*recording.outputs, *recording.constants} == set(truths[0])
    for name in truths[0]:
        wanted = np.array([truth[name] for truth in truths])
        if name in recording.constants:
            constant = np.array([recording.constants[name]] * len(samples))
            np.testing.assert_array_equal(constant, wanted, strict=True)
            continue
        assert (in_numpy[name].shape, in_numpy[name].dtype) == (wanted.shape, wanted.dtype), name
        for got in (in_numpy[name], in_page[name]):
            np.testing.assert_allclose(
                got.astype(float), wanted.astype(float), tolerance, tolerance, err_msg=name
            )
    return recording
