"""The command line, with awkward arguments and awkward places to print to."""

import os
import socket
import subprocess

import pytest

from explorable.system.failures import explain
from projects import COMMAND, LAB

GREEK = '''
print("θ is loaded")
@audit
def small():
    """“η” is below 1, née one."""
    return True
'''


def run(project, *arguments, encoding="utf-8", **options):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([*COMMAND, *arguments], cwd=project.root, env=environment, **options)


@pytest.mark.parametrize(
    ("encoding", "claim"), [("cp1252", r"“\u03b7” is below 1, née one."), ("ascii", "is below 1")]
)
def test_what_a_pipe_cannot_carry_is_escaped(project, encoding, claim):
    done = run(project.essay("Text.", GREEK), "audit", encoding=encoding)
    assert (done.returncode, done.stderr) == (0, b"")
    assert rb"\u03b8 is loaded" in done.stdout
    assert claim.encode(encoding) in done.stdout
    project.edit("essay/lab.py", "True", "False")
    done = run(project, "build", encoding=encoding)
    assert done.returncode == 1
    assert claim.encode(encoding) in done.stderr
    assert run(project, "new", "λ", encoding=encoding).returncode == 0


def test_a_closed_pipe_changes_neither_the_site_nor_the_status(project):
    project.essay("Text.", GREEK)
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        for arguments in (["build"], ["audit"], ["--help"]):
            done = run(project, *arguments, stdout=closed)
            assert (done.returncode, done.stderr) == (0, b"")
        assert "Text." in (project.out / "essay/index.html").read_text()
        project.edit("essay/lab.py", "True", "False")
        assert run(project, "audit", stdout=closed, stderr=closed).returncode == 1


def test_it_builds_with_no_streams_at_all(project):
    project.essay("{{ descent.x[1] }}", LAB + GREEK)
    assert run(project, "build", preexec_fn=lambda: os.closerange(0, 3)).returncode == 0
    assert (project.out / "essay/index.html").exists()


@pytest.mark.parametrize("port", ["99999", "-1", "eighty"])
def test_an_impossible_port_is_refused(project, port):
    done = project.essay("Text.").run("serve", "--port", port)
    assert done.returncode == 2
    assert "Invalid value for '--port'" in done.stderr


def test_a_port_in_use_is_refused(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = project.essay("Text.").run("serve", "--port", port)
    assert done.returncode == 1
    assert done.stderr.startswith(f"Cannot listen on port {port}")


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["new", "file/site"], "Name a folder."),
        (["new", "x" * 300], "Use a shorter name."),
        (["build", "loop"], "Remove the link"),
        (["build", "--out", "loop/site"], "Remove the link"),
    ],
)
def test_an_impossible_path_gets_a_remedy(project, arguments, remedy):
    (project.root / "file").touch()
    (project.root / "loop").symlink_to("loop")
    done = project.essay("Text.").run(*arguments)
    assert done.returncode in (1, 2)
    assert remedy in done.stderr


def test_a_fault_of_the_generator_is_owned_up_to(monkeypatch):
    with pytest.raises(KeyError) as failure:
        {}["x"]
    assert explain(failure.value).startswith("explorable itself failed in test_commands.py:")
    monkeypatch.setenv("EXPLORABLE_TRACEBACK", "1")
    assert explain(failure.value).startswith("Traceback")
