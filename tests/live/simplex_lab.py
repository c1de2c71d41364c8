"""Four optimizers on seven probabilities: a realistic load, with chaos and infinities in it."""

import numpy as np

from explorable.live import iterate

STEPS = 60
DEFAULT = {"eta": 0.12, "target_tail": 0.08, "start_tail": 0.3}


def settings():
    grids = np.meshgrid(np.arange(2, 41), np.arange(1, 31), np.arange(1, 61), indexing="ij")
    return {name: grid.ravel() / 100 for name, grid in zip(DEFAULT, grids, strict=True)}


def project(v):
    v = v - v.max()
    descending = np.sort(v)[::-1]
    shifts = (np.cumsum(descending) - 1) / np.arange(1, len(v) + 1)
    return np.maximum(v - shifts[np.count_nonzero(descending > shifts) - 1], 0)


def log_softmax(z):
    z = z - z.max(axis=-1, keepdims=True)
    return z - np.log(np.exp(z).sum(axis=-1, keepdims=True))


def simplex(inputs):
    eta, a, b = (inputs[name] for name in DEFAULT)
    q = np.concatenate([(1 - a) * np.array([0.62, 0.22, 0.1, 0.06]), a * np.array([0.5, 0.3, 0.2])])
    start = np.array([(1 - b) / 4] * 4 + [b / 3] * 3)

    def exponentiated(z):
        return log_softmax(z + eta * q / np.maximum(np.exp(z), 1e-12))

    pgd = iterate(lambda p: project(p + eta * q / np.maximum(p, 1e-12)), start, steps=STEPS)
    natural = iterate(lambda p: (1 - eta) * p + eta * q, start, steps=STEPS)
    logits = iterate(lambda z: z - eta * (np.exp(log_softmax(z)) - q), np.log(start), steps=STEPS)
    eg = iterate(exponentiated, np.log(start), steps=STEPS)
    logs = np.stack([np.log(pgd), np.log(natural), log_softmax(logits), eg])
    return {
        "p": np.exp(logs),
        "kl": np.maximum((q * (np.log(q) - logs)).sum(axis=-1), 0),
        "zeros": (pgd == 0).sum(axis=-1),
    }
