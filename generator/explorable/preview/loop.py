"""`explorable serve`: build on every save, and drop a build that a later save has overtaken."""

import math
import os
import threading
import time
from pathlib import Path

import click

from explorable.errors import AuthorError
from explorable.preview.builder import Builder
from explorable.preview.saves import Saves
from explorable.preview.server import LOOPBACK, Server
from explorable.preview.watcher import FileWatcher
from explorable.sources.pages import require_content
from explorable.system.lab_writes import open_log

# A shorter build is not announced, so that nothing flickers as prose is edited.
QUIET_SECONDS = 0.5
# A shorter build is left to finish, since stopping it throws away a process that is slow to start.
GRACE_SECONDS = 1.0


def serve(root: Path, port: int) -> None:
    require_content(root)
    if Path.cwd().is_relative_to(root / "content"):
        os.chdir(root)  # No process can start from a folder that has been replaced.
    try:
        server = Server(port)
    except OSError as error:
        raise AuthorError(
            f"Cannot listen on port {port}: {error.strerror}.", "Choose another with --port."
        ) from None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    click.echo(f"Serving http://{LOOPBACK}:{server.server_port}/")
    with open_log() as log:
        builder, watcher, saves = Builder(root), FileWatcher(root), Saves(root, log)
        while True:
            saved = _build(server, builder, watcher, saves)
            was_idle = not saved
            while not saved:
                watcher.wait()
                saved = watcher.changes()
            saves.note_rebuild(saved, was_idle)


def _build(server: Server, builder: Builder, watcher: FileWatcher, saves: Saves) -> set[str]:
    """Build and show the site, unless a save cancels that. Returns what was saved meanwhile."""
    started, date = time.monotonic(), time.time()
    build = builder.start(server.checksums)
    build.add_done_callback(lambda _: watcher.wake.set())
    saved: set[str] = set()
    cancel_at = math.inf
    while True:
        watcher.wait()
        if build.done():
            break
        if changed := saves.while_building(watcher.changes()):
            saved |= changed
            # Data may be a lab's own output, which should not be cut off while it is written.
            since = started if any(map(saves.is_source, saved)) else time.monotonic()
            cancel_at = since + GRACE_SECONDS
        if time.monotonic() > cancel_at:
            builder.stop()
            click.echo(f"Starting again, since {Path(min(saved)).name} changed.")
            return saved
        if time.monotonic() > started + QUIET_SECONDS and not server.is_building:
            click.echo("Building...")
            server.announce_build()
    outcome = builder.finish(build)
    server.show(outcome)
    watcher.add(outcome.read, date)
    saved |= saves.while_building(watcher.changes())
    message = outcome.error or f"Built in {time.monotonic() - started:.2f} s"
    click.echo(message, err=bool(outcome.error))
    return saved
