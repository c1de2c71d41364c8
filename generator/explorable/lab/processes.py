"""Labs run in processes of their own, so that one cannot disturb another or the preview."""

import os
import signal
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from explorable.cache import Cache

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class LabFile:
    """All that a process needs to open a lab."""

    path: Path
    source: str
    content: Path
    # A digest of the data files beside it and of the modules it could import.
    surroundings: str
    cache: Cache


def start_pool(workers: int) -> "ProcessPoolExecutor":
    import multiprocessing.forkserver  # A cached build starts no process.
    from concurrent.futures import ProcessPoolExecutor

    # The pool supplies the parallelism, and one thread keeps sums in one order.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Sets of strings then iterate alike in every process.
    os.environ["PYTHONHASHSEED"] = "0"
    forks = "forkserver" in multiprocessing.get_all_start_methods()
    context = multiprocessing.get_context("forkserver" if forks else "spawn")
    context.set_forkserver_preload(["explorable.lab.answers"])
    if forks:
        multiprocessing.forkserver.ensure_running()  # It imports while the caller does other work.
    return ProcessPoolExecutor(workers, context, initializer=_follow_parent)


def _follow_parent() -> None:
    import multiprocessing

    signal.signal(signal.SIGINT, signal.SIG_DFL)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
