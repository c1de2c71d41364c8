"""A log of the files that labs write, so that `serve` does not take them for the author's saves."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

_VARIABLE = "EXPLORABLE_WRITES"
# How many of an event's first arguments are paths that it changes.
_CHANGES = {"open": 1, "os.remove": 1, "os.mkdir": 1, "os.utime": 1, "os.rename": 2}


@contextlib.contextmanager
def open_log() -> Iterator[BinaryIO]:
    """Workers that start from now on will add to it."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "writes")
        path.touch()
        os.environ[_VARIABLE] = str(path)
        with path.open("rb") as log:
            yield log


def read_log(log: BinaryIO) -> set[str]:
    """The real paths written since the last call."""
    return {os.path.realpath(os.fsdecode(path)) for path in log.read().split(b"\0") if path}


def log_writes() -> None:
    """In a worker. Each path is entered before it is written, so before a watcher can see that."""
    if _VARIABLE not in os.environ:
        return
    log = os.open(os.environ[_VARIABLE], os.O_WRONLY | os.O_APPEND)
    entered: set[Path] = set()

    def notice(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _CHANGES:
            return
        if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            return
        if event != "open" and arguments[-1] != -1:
            return  # The path starts from a folder's descriptor, which does not say where that is.
        names = [name for name in arguments[: _CHANGES[event]] if not isinstance(name, int)]
        for path in {Path(os.fsdecode(name)).absolute() for name in names} - entered:
            entered.add(path)
            os.write(log, bytes(path) + b"\0")

    sys.addaudithook(notice)
