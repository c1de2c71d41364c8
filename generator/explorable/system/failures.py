"""What the author is told when a command fails, for whatever reason."""

import errno
import os
import traceback
from pathlib import Path

from explorable.errors import AuthorError, AuthorErrors

_REMEDIES = {
    errno.ENOENT: "Check that it exists, and that no link on the way to it is broken.",
    errno.ELOOP: "Remove the link that leads back to itself.",
    errno.ENAMETOOLONG: "Use a shorter name.",
    errno.ENOTDIR: "Part of that path is a file. Name a folder.",
}


def explain(failure: BaseException) -> str:
    if isinstance(failure, AuthorError | AuthorErrors):
        return str(failure)
    if isinstance(failure, OSError):
        remedy = _REMEDIES.get(failure.errno or 0, "Check the free space and permissions there.")
        return f"{failure}\n  {remedy}"
    if os.environ.get("EXPLORABLE_TRACEBACK"):
        return "".join(traceback.format_exception(failure))
    frames = traceback.extract_tb(failure.__traceback__)
    where = f" in {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return (
        f"explorable itself failed{where}, with {type(failure).__name__}: {failure}\n"
        "  Undo your last change to find what sets it off. For details to report, "
        "run again with EXPLORABLE_TRACEBACK=1."
    )
