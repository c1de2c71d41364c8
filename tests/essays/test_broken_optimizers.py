"""Each optimizer is broken on purpose, and an audit must say so."""

import shutil

import pytest

from explorable.build import audit
from explorable.errors import AuthorErrors
from projects import ROOT

BREAKS = [
    ("polar/bowl.py", "w - eta * grad_g(w)", "w - eta * grad_g(w) / 2", "the_table"),
    ("polar/bowl.py", "w - eta * natural_gradient(w)", "w - eta * grad_g(w)", "half_step"),
    ("polar/bowl.py", "p - eta * grad_f(p)", "p - eta * grad_f(w)", "half_step"),
    ("polar/bowl.py", "r * v_theta**2 / 2", "r * v_theta**2", "gap_orders"),
    ("simplex/tokens.py", "v - shifts.max()", "v - shifts[-1]", "rows_are_distributions"),
    ("simplex/tokens.py", "project(p - eta * g", "project(p - 1.01 * eta * g", "pgd_follows_the_gradient"),
    ("simplex/tokens.py", "(1 - eta) * p + eta * q", "(1 - eta / 2) * p + eta / 2 * q", "natural_closed_form"),
    ("simplex/tokens.py", "z - eta * (softmax(z) - q)", "z - eta * (softmax(z) - q) / 2", "logit_gradient_is_the_error"),
    ("simplex/tokens.py", "log_p - eta * g", "log_p - 2 * eta * g", "eg_is_natural_in_logits"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "old", "new", "catcher"), BREAKS)
def test_an_audit_catches_it(project, name, old, new, catcher):
    essay, content = name.split("/")[0], project.root / "content"
    shutil.copytree(ROOT / "content" / essay, content / essay)
    for shared in ("geometry.py", "methods.py", "site.toml"):
        shutil.copy(ROOT / "content" / shared, content)
    project.edit(name, old, new)
    if essay == "simplex":  # A smaller grid, for speed.
        project.edit("simplex/lab.py", "Slider(0.01, 0.60,", "Slider(0.29, 0.30,")
    else:
        project.edit("polar/lab.py", "Slider(-3.1, 3.1,", "Slider(0.9, 1.1,")
    with pytest.raises(AuthorErrors, match=f"The audit `{catcher}` is false"):
        audit(project.root)
