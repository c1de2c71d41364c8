"""The one place that writes a site. It assembles a new folder and swaps it in whole."""

import ctypes
import hashlib
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path, PurePosixPath

from explorable.cache import CACHE_FOLDER, digest, path_digest
from explorable.errors import AuthorError

# Lists the files that a build wrote, with their digests. All others are someone else's.
MANIFEST = "build-manifest.json"


def check_output(root: Path, out: Path) -> None:
    for name in ("content", "templates", CACHE_FOLDER):
        source = (root / name).resolve()
        if out.is_relative_to(source) or source.is_relative_to(out):
            raise AuthorError(
                f"The output folder {out} overlaps {name}/.", "Choose another with --out."
            )
    if out.exists() and not out.is_dir():
        raise AuthorError(f"{out} is a file.", "Choose a folder with --out.")
    if os.path.ismount(out):
        raise AuthorError(
            f"{out} is a mount point, so it cannot be swapped.", "Use a folder in it."
        )


def write_site(out: Path, files: dict[str, bytes]) -> None:
    digests = {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
    manifest = json.dumps({"generator": "explorable", "files": digests}, indent=1).encode()
    staging, aside = (out.with_name(f".{out.name}.explorable-{end}") for end in ("new", "old"))
    from filelock import FileLock

    with FileLock(Path(tempfile.gettempdir(), f"explorable-{digest(out)[:16]}.lock")):
        if aside.exists() and not out.exists():
            aside.rename(out)  # A build was killed between the two renames in `_swap`.
        for leftover in (staging, aside):
            shutil.rmtree(leftover, ignore_errors=True)
        present = _files_in(out)
        ours = _written_before(out)
        unchanged = {n for n in present & digests.keys() if path_digest(out / n) == digests[n]}
        if ours == digests and unchanged == digests.keys():
            return
        # A file of ours that was edited, and is no longer built, has become someone's work.
        stale = {
            n for n in present & ours.keys() - digests.keys() if path_digest(out / n) == ours[n]
        }
        foreign = present - stale - unchanged - (ours.keys() & digests.keys()) - {MANIFEST}
        _refuse_collisions(out, foreign, set(files))
        try:
            staging.mkdir(parents=True)
            if out.exists():
                shutil.copymode(out, staging)
            for name in sorted(foreign | unchanged):
                _carry(out / name, staging / name)
            for name, content in (
                {n: files[n] for n in files.keys() - unchanged} | {MANIFEST: manifest}
            ).items():
                (staging / name).parent.mkdir(parents=True, exist_ok=True)
                (staging / name).write_bytes(content)
            _swap(staging, out, aside)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _files_in(folder: Path) -> set[str]:
    """Files, links and empty folders."""
    found = set()
    for parent, folders, names in os.walk(folder):
        paths = [Path(parent, name) for name in names]
        paths += [
            path
            for name in folders
            if (path := Path(parent, name)).is_symlink() or not any(path.iterdir())
        ]
        found |= {path.relative_to(folder).as_posix() for path in paths}
    return found


def _written_before(out: Path) -> dict[str, str]:
    if not (out / MANIFEST).exists():
        return {}
    try:
        manifest = json.loads((out / MANIFEST).read_bytes())
        if manifest["generator"] == "explorable":
            return dict(manifest["files"])
    except (ValueError, KeyError, TypeError):
        pass
    raise AuthorError(
        f"{out / MANIFEST} is damaged, so the build cannot tell which files are its own.",
        "Empty the folder, or choose another with --out.",
    )


def _refuse_collisions(out: Path, foreign: set[str], built: set[str]) -> None:
    folders = {parent.as_posix() for name in built for parent in PurePosixPath(name).parents}
    for name in sorted(foreign):
        path = out / name
        in_a_folders_place = name in folders and (path.is_symlink() or not path.is_dir())
        if in_a_folders_place or built & {name, *map(str, PurePosixPath(name).parents)}:
            raise AuthorError(
                f"The build would overwrite {path}, which it did not write.",
                "Move that file, or choose another folder with --out.",
            )


def _carry(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir() and not source.is_symlink():
        target.mkdir(exist_ok=True)
        return
    try:
        os.link(source, target, follow_symlinks=False)
    except (OSError, NotImplementedError):  # Some file systems have no hard links.
        shutil.copy2(source, target, follow_symlinks=False)


def _swap(staging: Path, out: Path, aside: Path) -> None:
    if not out.exists():
        staging.rename(out)
    elif not _exchange(bytes(staging), bytes(out)):
        out.rename(aside)
        staging.rename(out)
        shutil.rmtree(aside)


def _exchange(first: bytes, second: bytes) -> bool:
    """Swap two folders in one step, where the system can. Python has no call for it."""
    if sys.platform == "win32":
        return False
    library, here, swap = ctypes.CDLL(None), -100, 2
    if hasattr(library, "renameat2"):
        return bool(library.renameat2(here, first, here, second, swap) == 0)
    return hasattr(library, "renamex_np") and bool(library.renamex_np(first, second, swap) == 0)
