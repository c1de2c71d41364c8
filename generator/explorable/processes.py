"""Worker processes. Each lab has its own, so that it cannot disturb another or the preview."""

import atexit
import gc
import os
import signal
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def relax_collector() -> None:
    """Imports and caches make many objects and little garbage; looking for it costs a tenth."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def start_lab_pool(workers: int) -> "ProcessPoolExecutor":
    """Where it can, forked from a server that has imported NumPy and Altair once for all."""
    import multiprocessing.forkserver  # A cached build starts no process.

    # The pool supplies the parallelism, and one thread keeps sums in one order.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Sets of strings then iterate alike in every process.
    os.environ["PYTHONHASHSEED"] = "0"
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return start_pool(workers)
    multiprocessing.set_forkserver_preload(["explorable.lab.preloading"])
    multiprocessing.forkserver.ensure_running()  # It imports while the caller does other work.
    return start_pool(workers, method="forkserver")


def start_pool(
    workers: int, then: Callable[[], None] | None = None, method: str = "spawn"
) -> "ProcessPoolExecutor":
    """Each process calls `then` once, as it starts."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    return ProcessPoolExecutor(workers, multiprocessing.get_context(method), _begin, (then,))


def _begin(then: Callable[[], None] | None) -> None:
    import multiprocessing

    signal.signal(signal.SIGINT, signal.SIG_DFL)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    if then:
        then()
