"""The one primitive behind `Random`. templates/script/runtime.js has the same for the page."""

from typing import Any

import numpy as np


def scramble(a: Any, b: Any) -> Any:
    """32 well-mixed bits from the low 32 of `a ^ b`, one to one. The constants are triple32's."""
    x = np.asarray(np.asarray(a, np.int64) ^ np.asarray(b, np.int64)).astype(np.uint32)
    for shift, factor in ((17, 0xED5AD4BB), (11, 0xAC4C1B51), (15, 0x31848BAB)):
        x ^= x >> shift
        x *= np.uint32(factor)
    return (x ^ (x >> 14)).astype(np.int64)
