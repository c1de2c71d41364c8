"""The questions a build may put to a lab. This runs in the lab's own process."""

from collections.abc import Callable
from typing import Any

import numpy as np

from explorable.cache import Ledger
from explorable.errors import AuthorError, AuthorErrors
from explorable.lab import runner
from explorable.lab.auditing import refuse_oversized_audits, run_audits
from explorable.lab.blame import blame
from explorable.lab.charting import chart_report
from explorable.lab.definitions import Chart, Experiment
from explorable.lab.listing import listing
from explorable.lab.loading import lab_controls, open_lab
from explorable.lab.references import check_everywhere, resolve
from explorable.lab.reports import Contents, LabFile
from explorable.lab.shipping import ship
from explorable.lab.standalone import standalone


def _contents() -> Contents:
    lab = runner.current
    refuse_oversized_audits()
    scope = {name: value for name, value in vars(lab.module).items() if not name.startswith("_")}
    return Contents(
        controls=lab_controls(),
        experiments=[name for name, d in lab.definitions.items() if isinstance(d, Experiment)],
        charts=[name for name, d in lab.definitions.items() if isinstance(d, Chart)],
        constants={
            name: value.item() if hasattr(value, "item") else value
            for name, value in scope.items()
            if type(value) in (str, int, float, bool) or isinstance(value, np.number)
        },
    )


def _chart(name: str) -> Chart:
    chart = runner.current.definitions[name]
    assert isinstance(chart, Chart)
    return chart


def _standalone(names: list[str], colors: dict[str, str]) -> str:
    charts = [_chart(name) for name in names]
    return runner.current.remember(
        ("standalone", colors), charts, lambda: standalone(list(map(chart_report, charts)), colors)
    )


QUESTIONS: dict[str, Callable[..., Any]] = {
    "contents": _contents,
    "audits": run_audits,
    "resolve": resolve,
    "check": check_everywhere,
    "ship": lambda keys, names: ship(keys, [chart_report(_chart(name)) for name in names]),
    "chart": lambda name: chart_report(_chart(name)),
    "listing": lambda names: listing([_chart(name) for name in names], follow=True),
    "standalone": _standalone,
}


def answer(file: LabFile, question: str, arguments: tuple[Any, ...]) -> tuple[Any, Ledger]:
    """The answer, and every file read to reach it."""
    try:
        if runner.current.file is None:
            open_lab(file)
        return QUESTIONS[question](*arguments), runner.current.ledger
    except AuthorErrors:
        raise
    except (Exception, SystemExit) as failure:
        error = blame(failure)
        if error.path is None and not isinstance(failure, AuthorError):
            raise  # No line of the author's is involved, so the fault is the generator's.
        raise error from None
