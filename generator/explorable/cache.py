"""Results kept between builds, each with a ledger of everything it was made from."""

import contextlib
import hashlib
import os
import pickle
import re
import secrets
import shutil
import sys
import tempfile
import time
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from explorable.files import PACKAGE, files_under
from explorable.ledger import KEPT, THIS_BUILD, Ledger, digest, merge, path_digest, state_of

T = TypeVar("T")
CACHE_FOLDER = ".explorable-cache"
# The owner of the few entries that every site has, which are never evicted.
SITE = "site"

# An entry's place: its owner, then whatever tells it from the owner's other entries.
# A new result replaces the one in its slot, and an owner's entries are evicted together.
Slot = tuple[object, ...]

_OWN_CODE = re.compile(r"\.py$|^default_theme/engine/")
_software_seen: set[str] = set()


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
    def __init__(self, folder: Path, software: str) -> None:
        self.folder, self.software, self.build = folder, software, secrets.token_hex(8)
        # The present state of each thing that has been looked up, which is done once in a build.
        self.seen: Ledger = {}
        self._in_use = {_owner((SITE,))}
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "seen": {}, "_in_use": set()}  # Other threads are adding to these.

    def current(self, name: str) -> str:
        if name == THIS_BUILD:
            return self.build
        if name not in self.seen:
            self.seen[name] = state_of(name)
        return self.seen[name]

    def is_current(self, ledger: Ledger) -> bool:
        return all(n.startswith(KEPT) or self.current(n) == was for n, was in ledger.items())

    def get(self, slot: Slot, key: object, ledger: Ledger, check: bool = True) -> tuple[Any] | None:
        """The stored value in a 1-tuple, if its key and all that it depended on are unchanged."""
        try:
            stored = self._path(slot).read_bytes()
        except OSError:
            return None
        checksum, body = stored[:32], memoryview(stored)[32:]
        if checksum != self._checksum(key, body):
            return None
        read, value = pickle.loads(body)
        if check and not self.is_current(read):
            return None
        merge(ledger, read)
        self.keep(read)
        return (value,)

    def put(self, slot: Slot, key: object, ledger: Ledger, value: object) -> None:
        ledger[KEPT + _owner(slot)] = ""
        self.keep(ledger)
        body = pickle.dumps((ledger, value))
        handle, draft = tempfile.mkstemp(dir=self.folder, prefix="draft-")
        with os.fdopen(handle, "wb") as file:
            file.writelines([self._checksum(key, body), body])
        Path(draft).replace(self._path(slot))

    def remember(
        self, slot: Slot, key: object, ledger: Ledger, compute: Callable[[Ledger], T]
    ) -> T:
        """`compute` notes what it depends on in the ledger it is given; that joins `ledger`."""
        if found := self.get(slot, key, ledger):
            stored: T = found[0]
            return stored
        read: Ledger = {}
        try:
            value = compute(read)
            self.put(slot, key, read, value)
        finally:
            merge(ledger, read)
        return value

    def keep(self, ledger: Ledger) -> None:
        self._in_use.update(name.removeprefix(KEPT) for name in ledger if name.startswith(KEPT))

    def evict_unused(self) -> None:
        """Only a build that got to the end knows which entries are no longer wanted."""
        for entry in os.scandir(self.folder):
            owner = entry.name.partition("-")[0]
            if owner in self._in_use or owner == ".gitignore":
                continue
            with contextlib.suppress(OSError):
                # A recent draft may be another build's.
                if owner != "draft" or entry.stat().st_mtime < time.time() - 600:
                    os.unlink(entry)

    def _path(self, slot: Slot) -> Path:
        return self.folder / f"{_owner(slot)}-{digest(slot)[:16]}"

    def _checksum(self, key: object, body: bytes | memoryview) -> bytes:
        """One hash tells both an outdated entry and a damaged one from a good one."""
        checksum = hashlib.sha256(digest(self.software, key).encode())
        checksum.update(body)
        return checksum.digest()


def _owner(slot: Slot) -> str:
    return digest(slot[0])[:24]
