"""Ten experiments of one slider, `k`. The peers beside this file get the same `DATA`."""

import numpy as np

from explorable import iterate

chance = np.random.default_rng(7)
inputs = chance.normal(size=(200, 2))
moves = chance.random((4, 150, 150))
DATA = {
    "inputs": inputs,
    "labels": (inputs.prod(axis=1) > 0).astype(float),
    "w1": chance.normal(size=(2, 16)),
    "w2": chance.normal(size=(16, 16)) / 4,
    "w3": chance.normal(size=16) / 4,
    "plate": chance.random((96, 96)),
    "stars": chance.normal(size=(60, 2)),
    "axis": np.linspace(-2, 1, 200),
    "contacts": chance.random((16, 16)) / 8,
    "prices": 100 * 1.01 ** np.arange(-400.0, 401, 2),
    "points": chance.normal(size=(2000, 2)),
    "cells": chance.random((96, 96)),
    "moves": moves / moves.sum(axis=2, keepdims=True),
    "rewards": chance.random((4, 150)),
}


def network(k):
    """100 steps of gradient descent on 200 points, with two hidden layers of 16."""
    x = DATA["inputs"]

    def descend(weights):
        w1, w2, w3 = weights
        first = np.maximum(x @ w1, 0)
        second = np.maximum(first @ w2, 0)
        error = (1 / (1 + np.exp(-(second @ w3))) - DATA["labels"]) / len(x)
        back2 = error[:, None] * w3 * (second > 0)
        back1 = (back2 @ w2.T) * (first > 0)
        return w1 - k * (x.T @ back1), w2 - k * (first.T @ back2), w3 - k * (second.T @ error)

    return iterate(descend, (DATA["w1"], DATA["w2"], DATA["w3"]), 100)[2][-1]


def heat(k):
    """100 steps of diffusion on a 96 by 96 torus."""

    def spread(u):
        around = np.roll(u, 1, 0) + np.roll(u, -1, 0) + np.roll(u, 1, 1) + np.roll(u, -1, 1)
        return u + k * (around - 4 * u)

    return iterate(spread, DATA["plate"], 100)[-1]


def gravity(k):
    """100 steps of 60 bodies."""

    def pull(state):
        place, speed = state
        gaps = place[None] - place[:, None]
        squares = (gaps * gaps).sum(axis=2) + 0.1
        speed = speed + k * 0.01 * (gaps / (squares * np.sqrt(squares))[..., None]).sum(axis=1)
        return place + 0.01 * speed, speed

    return iterate(pull, (DATA["stars"], np.zeros((60, 2))), 100)[0][-1]


def lorenz(k):
    """5,000 Runge-Kutta steps, all kept."""

    def flow(state):
        x, y, z = state
        return np.stack([10 * (y - x), x * (140 * k - z) - y, x * y - 8 / 3 * z])

    def advance(state, h=0.005):
        a = flow(state)
        b = flow(state + h / 2 * a)
        c = flow(state + h / 2 * b)
        return state + h / 6 * (a + 2 * b + 2 * c + flow(state + h * c))

    return iterate(advance, np.ones(3), 5000)


def mandelbrot(k):
    """40 steps at 200 by 200 points."""
    real, imaginary = np.meshgrid(DATA["axis"] + k, DATA["axis"] + 0.5)

    def square(state):
        x, y, count = state
        near = x * x + y * y < 4
        new = np.where(near, x * x - y * y + real, x), np.where(near, 2 * x * y + imaginary, y)
        return *new, count + near

    return iterate(square, (0 * real, 0 * real, 0 * real), 40)[2][-1]


def epidemic(k):
    """2,000 steps of infection among 16 age groups, all kept."""

    def infect(state):
        well, ill = state
        new = k * 0.1 * well * (DATA["contacts"] @ ill)
        return well - new, ill + new - 0.01 * ill

    return iterate(infect, (np.full(16, 0.99), np.full(16, 0.01)), 2000)[1]


def option(k):
    """An American put on a binomial tree of 400 steps."""

    def earlier(state):
        value, price = state
        held = 0.999 * (0.5 * value + 0.5 * np.append(value[1:], 0))
        price = price * 1.01
        return np.maximum(held, 500 * k - price), price

    last = np.maximum(500 * k - DATA["prices"], 0)
    return iterate(earlier, (last, DATA["prices"]), 400)[0][-1]


def clusters(k):
    """20 rounds of k-means, with 2,000 points and 8 centres."""
    points = DATA["points"]

    def recentre(centres):
        nearest = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        member = nearest[:, None] == np.arange(8)
        return member.T @ points / member.sum(axis=0)[:, None]

    return iterate(recentre, points[:8] * (1 + k), 20)[-1]


def life(k):
    """50 generations of the Game of Life on a 96 by 96 torus."""

    def generation(alive):
        shifts = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j]
        neighbours = sum(np.roll(alive, shift, (0, 1)) for shift in shifts)
        return (neighbours == 3) | (alive & (neighbours == 2))

    return iterate(generation, DATA["cells"] < k, 50)[-1]


def planning(k):
    """100 rounds of value iteration, with 150 states and 4 actions."""

    def improve(value):
        return (DATA["rewards"] + (1 - k) * (DATA["moves"] @ value)).max(axis=0)

    return iterate(improve, np.zeros(150), 100)[-1]


# The compiler was tuned on the first five. The others were written afterwards.
TUNED, LATER = (
    [network, heat, gravity, lorenz, mandelbrot],
    [epidemic, option, clusters, life, planning],
)
