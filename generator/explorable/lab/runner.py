"""Running one lab's functions: once, from the cache, or over many settings on every core."""

import contextlib
import functools
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

from tqdm import tqdm

from explorable.cache import Ledger
from explorable.lab.controls import Setting
from explorable.lab.definitions import Definition, Experiment
from explorable.lab.outline import Outline
from explorable.lab.reports import LabFile
from explorable.lab.results import Result
from explorable.processes import CORES, start_lab_pool, stop_pool

if TYPE_CHECKING:
    from explorable.lab.baking import Baked

T = TypeVar("T")

# Starting more processes pays off only when this much work remains.
PARALLEL_SECONDS = 2.0


class Runner:
    """With no file, as when a lab is imported in a notebook, it runs everything on the spot."""

    def __init__(self, file: LabFile | None = None) -> None:
        self.file = file
        self.outline = Outline(file.source, file.path) if file else None
        self.module = ModuleType("lab")
        self.definitions: dict[str, Definition] = {}
        self.ledger: Ledger = {}
        self.baked: dict[Experiment, Baked] = {}
        # Sweeps at module level are told apart by their order; None once the import is over.
        self.sweeps_while_importing: int | None = 0
        # A pool process stops importing at the module-level sweep that it is there to help with.
        self.stop_importing_at: int | None = None
        self.may_start_pool = file is not None
        self.tracing = False
        self._pool: ProcessPoolExecutor | None = None
        self._held: dict[object, Any] = {}
        self._recent = functools.lru_cache(256)(lambda e, items: self.run(e, dict(items)))
        self._key = functools.cache(self._key_for)

    def run(self, experiment: Experiment, setting: Setting) -> Result:
        """Call the author's function."""
        with experiment.blamed(None if self.tracing else setting):
            return experiment.compute(setting, self.result)

    def result(self, experiment: Experiment, setting: Setting) -> Result:
        setting = {name: setting[name] for name in experiment.controls}
        if experiment in self.baked and (at := experiment.grid.position(setting)) is not None:
            return self.baked[experiment][at]
        items = tuple(setting.items())
        settled = self.sweeps_while_importing is None and not self.tracing
        if settled and all(isinstance(v, str | int | float | tuple) for v in setting.values()):
            return self._recent(experiment, items)
        return self.run(experiment, setting)

    def remember(self, what: object, sources: Sequence[Definition], compute: Callable[[], T]) -> T:
        """Compute once per build, and not again until the code or data behind it changes."""
        slot = self._slot(what, sources)
        if not self._is_named(sources):
            return compute()
        if slot not in self._held:
            assert self.file
            key = self._key(tuple(sources))
            self._held[slot] = self.file.cache.remember(slot, key, self.ledger, compute)
        held: T = self._held[slot]
        return held

    def spread(
        self,
        what: object,
        sources: Sequence[Definition],
        work: Callable[[range], T],
        spans: Sequence[range],
    ) -> list[T]:
        """`work` on each span. Each is cached as it ends, so an interrupted sweep resumes."""
        if not (self.file and self._is_named(sources)):
            return [work(span) for span in spans]
        cache, key = self.file.cache, self._key(tuple(sources))
        slots = {span: self._slot((what, span), sources) for span in spans}
        done = {s: hit[0] for s in spans if (hit := cache.get(slots[s], key, self.ledger))}
        missing = [span for span in spans if span not in done]
        with tqdm(
            desc=f"{self.file.path.parent.name}: {sources[0].name}",
            total=sum(map(len, spans)),
            initial=sum(map(len, done)),
            unit=" settings",
            delay=0.5,
            mininterval=0.1 if sys.stderr.isatty() else 2,
            leave=False,
        ) as progress:
            for span, value in self._finish(work, missing, sources[0]):
                cache.put(slots[span], key, self.ledger, value)
                done[span] = value
                progress.update(len(span))
        return [done[span] for span in spans]

    @contextlib.contextmanager
    def tracing_on(self) -> Iterator[None]:
        before, self.tracing = self.tracing, True
        try:
            yield
        finally:
            self.tracing = before

    def close_pool(self) -> None:
        if self._pool:
            stop_pool(self._pool)
            self._pool = None

    def _finish(
        self, work: Callable[[range], T], spans: list[range], subject: Definition
    ) -> Iterator[tuple[range, T]]:
        started = time.perf_counter()
        for count, span in enumerate(spans, 1):
            yield span, work(span)
            remaining = (time.perf_counter() - started) / count * (len(spans) - count)
            if remaining > PARALLEL_SECONDS and CORES > 1 and self.may_start_pool:
                yield from self._finish_in_pool(work, spans[count:], subject)
                return

    def _finish_in_pool(
        self, work: Callable[[range], T], spans: list[range], subject: Definition
    ) -> Iterator[tuple[range, T]]:
        from explorable.lab.loading import help_with

        assert self.file
        self._pool = self._pool or start_lab_pool(CORES)
        task = help_with(self.file, self.sweeps_while_importing, work)
        try:
            futures = {self._pool.submit(task, span): span for span in spans}
            for future in as_completed(futures):
                value, read = future.result()
                self.ledger.update(read)
                yield futures[future], value
        except BrokenProcessPool:
            raise subject.error(
                f"Python crashed while running `{subject.name}`.",
                "Look for a call that exits, or that runs out of memory.",
            ) from None
        finally:
            self.close_pool()

    def _is_named(self, sources: Sequence[Definition]) -> bool:
        """Only what a name leads back to can be cached, or found by another process."""
        return self.file is not None and all(find_definition(s.name) is s for s in sources)

    def _slot(self, what: object, sources: Sequence[Definition]) -> str:
        names = [source.name for source in sources]
        return repr((self.file and self.file.path, what, names, self.sweeps_while_importing))

    def _key_for(self, sources: tuple[Definition, ...]) -> object:
        assert self.file and self.outline
        return self.file.surroundings, self.outline.fingerprint(s.name for s in sources)


current = Runner()


def find_definition(name: str) -> object:
    return current.definitions.get(name) or vars(current.module).get(name)
