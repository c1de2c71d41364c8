"""What starts a build under `serve`, what cancels one, and what does neither."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from explorable.preview.watcher import FileWatcher
from running import processes_of, serving, until

# Each says which process is stuck.
STUCK = "import itertools, os, time\ndef stuck(): print(f'stuck {os.getpid()};'); "
IN_A_POOL = """sum(itertools.repeat(0))
n = Slider(0, 999)
@experiment
def slow(n):
    return {"x": stuck() if n > 900 else time.sleep(0.01) or n}
sweep(slow)
"""
LOOPS = {
    "python": "[None for _ in itertools.count() if False]\nstuck()",
    "compiled": "sum(itertools.repeat(0))\nstuck()",
    "pool": IN_A_POOL,
}


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.also_spawned
def test_a_save_cancels_an_endless_lab_and_ends_its_processes(project, loop):
    with serving(project.essay("Is {{ K }}.", f"K = 1\n{STUCK}{LOOPS[loop]}")) as server:
        until(lambda: "stuck" in server.said() and "Building" in server.said())
        stuck = int(server.said().split("stuck ")[1].split(";")[0])
        project.essay("Is {{ K }}.", "K = 2")
        server.wait_for("Is 2.")
        until(lambda: stuck not in processes_of(server))
        os.killpg(server.pid, signal.SIGINT)
        assert server.wait(60) == 130
        until(lambda: not processes_of(server))
    assert "Warning" not in server.said()


def test_mending_the_data_cancels_a_lab_that_it_made_endless(project):
    project.write("essay/k.txt", "0")
    project.essay("Is {{ K }}.", "K = int(open('k.txt').read()); print('read')\nwhile not K: pass")
    with serving(project) as server:
        until(lambda: "read" in server.said())
        project.write("essay/k.txt", "3")
        server.wait_for("Is 3.")


@pytest.mark.parametrize(
    ("writing", "runs"),
    [
        ("for name in ('made.py', 'log.md', f'{now}.csv'): open(name, 'w').write(f'# {now}')", 1),
        ("open('draft', 'w').close(); os.replace('draft', 'made.py'); os.mkdir(str(now))", 1),
        ("os.system(f'echo {now} | tee log.md > {now}.csv')", 3),
        ("os.system('echo X = 1 > draft~; mv draft~ made.py')", 2),
    ],
)
def test_what_a_lab_writes_starts_no_endless_builds(project, writing, runs):
    lab = f"import os, time\nprint('ran'); now = time.time_ns()\n{writing}\ntime.sleep(1.5)"
    with serving(project.essay("Old.", lab)) as server:
        until(lambda: "Built" in server.said() and server.said().count("ran\n") >= runs)
        assert server.said().split("Built")[0].count("ran\n") == runs
        project.edit("essay/index.md", "Old", "New")
        server.wait_for("New.")


def test_it_outlasts_a_replaced_and_a_removed_content_folder(project):
    content = project.essay("First.").root / "content"
    with serving(project) as server:
        server.wait_for("First.")
        content.rename(project.root / "old")
        project.essay("Second.")
        server.wait_for("Second.")
        shutil.rmtree(content)
        server.wait_for("There is no content/ folder")
        for words in ("Third.", "Fourth."):
            project.essay(words)
            server.wait_for(words)


def test_it_outlasts_the_death_of_its_building_process(project):
    with serving(project.essay("First.")) as server:
        server.wait_for("First.")
        for pid in processes_of(server):
            if "spawn_main" in Path(f"/proc/{pid}/cmdline").read_text():
                os.kill(pid, signal.SIGKILL)
                until(lambda pid=pid: not Path(f"/proc/{pid}").exists())
        project.essay("Second.")
        server.wait_for("Second.")


def test_the_watcher_sees_through_links_and_overlooks_scratch_files(project):
    content = project.essay("Text.").root / "content"
    for name in ("../one/index.md", "../two/index.md", "../page.md", "../data.txt"):
        project.write(name, "Text.")
    links = {"folder": "../one", "file.md": "../page.md", "loop": ".", "self": "self"}
    for name, target in links.items():
        (content / name).symlink_to(target)
    watcher = FileWatcher(project.root)
    watcher.add([str(project.root / "data.txt"), str(project.root / "later.txt")], float("inf"))

    def changes():
        return {os.path.relpath(path, content) for path in watcher.changes()}

    for name in ("essay/.index.md.swp", "essay/index.md~", "essay/__pycache__/lab.pyc"):
        project.write(name, "")
    assert changes() == set()
    for name in ("../one/index.md", "../page.md", "../later.txt"):
        project.write(name, "Other text.")
    assert changes() == {"folder/index.md", "file.md", "../later.txt"}
    (content / "folder").unlink()
    (content / "folder").symlink_to("../two")
    assert changes() == {"folder", "folder/index.md"}
