"""The command as a process: starting it, waiting on it, and finding what it leaves behind."""

import contextlib
import os
import re
import signal
import subprocess
import time
import urllib.error
import urllib.request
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


@contextlib.contextmanager
def serving(project):
    """`serve`, with its `url`, and `wait_for(words)` to appear in the essay's page."""

    def page():
        try:
            return urllib.request.urlopen(f"{server.url}essay/", timeout=90).read().decode()
        except urllib.error.HTTPError as missing:
            return missing.read().decode()

    with started(project, "serve", "--port", "0") as server:
        server.url = until(lambda: re.search(r"(http\S+)\n", server.said()))[1]
        server.wait_for = lambda words: until(lambda: words in re.sub("<[^>]*>", "", page()))
        yield server
        assert "Traceback" not in server.said()
