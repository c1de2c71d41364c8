"""Running the theme's JavaScript (KaTeX, the page's evaluator) during a build."""

import functools
import queue
import threading
from concurrent.futures import Future
from typing import Any

from explorable.files import DEFAULT_THEME

Request = tuple[str, str, tuple[Any, ...], Future[Any]]
_starting = threading.Lock()


def call(script: str, function: str, *arguments: Any) -> Any:
    """Apply a JavaScript function expression to JSON arguments, with `script` loaded."""
    return begin(script, function, *arguments).result()


def begin(script: str, function: str, *arguments: Any) -> Future[Any]:
    answer: Future[Any] = Future()
    with _starting:
        _requests().put((script, function, arguments, answer))
    return answer


@functools.cache
def _requests() -> queue.SimpleQueue[Request]:
    # V8 guards its memory per thread: touching an engine from another, even to close it, crashes.
    requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
    threading.Thread(target=_answer_forever, args=[requests], daemon=True).start()
    return requests


def _answer_forever(requests: queue.SimpleQueue[Request]) -> None:
    engines: dict[str, Any] = {}
    while True:
        script, function, arguments, answer = requests.get()
        try:
            if script not in engines:
                from py_mini_racer import MiniRacer

                engines[script] = MiniRacer()
                engines[script].eval((DEFAULT_THEME / "engine" / script).read_text("utf-8"))
            answer.set_result(engines[script].call(f"({function})", *arguments))
        except Exception as failure:
            answer.set_exception(failure)
