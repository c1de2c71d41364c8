"""The essay's claims, each checked at every setting that it depends on."""

import numpy as np

from experiments import LAST, STEP, THREE_WAY_TARGET, velocities
from explorable import audit
from geometry import close, differences, log_softmax, softmax
from tokens import (
    FLOOR,
    exponentiated_step,
    fisher_inner,
    gradient,
    initial,
    logit_step,
    natural_step,
    project,
    target,
)

AT_DEFAULT = {"eta": 0.12, "target_tail": 0.08, "start_tail": 0.30}
TANGENTS = np.eye(7)[1:] - np.eye(7)[0]


@audit
def projection():
    """Projecting (0.6, 0.6, −0.2) onto the simplex gives (0.5, 0.5, 0)."""
    return close(project(np.array([0.6, 0.6, -0.2])), np.array([0.5, 0.5, 0]))


@audit
def softmax_sums_to_one():
    """Softmax sums to one, even for logits in the thousands."""
    logits = np.random.default_rng(0).normal(size=(4, 50, 7)) * np.logspace(0, 3, 4)[:, None, None]
    return close(softmax(logits).sum(axis=-1), 1)


def is_distribution(p):
    return close(p.sum(axis=-1), 1) & (p.min(axis=-1) >= 0)


@audit
def ends_are_distributions(target_tail, start_tail):
    """The target and the start are distributions."""
    return is_distribution(np.stack([target(target_tail), initial(start_tail)]))


@audit
def rows_are_distributions(runs):
    """Every step of every run is a distribution."""
    return is_distribution(runs.p)


@audit
def losses_can_be_drawn(runs):
    """Every KL is finite, except that PGD's is infinite exactly when it has a zero."""
    has_zero = (runs.p[0] == 0).any(axis=-1)
    pgd = np.where(has_zero, runs.kl[0] == np.inf, runs.kl[0] < 100)
    return np.concatenate([pgd[None], runs.kl[1:] < 1e12])


@audit
def natural_never_rises(runs):
    """The natural step never raises the KL."""
    return np.diff(runs.kl[1]) <= 1e-12


@audit
def natural_closed_form(runs, eta):
    """After t natural steps the error is (1 − η)ᵗ times the first error."""
    error = runs.p[1] - runs.q
    return close(error, (1 - eta) ** STEP[:, None] * error[0]).all(axis=-1)


@audit(eta=1.0)
def one_natural_step(runs):
    """A natural step of size 1 reaches the target."""
    return close(runs.p[1, 1], runs.q)


@audit
def logit_stays_positive(runs):
    """Logit descent keeps every token's probability positive."""
    return runs.p[2].min(axis=-1) > 0


@audit
def logit_lags(runs):
    """After 60 steps, logit descent's KL is above the natural step's."""
    return runs.kl[2, LAST] > runs.kl[1, LAST]


@audit(**AT_DEFAULT)
def pgd_fails(runs):
    """At the default, PGD's first zero comes at step 3, and at step 24 it has six."""
    return [runs.first_zero == 3, (runs.p[0, 24] == 0).sum() == 6, np.isinf(runs.kl[0, 24])]


@audit(**AT_DEFAULT)
def the_floor_takes_over(runs, eta):
    """At the default, token 7 is the first to die. Its push of over a billion takes everything."""
    dead, revived = runs.p[0, 3], runs.p[0, 4]
    return [
        dead[6] == 0,
        dead[:6].min() > 0,
        -eta * gradient(dead, runs.q)[6] > 1e9,
        revived[6] == 1,
    ]


@audit(**AT_DEFAULT | {"eta": 0.02})
def small_steps_survive(runs):
    """With the default tails and a step of 0.02, PGD never reaches a zero."""
    return runs.p[0].min(axis=-1) > 0


@audit(**AT_DEFAULT)
def pgd_follows_the_gradient(runs, eta):
    """Up to its first zero, PGD follows finite differences of the loss."""
    before = runs.p[0, : runs.first_zero]
    slopes = differences(lambda p: -(runs.q * np.log(p)).sum(axis=-1), before, h=1e-8)
    after = np.stack([project(p - eta * slope) for p, slope in zip(before, slopes, strict=True)])
    return close(after, runs.p[0, 1 : runs.first_zero + 1], 1e-6)


@audit
def natural_gradient_is_the_error(target_tail, start_tail):
    """The Fisher inner product of p − q with a move u equals the change in the loss, dL[u]."""
    p, q = initial(start_tail), target(target_tail)
    change = TANGENTS @ differences(lambda p: -(q * np.log(p)).sum(), p, h=1e-7)
    return close(fisher_inner(p - q, TANGENTS, p), change, 1e-6)


@audit(eta=0.12)
def logit_gradient_is_the_error(runs, eta, start_tail):
    """The gradient in logits is p − q too, and logit descent's first step follows it."""
    z, q = np.log(initial(start_tail)), runs.q
    slope = differences(lambda z: -(q * log_softmax(z)).sum(), z)
    return close(slope, runs.p[2, 0] - q, 1e-7) & close(
        runs.p[2, 1], softmax(z - eta * slope), 1e-7
    )


@audit
def eg_is_natural_in_logits(runs, eta):
    """Wherever the floor is idle, an EG step is the natural step (p − q) / p taken in logits."""
    p = runs.p[3, :-1]
    in_logits = softmax(runs.log_eg[:-1] - eta * (p - runs.q) / p)
    return close(runs.p[3, 1:], in_logits, 1e-9).all(axis=-1) | (p.min(axis=-1) <= FLOOR)


@audit
def arrows_are_small_steps(model):
    """The drawn directions are those of small natural, EG and logit steps."""
    p, q, h = model.p, THREE_WAY_TARGET, 1e-7
    _, natural, logit = velocities(p)
    ends = [natural_step(p, q, h), softmax(exponentiated_step(np.log(p), q, h))]
    ends.append(softmax(logit_step(np.log(p), q, h)))
    return close((np.stack(ends) - p) / h, np.stack([natural, natural, logit]), 1e-5)


@audit
def only_zero_is_infinite(cliff, model_tail):
    """The KL is infinite exactly when the model gives the tail nothing."""
    return np.isinf(cliff.kl) == (model_tail == 0)


@audit
def the_census(census):
    """PGD is infinite at most settings yet ahead at over a tenth. EG rises at under 1%."""
    share = np.array([census.infinite, census.lower, census.eg_rises]) / census.settings
    return [share[0] > 0.5, share[1] > 0.1, 0 < share[2] < 0.01]


@audit
def rarer_is_riskier(census):
    """The largest step that PGD survives shrinks as the target tail goes 30%, 20%, 10%, 5%."""
    table = census.all
    finite = [(table.outcome > 0) & close(table.target_tail, a) for a in (0.3, 0.2, 0.1, 0.05)]
    return np.diff([table.eta[kept].max() for kept in finite]) < 0


@audit(eta=0.04, target_tail=0.2, start_tail=0.12)
def pgd_can_win(runs):
    """With a small step and a heavy tail, PGD's KL at step 24 is under a tenth of natural's."""
    return runs.pgd_kl < runs.natural_kl / 10


@audit(eta=0.4, target_tail=0.3, start_tail=0.01)
def eg_can_overshoot(runs):
    """With a large step and a starved tail, EG's first step raises the KL."""
    return runs.kl[3, 1] > runs.kl[3, 0]
