"""Results kept between builds, each with a record of everything it was made from."""

import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from explorable.files import PACKAGE

T = TypeVar("T")
CACHE_FOLDER = ".explorable-cache"

# The files and folders that work has read, each with the digest it had then.
Ledger = dict[str, str]


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()


def path_digest(path: str | Path) -> str:
    """A file's content, a folder's listing, or the fact that nothing is there."""
    path = Path(path)
    try:
        if path.is_dir():
            return digest(sorted(entry.name for entry in path.iterdir()))
        if not path.is_file():
            return "absent"
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"


def software_digest() -> str:
    """Python, every installed package's version, and this generator's own files."""
    packages = [
        (entry.name, entry.stat().st_mtime_ns)
        for folder in map(Path, sys.path)
        for entry in sorted(folder.glob("*-info"))
    ]
    own = [*PACKAGE.rglob("*.py"), *PACKAGE.glob("default_theme/engine/*")]
    return digest(sys.version, packages, [path_digest(path) for path in sorted(own)])


class Cache:
    """One file per slot, so a changed result replaces the old one and the cache stays small."""

    def __init__(self, folder: Path, software: str) -> None:
        self.folder, self.software = folder, software
        self.seen: Ledger = {}
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "seen": {}}  # Other threads are still adding to it.

    def current(self, path: str) -> str:
        if path not in self.seen:
            self.seen[path] = path_digest(path)
        return self.seen[path]

    def get(self, slot: object, key: object, ledger: Ledger) -> tuple[Any] | None:
        """The stored value in a 1-tuple, if its key and every file it read are unchanged."""
        try:
            stored = (self.folder / digest(slot)).read_bytes()
        except OSError:
            return None
        seal, body = stored[:32], stored[32:]
        if seal != self._seal(key, body):
            return None
        read, value = pickle.loads(body)
        if any(self.current(path) != was for path, was in read.items()):
            return None
        ledger.update(read)
        return (value,)

    def put(self, slot: object, key: object, ledger: Ledger, value: object) -> None:
        body = pickle.dumps((ledger, value))
        handle, draft = tempfile.mkstemp(dir=self.folder)
        with os.fdopen(handle, "wb") as file:
            file.write(self._seal(key, body) + body)
        Path(draft).replace(self.folder / digest(slot))

    def remember(self, slot: object, key: object, ledger: Ledger, compute: Callable[[], T]) -> T:
        if found := self.get(slot, key, ledger):
            stored: T = found[0]
            return stored
        value = compute()
        self.put(slot, key, ledger, value)
        return value

    def _seal(self, key: object, body: bytes) -> bytes:
        """One hash tells both an outdated entry and a damaged one from a good one."""
        return hashlib.sha256(digest(self.software, key).encode() + body).digest()
