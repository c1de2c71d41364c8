import errno
import multiprocessing
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from explorable.errors import AuthorError
from explorable.output import Output
from explorable.publishing import writer
from explorable.publishing.writer import MANIFEST, check_output
from projects import contents_of

OLD = {"index.html": b"old", "gone/index.html": b"old", "same.css": b"same"}
NEW = {"index.html": b"new", "added/index.html": b"new", "same.css": b"same"}


def write_site(out, files):
    writer.write_site(out, Output(files))


def site_in(out):
    return {name: content for name, content in contents_of(out).items() if name != MANIFEST}


@pytest.fixture
def out(tmp_path):
    write_site(tmp_path / "site", OLD)
    return tmp_path / "site"


@pytest.mark.parametrize("exchanges", [True, False])
def test_only_its_own_files_are_replaced_or_removed(out, monkeypatch, exchanges):
    if not exchanges:
        monkeypatch.setattr(writer, "_exchange", lambda *_: False)
    (out / ".git" / "empty").mkdir(parents=True)
    (out / "CNAME").write_text("example.org")
    write_site(out, NEW)
    assert site_in(out) == NEW | {"CNAME": b"example.org"}
    assert (out / ".git" / "empty").is_dir()
    assert not (out / "gone").exists()
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize("name", ["added/index.html", "added", "added/index.html/inner", MANIFEST])
def test_someone_elses_file_is_never_overwritten(out, name):
    (out / name).parent.mkdir(parents=True, exist_ok=True)
    (out / name).write_text("mine")
    before = contents_of(out)
    with pytest.raises(AuthorError):
        write_site(out, NEW)
    assert contents_of(out) == before


def test_nothing_is_written_through_a_link(out, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (out / "added").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(AuthorError, match="did not write"):
        write_site(out, NEW)


@pytest.mark.parametrize("place", [".", "..", "content", "content/site", "templates"])
def test_an_output_that_overlaps_the_sources_is_refused(tmp_path, place):
    with pytest.raises(AuthorError, match="overlaps"):
        check_output(tmp_path, (tmp_path / place).resolve())


def test_a_full_disk_leaves_the_old_site(out, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(OSError, match="No space"):
        write_site(out, NEW)
    assert site_in(out) == OLD
    assert list(out.parent.iterdir()) == [out]


def write_until(out, files, last_event):
    """Die, as by SIGKILL, just before the nth thing done to the file system."""
    events = iter(range(last_event))
    sys.addaudithook(
        lambda event, _: (
            event.startswith(("open", "os.", "ctypes"))
            and next(events, None) is None
            and os._exit(9)
        )
    )
    write_site(out, files)


@pytest.mark.parametrize("new", [NEW, OLD | {"index.html": b"edited"}], ids=["many", "one"])
def test_killed_at_any_moment_it_leaves_a_whole_site(out, new):
    seen = []
    for last_event in range(1000):
        write_site(out, OLD)
        process = multiprocessing.get_context("fork").Process(
            target=write_until, args=(out, new, last_event)
        )
        process.start()
        process.join()
        seen.append([OLD, new].index(site_in(out)))
        if process.exitcode == 0:
            break
    assert seen == sorted(seen)
    assert min(seen.count(0), seen.count(1)) > 1


def test_a_built_file_that_was_changed_or_removed_is_written_again(out):
    (out / "same.css").write_bytes(b"edit")
    write_site(out, OLD)
    assert site_in(out) == OLD
    (out / "gone/index.html").unlink()
    write_site(out, OLD)
    assert site_in(out) == OLD


def test_builds_at_once_do_not_mix(out):
    sites = [{f"{page}-{n % 2}.html": bytes([n]) for page in range(40)} for n in range(8)]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda files: write_site(out, files), sites))
    assert site_in(out) in sites
