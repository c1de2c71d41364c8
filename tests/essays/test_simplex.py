import numpy as np
import pytest

from tokens import descend, initial, kl, project, target


@pytest.mark.parametrize(
    ("setting", "divergences", "zeros", "tail"),
    [
        ((0.12, 0.08, 0.30, 24), (np.inf, 0.0013912123, 0.14417979, 0.0014375787), 6, 0.09023309),
        ((0.04, 0.20, 0.12, 40), (1.5945522e-6, 0.016200568, 0.17555918, 0.016337805), 0, 0.18437071),
        ((0.30, 0.02, 0.54, 10), (np.inf, 0.0041484404, 0.36080491, 0.0059586509), 6, 0.034688713),
    ],
)  # fmt: skip
def test_the_reference_table(setting, divergences, zeros, tail):
    eta, a, b, steps = setting
    pgd, natural, log_logit, log_eg = (
        run[-1] for run in descend(initial(b), target(a), eta, steps)
    )
    with np.errstate(divide="ignore"):
        found = kl(target(a), np.stack([np.log(pgd), np.log(natural), log_logit, log_eg]))
    assert list(found) == pytest.approx(divergences, rel=1e-7)
    assert (pgd == 0).sum() == zeros
    assert natural[4:].sum() == pytest.approx(tail, rel=1e-7)


def test_projection_keeps_the_sum_beside_a_huge_entry():
    assert project(np.array([1e11 + 0.3, 1e11 + 0.1, 1e11, 0.2])).sum() == pytest.approx(
        1, abs=1e-12
    )


def test_the_census_in_the_built_essay(series):
    text = " ".join((series / "simplex/index.html").read_text().split())
    for count in ("infinite at 56,871 of the 70,200", "at 10,646 it is lower", "in 448 of the"):
        assert count in text
