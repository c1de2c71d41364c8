import contextlib
import os
import shutil
import socketserver
import sqlite3
import subprocess
import threading
import time
from pathlib import Path

import pytest

from projects import COMMAND, LAB

# The settings of LAB's experiment that every build calls afresh.
PROBES = 4


@pytest.fixture
def counted(project):
    """LAB, noting each run of its experiment; and a function that counts them."""
    log = project.root / "runs.log"
    log.touch()
    note = f'    print(rate, file=open(r"{log}", "a"))\n    x = iterate'
    project.essay(
        "{{ descent.last }}\n\n{{ figure(position) }}", LAB.replace("    x = iterate", note)
    )
    return lambda: len(log.read_text().split())


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("essay/index.md", "{{ descent.last }}", "New words, and {{ descent.x[steps] }}."),
        ("essay/lab.py", "point=True", "point=False"),
        ("essay/lab.py", "@chart", "@audit\ndef new(rate): return rate > 0\n@chart(aspect=None)"),
        ("essay/lab.py", "<= 0", "<= 1e-9"),
        ("essay/lab.py", "@experiment", "# A comment.\n@experiment"),
    ],
)
def test_prose_chart_and_audit_edits_repeat_no_sweep(project, counted, name, old, new):
    project.build()
    runs = counted()
    project.edit(name, old, new)
    cached = project.build()
    assert (runs > 19, counted() - runs) == (True, PROBES)
    assert cached == project.build(use_cache=False)


