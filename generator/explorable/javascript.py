"""Running the theme's JavaScript (KaTeX, the page's evaluator) during a build."""

import atexit
import functools
import threading
from typing import TYPE_CHECKING, Any

from explorable.files import DEFAULT_THEME

if TYPE_CHECKING:
    from py_mini_racer import MiniRacer

_one_at_a_time = threading.Lock()


@functools.cache
def _engine(script: str) -> "MiniRacer":
    from py_mini_racer import MiniRacer  # A cached build never needs it.

    engine = MiniRacer()
    atexit.register(engine.close)
    engine.eval((DEFAULT_THEME / "engine" / script).read_text(encoding="utf-8"))
    return engine


def call(script: str, function: str, *arguments: Any) -> Any:
    """Apply a JavaScript function expression to JSON arguments, with `script` loaded."""
    with _one_at_a_time:
        return _engine(script).call(f"({function})", *arguments)
