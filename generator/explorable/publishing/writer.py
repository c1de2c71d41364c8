"""The one place that writes a site. It prepares every file aside, then renames each into place."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

from explorable.cache import CACHE_FOLDER
from explorable.errors import AuthorError, short_path
from explorable.ledger import digest
from explorable.output import Output, stamp_of
from explorable.publishing.changes import Changes, folders_of, would_overwrite
from explorable.publishing.manifest import MANIFEST, Manifest

# Beside content/: copies of built files that someone had edited when a build replaced them.
EDITS_FOLDER = ".explorable-edited"


def check_output(root: Path, out: Path) -> None:
    for name in ("content", "templates", CACHE_FOLDER, EDITS_FOLDER):
        source = (root / name).resolve()
        if out.is_relative_to(source) or source.is_relative_to(out):
            raise AuthorError(
                f"The output folder {out} overlaps {name}/.", "Choose another with --out."
            )
    if out.exists() and not out.is_dir():
        raise AuthorError(f"{out} is a file.", "Choose a folder with --out.")
    if os.path.ismount(out):
        raise AuthorError(
            f"{out} is a mount point, so files cannot be renamed into it.", "Use a folder in it."
        )


def write_site(out: Path, files: Output, root: Path | None = None) -> list[str]:
    """Returns what the author should be told. `root` holds content/, and by default `out` too."""
    staging, aside = (out.with_name(f".{out.name}.explorable-{end}") for end in ("new", "old"))
    from filelock import FileLock

    with FileLock(Path(tempfile.gettempdir(), f"explorable-{digest(out)[:16]}.lock")):
        if aside.exists() and not out.exists():
            aside.rename(out)  # Version 0.2.0 was killed while it swapped two folders.
        _discard(staging)
        changes = Changes(out, files)
        if changes.before == changes.after and not changes.to_write:
            return []
        try:
            staged = {
                name: _stage(staging / "files" / name, files[name]) for name in changes.to_write
            }
            _stage(staging / "during", Manifest(changes.ours, staged).encode())
            _stage(staging / "after", Manifest(changes.after.files | staged).encode())
            changes.check()
            notices = _keep_edits(changes, (root or out.parent) / EDITS_FOLDER)
            _apply(changes, staging)
        finally:
            _discard(staging)
    if pages := [name for name in changes.to_remove if name.endswith(".html")]:
        notices.insert(0, f"Removed, as no longer built: {_listed(pages)}.")
    return notices


def _stage(path: Path, content: bytes) -> str:
    os.makedirs(path.parent, exist_ok=True)
    path.write_bytes(content)
    return stamp_of(content).digest


def _discard(folder: Path) -> None:
    # What version 0.2.0 left there may hold read-only folders.
    for parent, _, _ in os.walk(folder):
        Path(parent).chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


def _keep_edits(changes: Changes, folder: Path) -> list[str]:
    """A minifier's work looks like a person's, so both are copied to where nothing is published."""
    names = []
    for name, content in changes.edited():
        _stage(folder / ".gitignore", b"*\n")
        copy = folder / name
        _stage(copy.with_stem(f"{copy.stem}.{stamp_of(content).digest[:8]}"), content)
        names.append(name)
    notice = f"Edited since the last build, so copied to {short_path(folder)} first"
    return [f"{notice}: {_listed(names)}."] if names else []


def _apply(changes: Changes, staging: Path) -> None:
    """In an order that leaves every page, at every moment, the files that it needs."""
    out, first = changes.out, changes.in_the_way()
    out.mkdir(exist_ok=True)
    (staging / "during").replace(out / MANIFEST)
    for name in first:
        _remove(out, name)
    for name in sorted(changes.to_write, key=lambda n: (n in changes.ours, n.endswith(".html"))):
        if name in changes.ours:
            (staging / "files" / name).replace(out / name)
        else:
            _add(staging / "files" / name, out / name)
    for name in sorted({*changes.to_remove} - first, key=lambda n: not n.endswith(".html")):
        _remove(out, name)
    (staging / "after").replace(out / MANIFEST)


def _add(staged: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(staged, target)  # Unlike a rename, this spares a file saved there a moment ago.
    except OSError:
        if os.path.lexists(target):
            raise would_overwrite(target) from None
        staged.rename(target)  # Some file systems have no hard links.


def _remove(out: Path, name: str) -> None:
    (out / name).unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # A folder that holds anything else stays.
        for folder in folders_of(name):
            (out / folder).rmdir()


def _listed(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
