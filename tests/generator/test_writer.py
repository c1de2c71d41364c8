import errno
import json
import multiprocessing
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from explorable.errors import AuthorError
from explorable.output import Output, stamp_of
from explorable.publishing import writer
from explorable.publishing.manifest import MANIFEST
from explorable.publishing.writer import EDITS_FOLDER, check_output
from projects import contents_of

OLD = {"index.html": b"old", "gone/index.html": b"old", "same.css": b"same"}
NEW = {"index.html": b"new", "added/index.html": b"new", "same.css": b"same"}


def write_site(out, files):
    return writer.write_site(out, Output(files))


def site_in(out):
    return {name: content for name, content in contents_of(out).items() if name != MANIFEST}


@pytest.fixture
def out(tmp_path):
    write_site(tmp_path / "site", OLD)
    return tmp_path / "site"


@pytest.mark.parametrize("hard_links", [True, False])
def test_only_its_own_files_are_replaced_or_removed(out, monkeypatch, hard_links):
    if not hard_links:
        monkeypatch.setattr(os, "link", lambda *_: (out / "absent").stat())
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
            event.startswith(("open", "os.")) and next(events, None) is None and os._exit(9)
        )
    )
    write_site(out, files)


def test_killed_at_any_moment_it_leaves_whole_pages_and_the_next_build_tidies_up(out):
    seen = set()
    for last_event in range(1000):
        process = multiprocessing.get_context("fork").Process(
            target=write_until, args=(out, NEW, last_event)
        )
        process.start()
        process.join()
        left = site_in(out)
        # Each front page finds the other page of its own site.
        assert (OLD if left["index.html"] == b"old" else NEW).items() <= left.items()
        seen.add(left["index.html"])
        assert not [notice for notice in write_site(out, OLD) if "Edited" in notice]
        assert site_in(out) == OLD
        if process.exitcode == 0:
            break
    assert seen == {b"old", b"new"}


def test_others_files_and_folders_are_not_touched(out):
    (out / "private").mkdir()
    (out / "private/a").write_text("a")
    (out / "private").chmod(0o500)
    (out / "gone/notes.txt").write_text("mine")
    (out / "latest").symlink_to("nowhere")

    def states():
        found = [(out / n).lstat() for n in ("private", "private/a", "gone/notes.txt", "latest")]
        return [(s.st_ino, s.st_mode, s.st_mtime_ns, s.st_ctime_ns) for s in found]

    before = states()
    write_site(out, NEW)
    assert states() == before
    assert contents_of(out / "gone") == {"notes.txt": b"mine"}


def test_a_file_saved_during_the_build_is_kept(out, monkeypatch):
    def save_then_link(staged, target, link=os.link):
        (out / "CNAME").write_text("example.org")
        target.write_text("mine")
        link(staged, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "link", save_then_link)
        with pytest.raises(AuthorError, match="did not write"):
            write_site(out, NEW)
    write_site(out, OLD)
    assert site_in(out) == OLD | {"CNAME": b"example.org", "added/index.html": b"mine"}


def test_a_read_only_folder_is_refused_before_anything_changes(out, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, _: path != out / "gone")
    with pytest.raises(AuthorError, match="gone, which is read-only"):
        write_site(out, NEW)
    assert site_in(out) == OLD


def test_someones_copy_of_a_built_file_stays_theirs(out):
    (out / "data.csv").write_bytes(b"1")
    write_site(out, OLD | {"data.csv": b"1"})
    write_site(out, OLD)
    assert site_in(out) == OLD | {"data.csv": b"1"}


def test_nothing_is_removed_through_a_link_or_outside(out, tmp_path):
    (out / "gone").rename(tmp_path / "moved")
    (out / "gone").symlink_to(tmp_path / "moved")
    write_site(out, NEW)
    files = {"../moved/index.html": stamp_of(b"old").digest}
    (out / MANIFEST).write_text(json.dumps({"generator": "explorable", "files": files}))
    with pytest.raises(AuthorError, match="damaged"):
        write_site(out, NEW)
    assert contents_of(tmp_path / "moved") == {"index.html": b"old"}


def test_a_file_and_a_folder_may_trade_places(out):
    for site in ({"gone": b"file"}, {"gone/a/b": b"inner"}, {"gone": b"file"}):
        write_site(out, site)
        assert site_in(out) == site


def test_an_edited_file_goes_but_a_copy_is_kept(out):
    (out / "gone/index.html").write_bytes(b"minified")
    (out / "index.html").write_bytes(b"by hand")
    removed, copied = write_site(out, NEW)
    assert site_in(out) == NEW
    assert removed == "Removed, as no longer built: gone/index.html."
    assert copied.endswith(f"{EDITS_FOLDER} first: gone/index.html, index.html.")
    kept = contents_of(out.parent / EDITS_FOLDER)
    assert sorted(kept.values()) == [b"*\n", b"by hand", b"minified"]


def test_other_line_endings_are_no_edit(out):
    write_site(out, {"a.html": b"1\n2\n"})
    (out / "a.html").write_bytes(b"1\r\n2\r\n")
    assert write_site(out, OLD) == ["Removed, as no longer built: a.html."]
    assert list(out.parent.iterdir()) == [out]


def test_what_version_0_2_left_behind_opens_whole(tmp_path):
    old, staging = tmp_path / ".site.explorable-old", tmp_path / ".site.explorable-new/archive"
    for folder in (old, staging):
        folder.mkdir(parents=True)
        (folder / "CNAME").write_text("mine")
    staging.chmod(0o555)
    (old / "a.html").write_bytes(b"a")
    files = {"a.html": stamp_of(b"a").digest}
    (old / MANIFEST).write_text(json.dumps({"generator": "explorable", "files": files}))
    write_site(tmp_path / "site", NEW)
    assert site_in(tmp_path / "site") == NEW | {"CNAME": b"mine"}
    assert list(tmp_path.iterdir()) == [tmp_path / "site"]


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
