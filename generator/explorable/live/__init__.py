"""Live experiments: record a NumPy function once, and replay it at any setting."""

from explorable.live.agreement import Agreement, verify
from explorable.live.batch import replay
from explorable.live.loops import iterate
from explorable.live.recorder import record
from explorable.live.recording import Recording
from explorable.live.traced import adopt, as_array, is_traced

__all__ = [
    "Agreement",
    "Recording",
    "adopt",
    "as_array",
    "is_traced",
    "iterate",
    "record",
    "replay",
    "verify",
]
