"""The command as a process: starting it, waiting on it, and finding what it leaves behind."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

from projects import COMMAND


def until(condition):
    """Its first true value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def processes_of(command):
    """The ids of the living processes in a started command's session. Linux only."""
    found = set()
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _, _, session = path.read_text().rpartition(")")[2].split()[:4]
            if int(session) == command.pid and state != "Z":
                found.add(int(path.parent.name))
    return found


@contextlib.contextmanager
def started(project, *arguments, **options):
    """In a session of its own, as in a terminal. `said()` is all that it has printed so far."""
    log = project.root.parent / "log.txt"
    with log.open("wb") as output:
        command = subprocess.Popen(
            [*COMMAND, *arguments],
            cwd=project.root,
            start_new_session=True,
            # A shell has its background jobs ignore Ctrl-C, and the tests may be one.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **{"stdout": output, "stderr": output, **options},
        )
    command.said = log.read_text
    try:
        yield command
    finally:
        for pid in processes_of(command):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        command.wait()
