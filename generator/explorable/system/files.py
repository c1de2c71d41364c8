"""Reading the author's text files, and finding the files that ship with the package."""

import os
from pathlib import Path

from explorable.errors import AuthorError

PACKAGE = Path(__file__).parent.parent
DEFAULT_THEME = PACKAGE / "default_theme"


def read_text(path: Path) -> str:
    """UTF-8, with or without a byte-order mark, in any line ending."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise AuthorError("This file is not UTF-8 text.", "Save it as UTF-8.", path, line) from None


def files_under(folder: Path) -> dict[str, str]:
    """Each file's path by its name from the folder, in name order. Hidden ones are left out."""
    found: dict[str, str] = {}
    start = len(str(folder)) + 1
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        paths = (os.path.join(parent, name) for name in names if not name.startswith("."))
        found |= {path[start:].replace(os.sep, "/"): path for path in paths if os.path.isfile(path)}
    return dict(sorted(found.items()))
