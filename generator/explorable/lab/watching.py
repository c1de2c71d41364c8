"""Noticing every file a lab reads, so that no cached result outlives its sources."""

import os
import sys
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    ExtensionFileLoader,
    FileFinder,
    SourceFileLoader,
)
from pathlib import Path
from types import CodeType
from typing import Any

from explorable.cache import Ledger, path_digest
from explorable.lab.blame import is_authors

_READS = {"open", "os.listdir", "os.scandir", "sqlite3.connect"}


class FreshLoader(SourceFileLoader):
    """Skips bytecode, which Python trusts when an edit keeps the size and the second."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


def watch_reads(ledger: Ledger, ignored: list[Path]) -> None:
    """From now on, enter in the ledger each file this process reads. It cannot be undone."""
    seen: set[str] = set()
    skipped = [*ignored, Path("/proc"), Path("/sys"), Path("/dev")]

    def notice(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _READS or isinstance(arguments[0], int):
            return
        path = str(Path(os.fsdecode(arguments[0] or ".")).absolute())
        if path in seen or not is_authors(path):
            return
        if event != "open" and "importlib" in sys._getframe(1).f_code.co_filename:
            return  # A search for a module or a package; the lab's key covers those.
        if event == "open" and arguments[2] & os.O_WRONLY:
            if arguments[2] & os.O_TRUNC:
                seen.add(path)  # Whatever is read back from it, this run made.
            return
        seen.add(path)
        if not any(map(Path(path).is_relative_to, skipped)):
            ledger[path] = path_digest(path)

    def finder(folder: str) -> FileFinder:
        if not (is_authors(str(Path(folder).absolute())) and Path(folder).is_dir()):
            raise ImportError
        return FileFinder(folder, (ExtensionFileLoader, EXTENSION_SUFFIXES), (FreshLoader, [".py"]))

    sys.path_hooks.insert(0, finder)
    sys.path_importer_cache.clear()
    sys.addaudithook(notice)
