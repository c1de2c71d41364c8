import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from projects import COMMAND, LAB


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
        ("essay/lab.py", "<= 0", "<= 1e-9"),
        ("essay/lab.py", "@experiment", "# A comment.\n@experiment"),
    ],
)
def test_prose_chart_and_audit_edits_rerun_no_experiment(project, counted, name, old, new):
    project.build()
    runs = counted()
    project.edit(name, old, new)
    cached = project.build()
    assert counted() == runs > 19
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


def test_an_interrupted_sweep_resumes(project, counted):
    project.edit(
        "essay/lab.py", "    x = iterate", "    import time; time.sleep(0.08)\n    x = iterate"
    )
    first = subprocess.Popen([*COMMAND, "build"], cwd=project.root)
    while counted() < 14 and first.poll() is None:
        time.sleep(0.01)
    first.kill()
    assert first.wait() != 0
    time.sleep(0.3)
    before = counted()
    resumed = project.build()
    after = counted()
    assert resumed == project.build(use_cache=False)
    assert after - before <= counted() - after - 8
