"""Importing a lab into this process, in its own folder."""

import functools
import gc
import itertools
import linecache
import os
import pickle
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from explorable.cache import Ledger
from explorable.errors import AuthorError, AuthorErrors
from explorable.lab import runner
from explorable.lab.blame import blame
from explorable.lab.controls import Control
from explorable.lab.definitions import Audit, Definition
from explorable.lab.reports import LabFile
from explorable.lab.sweeping import ImportedFarEnough
from explorable.lab.watching import watch_reads


def open_lab(file: LabFile, helping: bool = False, stop_at: int | None = None) -> None:
    gc.freeze()  # Spares the collector, and the tracer's search for `np`, a walk through Altair.
    os.chdir(file.path.parent)
    sys.path[:0] = [str(file.path.parent), str(file.content)]
    np.seterr(all="ignore")  # Infinity and NaN are results here, not accidents.
    lab = runner.current = runner.Runner(file)
    assert lab.outline
    if mistakes := list(lab.outline.mistakes()):
        raise AuthorErrors(mistakes)
    lab.may_start_pool, lab.stop_importing_at = not helping, stop_at
    watch_reads(lab.ledger, ignored=[file.path, file.cache.folder])
    lab.module.__file__ = name = str(file.path)
    sys.modules["lab"] = lab.module
    # The source that was hashed is the source that runs, even if the file is saved meanwhile.
    linecache.cache[name] = (len(file.source), None, file.source.splitlines(True), name)
    try:
        exec(compile(file.source, name, "exec", dont_inherit=True), vars(lab.module))
    except ImportedFarEnough:
        return
    lab.sweeps_while_importing = None
    lab.definitions = _definitions(vars(lab.module))


def lab_controls() -> dict[str, Control]:
    """Every control by name: the lab's own, then those its imported experiments reach."""
    lab = runner.current
    controls = {name: c for name, c in vars(lab.module).items() if isinstance(c, Control)}
    for definition in lab.definitions.values():
        for name, control in definition.controls.items():
            if controls.setdefault(name, control) is not control:
                raise definition.error(f"Two controls are both named `{name}`.", "Rename one.")
    return controls


def _definitions(scope: dict[str, Any]) -> dict[str, Definition]:
    named = {name: value for name, value in scope.items() if isinstance(value, Definition)}
    for name, definition in reversed(named.items()):
        definition.name = name
    for audit in Audit.made:
        if audit not in named.values():
            names = itertools.chain([audit.name], (f"{audit.name}_{n}" for n in itertools.count(2)))
            audit.name = next(name for name in names if name not in named)
            named[audit.name] = audit
    errors = []
    for definition in list(named.values()):
        try:
            for source in definition.upstream:
                if named.setdefault(source.name, source) is not source:
                    raise source.error(f"Two things are both named `{source.name}`.", "Rename one.")
        except AuthorError as error:
            errors.append(error)
    if errors:
        raise AuthorErrors(errors)
    return named


def help_with(
    file: LabFile, stop_at: int | None, work: Callable[[range], Any]
) -> Callable[[range], tuple[Any, Ledger]]:
    """Work as a pool process takes it: packed, since its names mean nothing until the lab opens."""
    return functools.partial(_help, file, stop_at, pickle.dumps(work))


def _help(file: LabFile, stop_at: int | None, work: bytes, span: range) -> tuple[Any, Ledger]:
    try:
        if runner.current.file is None:
            open_lab(file, helping=True, stop_at=stop_at)
        return pickle.loads(work)(span), runner.current.ledger
    except (Exception, SystemExit) as failure:
        raise blame(failure).at(file.path, 1) from None
