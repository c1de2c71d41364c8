"""Printing that cannot fail a build, whatever the output is connected to."""

import errno
import io
import sys
from typing import Any


class _Pipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as failure:
            # The reader has left, as `head` does. Windows calls that an invalid argument.
            if failure.errno in (errno.EPIPE, errno.EINVAL):
                return len(data)
            raise


def make_printing_safe() -> None:
    """Escape what the encoding lacks, outlast a closed pipe, and hold nothing back in a buffer."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if not isinstance(stream, io.TextIOWrapper):
            continue
        if not stream.isatty():
            pipe = _Pipe(stream.fileno(), "w", closefd=False)
            setattr(sys, name, stream := io.TextIOWrapper(pipe, stream.encoding))
        stream.reconfigure(errors="backslashreplace", write_through=True)
