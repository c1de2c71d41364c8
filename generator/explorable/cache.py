"""Results kept between builds, each with a record of everything it was made from."""

import hashlib
import os
import pickle
import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from explorable.files import PACKAGE, files_under

T = TypeVar("T")
CACHE_FOLDER = ".explorable-cache"

# The files and folders that work has read, each with the digest it had then.
Ledger = dict[str, str]

_OWN_CODE = re.compile(r"\.py$|^default_theme/engine/")
_software_seen: set[str] = set()


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()


def path_digest(path: str | Path) -> str:
    """A file's content, a folder's listing, or the fact that nothing is there."""
    try:
        if os.path.isfile(path):
            with open(path, "rb", buffering=0) as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        return digest(sorted(os.listdir(path))) if os.path.isdir(path) else "absent"
    except OSError:
        return "unreadable"


def software_digest() -> str:
    """Python, every installed package's version, and this generator's own files."""
    packages = [
        (entry.name, entry.stat().st_mtime_ns)
        for folder in filter(os.path.isdir, sys.path)
        for entry in os.scandir(folder)
        if entry.name.endswith("-info")
    ]
    own = [path for name, path in files_under(PACKAGE).items() if _OWN_CODE.search(name)]
    return digest(sys.version, sorted(packages), list(map(path_digest, own)))


def open_cache(root: Path, keep: bool) -> "Cache":
    # A preview server may still hold modules from before an upgrade; then both states make the key.
    _software_seen.add(software_digest())
    software = digest(sorted(_software_seen))
    if keep and os.access(root, os.W_OK):
        return Cache(root / CACHE_FOLDER, software)
    # Processes hand results to each other through the cache, so even --no-cache has one.
    cache = Cache(Path(tempfile.mkdtemp()), software)
    weakref.finalize(cache, shutil.rmtree, cache.folder, ignore_errors=True)
    return cache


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

    def is_current(self, ledger: Ledger) -> bool:
        return all(self.current(path) == was for path, was in ledger.items())

    def get(self, slot: object, key: object, ledger: Ledger) -> tuple[Any] | None:
        """The stored value in a 1-tuple, if its key and every file it read are unchanged."""
        try:
            stored = (self.folder / digest(slot)).read_bytes()
        except OSError:
            return None
        seal, body = stored[:32], memoryview(stored)[32:]
        if seal != self._seal(key, body):
            return None
        read, value = pickle.loads(body)
        if not self.is_current(read):
            return None
        ledger.update(read)
        return (value,)

    def put(self, slot: object, key: object, ledger: Ledger, value: object) -> None:
        body = pickle.dumps((ledger, value))
        handle, draft = tempfile.mkstemp(dir=self.folder)
        with os.fdopen(handle, "wb") as file:
            file.writelines([self._seal(key, body), body])
        Path(draft).replace(self.folder / digest(slot))

    def remember(self, slot: object, key: object, ledger: Ledger, compute: Callable[[], T]) -> T:
        if found := self.get(slot, key, ledger):
            stored: T = found[0]
            return stored
        value = compute()
        self.put(slot, key, ledger, value)
        return value

    def _seal(self, key: object, body: bytes | memoryview) -> bytes:
        """One hash tells both an outdated entry and a damaged one from a good one."""
        seal = hashlib.sha256(digest(self.software, key).encode())
        seal.update(body)
        return seal.digest()
