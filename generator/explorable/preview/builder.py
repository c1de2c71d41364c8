"""Building in another process, which stays warm between builds and can be stopped at any point."""

from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from pathlib import Path

from explorable.cache.dependencies import Dependencies, paths_in
from explorable.errors import AuthorError, AuthorErrors
from explorable.system.failures import explain
from explorable.system.output import Checksum
from explorable.system.processes import relax_collector, start_pool, stop_pool


@dataclass
class Outcome:
    error: str = ""
    # After any failure but an author's mistake, parts of the build may still be running.
    is_tidy: bool = True
    checksums: dict[str, Checksum] = field(default_factory=dict)
    # The files that differ from the last good build's.
    changed: dict[str, bytes] = field(default_factory=dict)
    # The files and folders that it depended on, even if it failed.
    read: list[str] = field(default_factory=list)


class Builder:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._pool: ProcessPoolExecutor | None = None

    def start(self, known: dict[str, Checksum]) -> Future[Outcome]:
        self._pool = self._pool or start_pool(1, then=relax_collector)
        try:
            return self._pool.submit(_build, self._root, known)
        except BrokenProcessPool:  # Something ended it between builds.
            self.stop()
            return self.start(known)

    def finish(self, build: Future[Outcome]) -> Outcome:
        try:
            outcome = build.result()
        except BrokenProcessPool:
            error = "The build crashed, perhaps for lack of memory.\n  Save a file to try again."
            outcome = Outcome(error, is_tidy=False)
        if not outcome.is_tidy:
            self.stop()
        return outcome

    def stop(self) -> None:
        if self._pool:
            stop_pool(self._pool)
            self._pool = None


def _build(root: Path, known: dict[str, Checksum]) -> Outcome:
    from explorable.build import build

    dependencies: Dependencies = {}
    try:
        # The first good build runs every lab; later ones only those in which a change shows.
        output = build(root, read=dependencies, trusting=bool(known)).files
        changed = {
            name: output[name] for name in output if output.checksums[name] != known.get(name)
        }
        outcome = Outcome(checksums=output.checksums, changed=changed)
    except BaseException as failure:
        outcome = Outcome(explain(failure), isinstance(failure, AuthorError | AuthorErrors))
    outcome.read = sorted(paths_in(dict(dependencies)))
    return outcome
