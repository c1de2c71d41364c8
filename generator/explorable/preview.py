"""`explorable serve`: the last good build, from memory, rebuilt and shown again on every save."""

import html
import mimetypes
import re
import threading
import time
import traceback
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, quote, unquote, urlsplit

import click
import watchfiles

from explorable.build import build
from explorable.cache import Ledger, digest
from explorable.errors import AuthorError, AuthorErrors
from explorable.files import DEFAULT_THEME, read_text
from explorable.output import Output, Stamp
from explorable.sources import require_content

LOOPBACK = "127.0.0.1"


class Preview(ThreadingHTTPServer):
    def __init__(self, root: Path, port: int) -> None:
        super().__init__((LOOPBACK, port), Handler)
        self.root = root
        self.files: dict[str, bytes] = {}
        self.stamps: dict[str, Stamp] = {}
        self.error = ""
        self.version = ""
        self.addition = b""
        self.read: Ledger = {}
        self.changed = threading.Condition()

    def rebuild(self) -> None:
        started, files, error = time.perf_counter(), self.files, ""
        try:
            files = self._fetched(build(self.root, read=self.read).files)
        except (AuthorError, AuthorErrors, OSError) as failure:
            error = str(failure)
        except Exception:
            error = traceback.format_exc()
        click.echo(error or f"Built in {time.perf_counter() - started:.2f} s", err=bool(error))
        with self.changed:
            if (files, error) != (self.files, self.error):
                self.files, self.error, self.version = files, error, str(time.time_ns())
                self.addition = self._addition()
                self.changed.notify_all()

    def _addition(self) -> bytes:
        """What each page is served with, to show errors and to follow the builds."""
        others = [item for item in self.stamps.items() if not item[0].endswith("index.html")]
        parts = {
            "error": html.escape(self.error),
            "version": self.version,
            "files": digest(others),
            "script": read_text(DEFAULT_THEME / "preview.js"),
        }
        template = read_text(DEFAULT_THEME / "preview.html")
        return re.sub(r"\{\{ (\w+) \}\}", lambda match: parts[match[1]], template).encode()

    def _fetched(self, output: Output) -> dict[str, bytes]:
        """In memory, because the next build may replace them in the cache and then fail."""
        kept = {name for name, stamp in output.stamps.items() if self.stamps.get(name) == stamp}
        files = {name: (self.files if name in kept else output)[name] for name in output}
        self.stamps = output.stamps
        return files

    def watch(self) -> None:
        content, seen = self.root / "content", None
        for changes in watchfiles.watch(content, step=20, rust_timeout=200, yield_on_timeout=True):
            if (times := self._modified_times()) != seen or changes:
                self.rebuild()
                # Files first read by this build join the watch; the rest keep their earlier times.
                seen = self._modified_times() | times

    def _modified_times(self) -> dict[Path, object]:
        """Files outside content/ are few and may not exist yet, so they are polled."""
        templates = self.root / "templates"
        paths = [templates, *templates.rglob("*"), *(Path(path).resolve() for path in self.read)]
        outside = [path for path in paths if not path.is_relative_to(self.root / "content")]
        return {path: path.exists() and path.stat().st_mtime_ns for path in outside}


class Handler(BaseHTTPRequestHandler):
    server: Preview
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        # Another site's page could otherwise read the preview by pointing its own name here.
        if urlsplit(f"//{self.headers.get('Host', '')}").hostname not in (LOOPBACK, "localhost"):
            return self.send_error(HTTPStatus.FORBIDDEN)
        url, server = urlsplit(self.path), self.server
        # An open page asks for its next version, and is answered when there is one.
        known = ["", *parse_qs(url.query).get("after", [])]
        with server.changed:
            server.changed.wait_for(lambda: server.version)
            server.changed.wait_for(lambda: server.version not in known, timeout=20)
            files, addition = server.files, server.addition
        name = unquote(url.path).lstrip("/")
        if f"{name}/index.html" in files:
            return self._send(HTTPStatus.FOUND, "text/plain", b"", Location=f"/{quote(name)}/")
        name += "index.html" if url.path.endswith("/") else ""
        status = HTTPStatus.OK if name in files else HTTPStatus.NOT_FOUND
        if name in files and not name.endswith(".html"):
            kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
            return self._send(status, kind, files[name])
        page = files.get(name, b"<!doctype html><title>No page</title><p>No page here.</p>")
        return self._send(status, "text/html; charset=utf-8", page + addition)

    def _send(self, status: HTTPStatus, kind: str, body: bytes, **headers: str) -> None:
        self.send_response(status)
        headers |= {
            "Content-Type": kind,
            "Content-Length": str(len(body)),
            "Cache-Control": "no-cache",
        }
        for name, value in headers.items():
            self.send_header(name, value)
        try:
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            pass  # The reader has moved on.

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not news to the author."""


def serve(root: Path, port: int) -> None:
    require_content(root)
    try:
        server = Preview(root, port)
    except OSError as error:
        raise AuthorError(
            f"Cannot listen on port {port}: {error.strerror}.", "Choose another with --port."
        ) from None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    click.echo(f"Serving http://{LOOPBACK}:{server.server_port}/")
    server.watch()
