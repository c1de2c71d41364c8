"""Running the theme's JavaScript (KaTeX, Vega's parser, compiled recordings) during a build."""

import functools
import queue
import threading
from concurrent.futures import Future
from typing import Any

from explorable.system.files import DEFAULT_THEME

Request = tuple[str, str, tuple[Any, ...], bytes | None, Future[Any]]
_starting = threading.Lock()
# V8's slowest compiler does not earn back its time in a build.
_SHORT_JOBS = ["--no-turbofan", "--min-semi-space-size=4"]


def call(script: str, function: str, *arguments: Any) -> Any:
    """Apply a JavaScript function expression to JSON arguments, with `script` loaded."""
    return begin(script, function, *arguments).result()


def rewrite_numbers(script: str, function: str, numbers: bytes, *arguments: Any) -> bytes:
    """What a function leaves in `numbers`, a Float64Array. As JSON they would be slow to pass."""
    return bytes(begin(script, function, *arguments, numbers=numbers).result())


def begin(script: str, function: str, *arguments: Any, numbers: bytes | None = None) -> Future[Any]:
    answer: Future[Any] = Future()
    with _starting:
        _requests().put((script, function, arguments, numbers, answer))
    return answer


@functools.cache
def _requests() -> queue.SimpleQueue[Request]:
    # V8 guards its memory per thread: touching an engine from another, even to close it, crashes.
    requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
    threading.Thread(target=_answer_forever, args=[requests], daemon=True).start()
    return requests


def _answer_forever(requests: queue.SimpleQueue[Request]) -> None:
    start, define = functools.cache(_start), functools.cache(_define)
    while True:
        script, function, arguments, numbers, answer = requests.get()
        try:
            engine = start(script)
            if numbers is not None:
                shared = engine.eval(f"(numbers = new Float64Array({len(numbers) // 8})).buffer")
                shared[:] = numbers
            result = engine.call(define(engine, function), *arguments)
            answer.set_result(result if numbers is None else bytes(shared))
        except Exception as failure:
            answer.set_exception(failure)


def _start(script: str) -> Any:
    from py_mini_racer import DEFAULT_V8_FLAGS, MiniRacer, init_mini_racer

    init_mini_racer(flags=[*DEFAULT_V8_FLAGS, *_SHORT_JOBS], ignore_duplicate_init=True)
    engine = MiniRacer()
    engine.eval(
        "var defined = [], numbers;" + (DEFAULT_THEME / "engine" / script).read_text("utf-8")
    )
    return engine


def _define(engine: Any, function: str) -> str:
    """A name for the function, which V8 then compiles only once."""
    return f"defined[{engine.eval(f'defined.push({function})') - 1}]"
