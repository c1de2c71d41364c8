"""The build's side of a lab. Its process starts only when the cache lacks an answer."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorable.cache import Cache, Ledger, digest
from explorable.errors import AuthorError, AuthorErrors
from explorable.files import read_text
from explorable.lab.reports import Contents, LabFile
from explorable.processes import start_lab_pool, stop_pool

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

# Files in a lab's folder that are not its data. If the lab opens one, that is noticed anyway.
_NOT_DATA = {".md", ".markdown", ".bib", ".py", ".pyc"}


class Lab:
    def __init__(self, path: Path, content: Path, cache: Cache) -> None:
        self.file = LabFile(
            path, read_text(path), content, _surroundings(path, content, cache), cache
        )
        self.key = digest(self.file.source, self.file.surroundings)
        self.ledger: Ledger = {}
        self._process: ProcessPoolExecutor | None = None
        self._broken: AuthorError | AuthorErrors | None = None
        self._lock = threading.RLock()

    def start_if_changed(self, meanwhile: Callable[[], None]) -> None:
        with self._lock:
            if not (self._process or self.file.cache.get(self._slot("contents", ()), self.key, {})):
                self._process = start_lab_pool(1)
                meanwhile()

    def ask(self, question: str, *arguments: Any) -> Any:
        """See answers.QUESTIONS."""
        with self._lock:
            if self._broken:
                raise self._broken
            slot = self._slot(question, arguments)
            return self.file.cache.remember(
                slot, self.key, self.ledger, lambda: self._ask_process(question, arguments)
            )

    def contents(self) -> Contents:
        try:
            contents: Contents = self.ask("contents")
        except (AuthorError, AuthorErrors) as error:
            self._broken = error.at(self.file.path, 1) if isinstance(error, AuthorError) else error
            raise
        return contents

    def close(self) -> None:
        with self._lock:
            if self._process:
                stop_pool(self._process)
                self._process = None

    def _slot(self, question: str, arguments: tuple[Any, ...]) -> object:
        return self.file.path, question, arguments

    def _ask_process(self, question: str, arguments: tuple[Any, ...]) -> Any:
        from concurrent.futures.process import BrokenProcessPool

        self._process = self._process or start_lab_pool(1)
        try:
            pending = self._process.submit(_answer, self.file, question, arguments)
            value, read = pending.result()
        except BrokenProcessPool:
            self._broken = AuthorError(
                "Python crashed while running this lab.",
                "Look for a call that exits, or that runs out of memory.",
                self.file.path,
            )
            raise self._broken from None
        self.ledger.update(read)
        return value


def _answer(file: LabFile, question: str, arguments: tuple[Any, ...]) -> Any:
    # NumPy and Altair come with it, so only the lab's process imports it.
    from explorable.lab.answers import answer

    return answer(file, question, arguments)


def _surroundings(lab: Path, content: Path, cache: Cache) -> str:
    """Its data files, which compiled code could open unseen, and the modules it could import."""
    data, folders = [], [lab.parent]
    while folders:
        for path in sorted(folders.pop().iterdir()):
            if (
                path.name.startswith((".", "__"))
                or path.name.endswith("~")
                or path.name == "site.toml"
            ):
                continue
            if path.is_dir():
                if not (path / "index.md").exists() and not path.is_symlink():
                    folders.append(path)
            elif path.suffix not in _NOT_DATA:
                data.append((path, cache.current(str(path))))
    modules = [
        p for f in (lab.parent, content) for g in ("*.py", "*/__init__.py") for p in f.glob(g)
    ]
    return digest(data, sorted(modules))
