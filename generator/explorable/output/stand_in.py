"""Changing many files of a folder in what looks like one step.

A hard-linked copy, the stand-in, is changed first and trades places with the folder. The folder
is changed out of sight, and they trade back. So it stays the same folder, for a shell that is in
it or a container that has it mounted, and others' files in it are never rewritten.
"""

import contextlib
import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from explorable.errors import AuthorError
from explorable.output.manifest import MANIFEST

# A name within a folder, and its inode, which tells a file from one saved over it. A folder's is 0.
Entry = tuple[str, int]


class StandIn:
    def __init__(self, out: Path, staging: Path) -> None:
        self.out = out
        # Holds whichever of the two is out of sight.
        self.hidden = staging / "hidden"
        self._record = staging / "entries.json"

    def copy(self) -> None:
        link_tree(self.out, self.hidden)
        self._copied = set(_entries(self.hidden))

    def step_in(self) -> bool:
        """False where the system cannot exchange two folders."""
        self._shown = set(_entries(self.hidden))
        draft = self._record.with_suffix(".draft")
        draft.write_text(json.dumps([*self._copied | self._shown]))
        draft.replace(self._record)
        return _exchange(self.hidden, self.out)

    def step_out(self) -> None:
        """Trade back, and delete from the folder what someone deleted from the stand-in."""
        _exchange(self.hidden, self.out)
        for name, inode in sorted(self._shown - set(_entries(self.hidden)), reverse=True):
            path = self.out / name
            with contextlib.suppress(OSError):  # It has gone already, or is a folder still in use.
                if not inode:
                    path.rmdir()
                elif path.lstat().st_ino == inode and not os.path.lexists(self.hidden / name):
                    path.unlink()

    def rescue(self) -> None:
        """Move into sight what someone saved in the hidden folder, even during a killed build."""
        if not self._record.exists():
            return
        known = {(name, inode) for name, inode in json.loads(self._record.read_text())}
        for name, inode in sorted(set(_entries(self.hidden)) - known):
            saved, place = self.hidden / name, self.out / name
            if name == MANIFEST or not os.path.lexists(saved) or (not inode and place.is_dir()):
                continue
            if inode and os.path.lexists(place):
                other = place.lstat()
                if (name, other.st_ino) not in known and other.st_mtime > saved.lstat().st_mtime:
                    continue  # It was saved again since.
            try:
                place.parent.mkdir(parents=True, exist_ok=True)
                saved.replace(place)
            except OSError:
                cause = f"{saved} was saved during a build, and cannot be moved back to {place}."
                raise AuthorError(cause, "Move it yourself, and build again.") from None


def link_tree(source: Path, target: Path) -> None:
    """Raises OSError unless the copy is faithful, in owners, modes and times too."""
    target.mkdir(0o700)
    for entry in list(os.scandir(source)):
        with contextlib.suppress(FileNotFoundError):  # Someone has just deleted it.
            if entry.is_dir(follow_symlinks=False):
                link_tree(Path(entry), target / entry.name)
            else:
                os.link(entry, f"{target}/{entry.name}", follow_symlinks=False)
    status = source.stat()
    shutil.chown(target, status.st_uid, status.st_gid)
    shutil.copystat(source, target)


def _entries(folder: Path | str, prefix: str = "") -> Iterator[Entry]:
    for entry in list(os.scandir(folder)) if os.path.isdir(folder) else []:
        if entry.is_dir(follow_symlinks=False):
            yield prefix + entry.name, 0
            yield from _entries(entry.path, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name, entry.inode()


def _exchange(first: Path, second: Path) -> bool:
    """Python has no call for this, so it goes to the C library."""
    import ctypes

    library, here, swap = ctypes.CDLL(None), -100, 2
    if sys.platform == "darwin":
        return bool(library.renamex_np(bytes(first), bytes(second), swap) == 0)
    rename = getattr(library, "renameat2", None)
    return rename is not None and rename(here, bytes(first), here, bytes(second), swap) == 0
