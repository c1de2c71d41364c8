"""The package as another author gets it: outside this checkout, on a machine without Node."""

import os
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from projects import ROOT

UV = Path(sys.executable).with_name("uv")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, since building a package writes into it."""
    copy = tmp_path_factory.mktemp("repository")
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), names.split("\0")):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "All"]):
        run(*git, *arguments)
    return copy


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_every_command_works_once_installed(repository, tmp_path, source):
    (tmp_path / "bin").mkdir()
    for tool in ("git", "sh", "env", "basename", "sed", "uname"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    bare = {"cwd": tmp_path, "env": os.environ | {"PATH": str(tmp_path / "bin")}}
    run(UV, "venv", "--python", sys.executable, "venv", **bare)
    package = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(UV, "build", "--python", sys.executable, "--out-dir", "dist", repository, **bare)
        [package] = (tmp_path / "dist").glob("*.whl")
    run(UV, "pip", "install", "--python", "venv", "-c", ROOT / "requirements.lock", package, **bare)

    explorable = tmp_path / "venv/bin/explorable"
    run(explorable, "new", "mine", **bare)
    assert (tmp_path / "mine/.github/workflows/pages.yml").exists()
    assert "779 checks passed" in run(explorable, "build", "mine", **bare)
    assert "growth/below_ceiling" in run(explorable, "audit", "mine", **bare)
    assert "katex" in (tmp_path / "mine/site/_theme/licenses.txt").read_text()
    command = [explorable, "serve", "mine", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **bare) as server:
        try:
            url = server.stdout.readline().split()[-1]
            assert b"Growth with a ceiling" in urllib.request.urlopen(url, timeout=60).read()
        finally:
            server.kill()
