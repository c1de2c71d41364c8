"""Which of a site's files have changed. Comparing listings decides; the system only says when."""

import contextlib
import os
import threading
import time
from collections.abc import Iterable
from pathlib import Path

import watchfiles

# What tells one state of a file from the next; None if it is not there.
_State = tuple[int, int, int, int] | None
_POLL_SECONDS = 0.2
# The share of one core that polling may take, which slows it down for a very large site.
_POLL_SHARE = 0.02


class FileWatcher:
    """Sees through links, and outlasts a folder that is replaced, as system watches do not."""

    def __init__(self, root: Path) -> None:
        self._folders = [str(root / "content"), str(root / "templates")]
        self._read: set[str] = set()
        self._states = self._scan()
        self._pause = _POLL_SECONDS
        self.wake = threading.Event()
        threading.Thread(target=self._listen, args=[root / "content"], daemon=True).start()

    def wait(self) -> None:
        """Until something may have changed, or `wake` is set."""
        self.wake.wait(self._pause)
        self.wake.clear()

    def changes(self) -> set[str]:
        """The paths that changed since the last call."""
        started = time.thread_time()
        old, new = self._states, self._scan()
        self._states = new
        self._pause = max(_POLL_SECONDS, (time.thread_time() - started) / _POLL_SHARE)
        return {path for path in old.keys() | new.keys() if old.get(path) != new.get(path)}

    def add(self, paths: Iterable[str], read_after: float) -> None:
        """Also watch these. One modified after that time may have been read too early."""
        for path in set(paths) - self._read:
            self._read.add(path)
            state = _state(path)
            is_fresh = state and read_after < state[0] / 1e9 < time.time()
            self._states.setdefault(path, None if is_fresh else state)

    def _scan(self) -> dict[str, _State]:
        states: dict[str, _State] = {}
        folders, visited = list(self._folders), set()
        while folders:
            folder = folders.pop()
            with contextlib.suppress(OSError):
                about = os.stat(folder)
                # A folder's own time moves with an editor's scratch files, so it is left out.
                states[folder] = 0, 0, 0, about.st_ino
                if (identity := (about.st_dev, about.st_ino or folder)) in visited:
                    continue
                visited.add(identity)
                for entry in list(os.scandir(folder)):
                    if _is_scratch(entry.name):
                        continue
                    if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
                        folders.append(entry.path)
                    else:
                        states[entry.path] = _state(entry.path)
        return states | {path: _state(path) for path in self._read - states.keys()}

    def _listen(self, content: Path) -> None:
        """Only for speed, so polling carries on alone where the system refuses a watch."""
        while True:
            with contextlib.suppress(OSError, RuntimeError):
                watched = content.stat().st_ino
                for events in watchfiles.watch(
                    content, step=20, debounce=200, rust_timeout=1000, yield_on_timeout=True
                ):
                    if events:
                        self.wake.set()
                    is_gone = (watchfiles.Change.deleted, str(content)) in events
                    if is_gone or content.stat().st_ino != watched:
                        break
            time.sleep(1)


def _state(path: str) -> _State:
    try:
        about = os.stat(path)
    except (OSError, ValueError):
        return None
    return about.st_mtime_ns, about.st_mode, about.st_size, about.st_ino


def _is_scratch(name: str) -> bool:
    return name.startswith((".", "#")) or name.endswith(("~", "__pycache__", "node_modules"))
