"""The build's side of a lab, which runs in a process of its own."""

import os
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from explorable.cache.dependencies import Dependencies, digest, merge
from explorable.cache.kinds import Kind, Slot
from explorable.cache.store import Cache
from explorable.errors import AuthorError, AuthorErrors
from explorable.protocol import Contents, Findings, LabFile, Questions
from explorable.system.files import read_text
from explorable.system.processes import start_lab_pool, stop_pool

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

T = TypeVar("T")
P = ParamSpec("P")

# Files in a lab's folder that are not its data. If the lab opens one, that is noticed anyway.
_NOT_DATA = {".md", ".markdown", ".bib", ".py", ".pyc"}
# Python and the C library read these where no hook sees it.
_READ_BY_PYTHON = ("PYTHONPATH", "TZ", "LANG", "LC_ALL")


class Lab:
    def __init__(self, path: Path, content: Path, cache: Cache) -> None:
        self.file = LabFile(
            path, read_text(path), content, _folder_digest(path, content, cache), cache
        )
        # Once it is open, this changes with anything that is known to affect an answer.
        self.key = digest(self.file.source, self.file.folder_digest)
        self.dependencies: Dependencies = {}
        self._process: ProcessPoolExecutor | None = None
        self._broken: AuthorError | AuthorErrors | None = None
        self._lock = threading.RLock()

    def open(self, trusting: bool, meanwhile: Callable[[], None] = lambda: None) -> None:
        """Import it and call a few settings afresh; if `trusting`, only after a visible change.

        `meanwhile` is called while a changed lab starts. A mistake is kept for the first question.
        """
        cache, slot = self.file.cache, self._slot(Questions.findings)
        before = cache.get(slot, self.key, self.dependencies) if trusting else None
        try:
            if not before:
                self._process = start_lab_pool(1)
                if not cache.get(slot, self.key, {}, check=False):
                    meanwhile()
                read: Dependencies = {}
                before = (self._findings(read),)
                cache.put(slot, self.key, read, before[0])
                merge(self.dependencies, read)
            self.key = digest(self.key, before[0])
            self.contents()
        except (AuthorError, AuthorErrors) as error:
            self._broken = error.at(self.file.path, 1) if isinstance(error, AuthorError) else error
            self.key = cache.build

    def ask(
        self, question: Callable[Concatenate[Questions, P], T], *given: P.args, **_: P.kwargs
    ) -> T:
        with self._lock:
            if self._broken:
                raise self._broken
            slot = self._slot(question, given)
            answer: T = self.file.cache.remember(
                slot, self.key, self.dependencies, lambda read: self._ask(question, given, read)
            )
            return answer

    def contents(self) -> Contents:
        return self.ask(Questions.contents)

    def close(self) -> None:
        with self._lock:
            if self._process:
                stop_pool(self._process)
                self._process = None

    def _slot(self, question: Callable[..., Any], given: tuple[Any, ...] = ()) -> Slot:
        return Slot(Kind.ANSWER, (self.file.path, question.__name__, given))

    def _findings(self, read: Dependencies) -> Findings:
        first: Findings = self._ask(Questions.findings, (), read)

        def confirm(_: Dependencies) -> None:
            other = start_lab_pool(1)
            try:
                second = self._send(other, Questions.findings, (), {})
            finally:
                stop_pool(other)
            self._ask(Questions.agreement, (first, second), {})

        key = first.code, first.data, first.results
        self.file.cache.remember(self._slot(Questions.agreement), key, read, confirm)
        return first

    def _ask(self, question: Callable[..., Any], given: tuple[Any, ...], read: Dependencies) -> Any:
        self._process = self._process or start_lab_pool(1)
        return self._send(self._process, question, given, read)

    def _send(
        self,
        process: "ProcessPoolExecutor",
        question: Callable[..., Any],
        given: tuple[Any, ...],
        read: Dependencies,
    ) -> Any:
        from concurrent.futures.process import BrokenProcessPool

        # The server that the process is forked from may have started with other variables.
        file = replace(self.file, environment=dict(os.environ), second=process is not self._process)
        try:
            pending = process.submit(_answer, file, question.__name__, given)
            outcome, depended_on = pending.result()
        except BrokenProcessPool:
            self._broken = AuthorError(
                "Python crashed while running this lab.",
                "Look for a call that exits, or that runs out of memory.",
                self.file.path,
            )
            raise self._broken from None
        merge(read, depended_on)
        if isinstance(outcome, AuthorError | AuthorErrors):
            merge(
                self.dependencies, depended_on
            )  # The preview must watch these for the correction.
            raise outcome
        return outcome


def _answer(file: LabFile, question: str, given: tuple[Any, ...]) -> Any:
    # NumPy and Altair come with it, so only the lab's process imports it.
    from explorable.worker.answers import answer

    return answer(file, question, given)


def _folder_digest(lab: Path, content: Path, cache: Cache) -> str:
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
    return digest(data, sorted(modules), [os.environ.get(name) for name in _READ_BY_PYTHON])
