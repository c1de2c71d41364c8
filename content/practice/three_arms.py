"""A softmax policy on three arms. Its logits are z, and its loss is minus the expected reward."""

import numpy as np

from geometry import softmax

REWARDS = np.array([1.0, 0.8, 0.0])
FIRST_POLICY = np.array([0.01, 0.89, 0.10])
GOAL = 0.9


def advantage(p):
    return REWARDS - (p * REWARDS).sum(axis=-1, keepdims=True)


def policy_fisher(p):
    return np.diag(p) - np.outer(p, p)


def plain_policy_step(z, eta):
    p = softmax(z)
    return z + eta * p * advantage(p)


def natural_policy_step(z, eta):
    return z + eta * advantage(softmax(z))


def natural_policy(eta, steps):
    """The policy after any number of natural steps, in closed form."""
    return softmax(np.log(FIRST_POLICY) + np.multiply.outer(eta * steps, REWARDS))


def steps_to_goal(best):
    """The first step, along the first axis, at which the best arm has the goal's probability."""
    return np.argmax(best >= GOAL, axis=0)


def pull(p, chance):
    """The arm that a uniform random number picks, as a one-hot vector."""
    arm = (chance[..., None] >= np.cumsum(p, axis=-1)[..., :2]).sum(axis=-1)
    return np.eye(3)[arm]


def plain_estimate(p, pulled):
    return (pulled @ REWARDS)[..., None] * (pulled - p)


def natural_estimate(p, pulled):
    return pulled * REWARDS / (pulled * p).sum(axis=-1, keepdims=True)
