"""Live experiments: record a NumPy function once, and replay it at any setting."""

from explorable.live.batch import replay
from explorable.live.browser import replay_in_page
from explorable.live.compiler.program import compiled
from explorable.live.linalg import conventions
from explorable.live.loops import iterate
from explorable.live.random import Random
from explorable.live.recorder import record
from explorable.live.recording import Recording
from explorable.live.tape import is_tracing
from explorable.live.traced import adopt, as_array, is_traced

__all__ = [
    "Random",
    "Recording",
    "adopt",
    "as_array",
    "compiled",
    "conventions",
    "is_traced",
    "is_tracing",
    "iterate",
    "record",
    "replay",
    "replay_in_page",
]