SOURCES = {
    "module beside": ("essay/helpers.py", "N = {}", "from helpers import N"),
    "shared module": ("shared.py", "N = {}", "from shared import N"),
    "data beside": ("essay/n.txt", "{}", "N = np.loadtxt('n.txt')"),
    "data outside": ("../../n.txt", "{}", "N = np.loadtxt('../../../n.txt')"),
    "data read by another program": (
        "essay/data/n.txt",
        "{}",
        "import subprocess; N = int(subprocess.check_output(['cat', 'data/n.txt']))",
    ),
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("live", [False, True])
def test_a_changed_source_is_never_stale(project, source, live):
    name, text, read = SOURCES[source]
    lab = f"k = Slider(1, 3)\n@experiment(live={live})\ndef f(k):\n    {read}\n    return {{'n': k * N}}"
    project.essay("{{ f.n }}", lab)
    for n in (1, 2):
        # The same size and time, which fools bytecode and any cache that trusts them.
        os.utime(project.write(name, text.format(n)), (1e9, 1e9))
        assert project.text() == str(n)


@pytest.mark.also_spawned
def test_a_preview_runs_no_lab_for_a_prose_edit(project, counted):
    project.build()
    runs = counted()
    project.edit("essay/index.md", "{{ descent.last }}", "Now {{ descent.last }}.")
    assert b"Now " in project.build(trusting=True)["essay/index.html"]
    assert counted() == runs


# Each reads N in a way of its own, at one setting only, which no build calls afresh.
RARELY_READ = {
    "variable": "int(os.environ['N'])",
    "variable in a copy": "int(dict(os.environ)['N'])",
    "test for a file": "1 + os.path.exists('../../' + 'flag')",
    "test by pathlib": "1 + pathlib.Path('../..', 'flag').is_file()",
    "program": "int(subprocess.check_output('cat ../../n.txt', shell=True))",
    "database": "sqlite3.connect('../../' + 'n.db').execute('select max(n) from t').fetchone()[0]",
    "network": "int(socket.create_connection(('127.0.0.1', PORT)).recv(1))",
    "module by its path": "runpy.run_path('../../' + 'n.py')['N']",
    "compiled code": "unseen('../../n.txt')",
    "data from compiled code": "AT_IMPORT[0]",
    "size of a file": "os.path.getsize('../../' + 'long/file')",
    "size in a listing": "next(os.scandir('../../long')).stat().st_size",
    "name in a query": "len(pd.DataFrame({'a': [1, 2]}).query('a <= @LIMIT'))",
}


@pytest.mark.parametrize("trusting", [False, True])
@pytest.mark.parametrize("source", RARELY_READ)
def test_nothing_that_a_lab_reads_is_stale(project, monkeypatch, source, trusting):
    if trusting and source == "data from compiled code":
        trusting = False  # Only running the lab can show this one.
    answer = [b""]

    class Reply(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.sendall(answer[0])

    server = socketserver.TCPServer(("127.0.0.1", 0), Reply)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    lab = f"""
        import ctypes, os, pathlib, runpy, socket, sqlite3, subprocess
        {"import pandas as pd" * ("pd." in RARELY_READ[source])}
        PORT, LIMIT = {server.server_address[1]}, 1
        def unseen(path):
            library = ctypes.CDLL(None)
            library.fopen.restype = ctypes.c_void_p
            return library.fgetc(ctypes.c_void_p(library.fopen(path.encode(), b"r"))) - 48
        {"AT_IMPORT = [unseen('/'.join(['..', '..', 'n' + '.txt']))]" * ("AT_" in RARELY_READ[source])}
        k = Slider(0, 9)
        @experiment
        def f(k):
            return {{"n": {RARELY_READ[source]} if k == 3 else 0}}
        @experiment
        def total():
            return {{"n": sweep(f).n.sum()}}
    """
    project.essay("{{ total.n }}", lab)
    with server, contextlib.closing(sqlite3.connect(project.root / "n.db")) as database:
        database.executescript("pragma journal_mode=wal; create table t(n)")
        for n in (1, 2):
            monkeypatch.setenv("N", str(n))
            answer[0] = str(n).encode()
            database.executescript(f"insert into t values ({n})")
            project.write("../n.txt", str(n))
            project.write("../long/file", "x" * n)
            project.write("../n.py", f"N = {n}")
            if n == 2:
                project.write("../flag", "")
            if n == 2 and "query" in source:
                project.edit("essay/lab.py", ", 1\n", ", 2\n")
            assert project.text(trusting=trusting) == str(n)
        server.shutdown()


@pytest.mark.parametrize("user", ["experiment", "chart", "audit"])
def test_what_no_hook_sees_is_found_by_calling_afresh(project, user):
    lab = """
        import ctypes
        def unseen():
            library = ctypes.CDLL(None)
            library.fopen.restype = ctypes.c_void_p
            return library.fgetc(ctypes.c_void_p(library.fopen(b"../../n", b"r"))) - 48
    """ + {
        "experiment": "    @experiment\n        def f(): return {'n': 1000 + unseen()}",
        "chart": "    @chart\n        def f(): return marks.label(str(1000 + unseen()), 0, 0)",
        "audit": "    @audit\n        def f(): return np.ones(1000 + unseen(), bool)",
    }[user]  # fmt: skip
    shown = {"experiment": "f.n", "chart": "figure(f)", "audit": "audits.checks"}[user]
    project.essay(f"{{{{ {shown} }}}}", lab + "\n        from explorable import marks")
    for n in (1, 2):
        project.write("../n", str(n))
        assert str(1000 + n) in project.text()


def test_a_lab_that_reads_the_clock_is_not_cached_and_says_so(project):
    lab = "import time\nk = Slider(0, 9)\n@experiment\ndef f(k):\n    return {'late': time.time() > 0}"
    project.essay("{{ f.late }}", lab.replace("    return", "    print(f'k={k};')\n    return"))
    project.run("build", check=True)
    again = project.run("build")
    assert "k=3;" in again.stdout
    assert "lab.py:7: This reads the clock" in again.stderr


def test_a_file_that_another_pages_lab_writes_is_published_as_written(project):
    project.write("a.md", "[Data](essay/out.csv)")
    project.write("essay/out.csv", "old")
    project.essay("Text", "import time; time.sleep(0.5); open('out.csv', 'w').write('new')")
    assert project.build()["essay/out.csv"] == b"new"


def test_what_is_no_longer_used_is_evicted(project):
    def size():
        return sum(path.stat().st_size for path in (project.root / ".explorable-cache").iterdir())

    lab = "n = Slider(1, 100)\n@experiment\ndef f(n): return {'big': np.full(5000, n / 3), 'n': n}"
    project.essay("{{ f.n }}", lab).write("other.md", "Other.")
    project.build()
    first = size()
    project.edit("essay/lab.py", "100", "101")
    project.build()
    assert 4_000_000 < first < size() < 1.1 * first
    shutil.rmtree(project.root / "content/essay")
    project.build()
    assert size() < 500_000


def test_a_new_file_in_a_listed_folder_or_a_shadowing_module_counts(project):
    project.essay(
        "{{ COUNT }} {{ N }}",
        "import os; COUNT = len(os.listdir('../../data'))\nfrom shared import N",
    )
    project.write("../data/a", "")
    project.write("shared.py", "N = 1")
    assert project.text() == "1 1"
    project.write("../data/b", "")
    assert project.text() == "2 1"
    project.write("essay/shared.py", "N = 5")
    assert project.text() == "2 5"


@pytest.mark.also_spawned
def test_a_helper_function_or_constant_in_the_lab_counts(project):
    lab = "SCALE = 2\ndef twice(): return SCALE * 2\n@experiment\ndef f(): return {'n': twice()}"
    assert project.essay("{{ f.n }}", lab).text() == "4"
    project.edit("essay/lab.py", "SCALE = 2", "SCALE = 3")
    assert project.text() == "6"


def test_a_package_upgrade_counts(project, tmp_path):
    project.essay("Version {{ N }}.", "from thing import N")
    environment = os.environ | {"PYTHONUSERBASE": str(tmp_path / "user")}
    ask = [COMMAND[0], "-c", "import site; print(site.getusersitepackages())"]
    packages = Path(subprocess.check_output(ask, env=environment, text=True).strip())
    environment |= {"PYTHONPATH": str(packages), "PYTHONDONTWRITEBYTECODE": "1"}
    for version in (1, 2):
        shutil.rmtree(packages, ignore_errors=True)
        (packages / f"thing-{version}.0.dist-info").mkdir(parents=True)
        (packages / "thing.py").write_text(f"N = {version}")
        project.run("build", env=environment, check=True)
        assert f"Version {version}." in (project.out / "essay/index.html").read_text()


def test_a_corrupt_cache_is_rebuilt(project, counted):
    clean = project.build()
    for n, entry in enumerate(sorted((project.root / ".explorable-cache").iterdir())):
        stored = entry.read_bytes()
        entry.write_bytes(
            [b"", stored[:40], stored.replace(b"Position", b"Poisoned") + b"."][n % 3]
        )
    assert project.build() == clean


@pytest.mark.also_spawned
def test_an_interrupted_sweep_resumes(project, counted):
    project.edit(
        "essay/lab.py", "    x = iterate", "    import time; time.sleep(0.08)\n    x = iterate"
    )
    first = subprocess.Popen([*COMMAND, "build"], cwd=project.root)
    while counted() < 22 and first.poll() is None:
        time.sleep(0.01)
    first.kill()
    assert first.wait() != 0
    time.sleep(0.3)
    before = counted()
    resumed = project.build()
    after = counted()
    assert resumed == project.build(use_cache=False)
    assert after - before <= counted() - after - 8
