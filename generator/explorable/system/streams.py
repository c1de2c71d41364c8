"""Printing that cannot fail a build, whatever the output is connected to."""

import errno
import io
import os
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
    # A stream that was closed from the start must not leave its number to the next file opened.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    for number, name in enumerate(("stdout", "stderr"), 1):
        stream = getattr(sys, name)
        if stream and not isinstance(stream, io.TextIOWrapper):
            continue
        if not (stream and stream.isatty()):
            pipe = _Pipe(number, "w", closefd=False)
            setattr(sys, name, stream := io.TextIOWrapper(pipe, stream and stream.encoding))
        stream.reconfigure(errors="backslashreplace", write_through=True)
