"""The one place that writes a site. It assembles a new folder and swaps it in whole."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path, PurePosixPath

from explorable.cache import CACHE_FOLDER, digest, path_digest
from explorable.errors import AuthorError
from explorable.output import Output, stamp_of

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


def write_site(out: Path, files: Output) -> None:
    staging, aside = (out.with_name(f".{out.name}.explorable-{end}") for end in ("new", "old"))
    from filelock import FileLock

    with FileLock(Path(tempfile.gettempdir(), f"explorable-{digest(out)[:16]}.lock")):
        if aside.exists() and not out.exists():
            aside.rename(out)  # A build was killed between the two renames in `_swap`.
        for leftover in (staging, aside):
            shutil.rmtree(leftover, ignore_errors=True)
        digests = {name: stamp.digest for name, stamp in sorted(files.stamps.items())}
        present, ours = _files_in(out), _written_before(out)
        known = present & (digests.keys() | ours.keys())
        on_disk = {name: path_digest(f"{out}/{name}") for name in known}
        unchanged = {name for name in known if on_disk[name] == digests.get(name)}
        changed = [name for name in files if name not in unchanged]
        if ours == digests and not changed:
            return
        # A file of ours that was edited, and is no longer built, has become someone's work.
        stale = {name for name in known - digests.keys() if on_disk[name] == ours[name]}
        foreign = present - stale - unchanged - (ours.keys() & digests.keys()) - {MANIFEST}
        _refuse_collisions(out, foreign, set(files))
        try:
            staging.mkdir(parents=True)
            for name in changed:
                digests[name] = _stage(staging / name, files[name])
            manifest = {"generator": "explorable", "files": digests}
            _stage(staging / MANIFEST, json.dumps(manifest, indent=1).encode())
            if len(changed) == 1 and changed[0] in present and ours.keys() == digests.keys():
                # The usual edit. One rename takes the site from old to new, as a swap would.
                for name in (changed[0], MANIFEST):
                    (staging / name).replace(out / name)
                return
            if out.exists():
                shutil.copymode(out, staging)
            for name in sorted(foreign | unchanged):
                _carry(out / name, staging / name)
            _swap(staging, out, aside)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _stage(path: Path, content: bytes) -> str:
    os.makedirs(path.parent, exist_ok=True)
    path.write_bytes(content)
    return stamp_of(content).digest


def _files_in(folder: str | Path, prefix: str = "") -> set[str]:
    """Files, links and empty folders."""
    found = set()
    for entry in os.scandir(folder) if prefix or os.path.isdir(folder) else []:
        name = prefix + entry.name
        inner = entry.is_dir(follow_symlinks=False) and _files_in(entry.path, f"{name}/")
        found |= inner or {name}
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
    if not foreign:
        return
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
    import ctypes

    library, here, swap = ctypes.CDLL(None), -100, 2
    if hasattr(library, "renameat2"):
        return bool(library.renameat2(here, first, here, second, swap) == 0)
    return hasattr(library, "renamex_np") and bool(library.renamex_np(first, second, swap) == 0)
