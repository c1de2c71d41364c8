"""Small real sites for tests to build."""

import html
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from explorable.build import build
from explorable.errors import AuthorError, AuthorErrors, each_error
from explorable.output.writer import write_site

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "explorable"]
# One line, so that line n of a test's lab is line n + 1 of its file.
IMPORTS = "import altair as alt, numpy as np; from explorable import *\n"

LAB = '''
rate = Slider(0.1, 1.9, step=0.1, default=0.5, label="Step size")
steps = Slider(0, 30, default=10)

@experiment
def descent(rate):
    x = iterate(lambda x: x - rate * x, 4.0, steps=30)
    return {"x": x, "last": x[-1], "path": {"step": np.arange(31), "x": x}}

@chart
def position(descent, steps):
    """Position after each step."""
    line = alt.Chart(descent.path).mark_line(point=True, tooltip=True)
    return line.encode(x="step:Q", y="x:Q").transform_filter(alt.datum.step <= steps)

@audit
def shrinks(descent):
    """No step moves away from the minimum."""
    return np.diff(np.abs(descent.x)) <= 0
'''


class Project:
    def __init__(self, root):
        self.root, self.out = root, root / "site"

    def write(self, name, text):
        path = self.root / "content" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        data = text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode()
        path.write_bytes(data)
        return path

    def essay(self, markdown, lab=None, name="essay"):
        self.write(f"{name}/index.md", markdown)
        if lab is not None:
            self.write(f"{name}/lab.py", IMPORTS + textwrap.dedent(lab).lstrip("\n"))
        return self

    def edit(self, name, old, new):
        path = self.root / "content" / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def build(self, **options):
        return dict(build(self.root, **options).files)

    def publish(self, **options):
        write_site(self.out, build(self.root, **options).files)
        return self.out

    def text(self, name="essay", **options):
        """The words of a built essay."""
        page = self.build(**options)[f"{name}/index.html"].decode()
        body = page.split('<div class="text">')[1].split('<div class="appendix">')[0]
        return " ".join(html.unescape(re.sub(r"<[^>]+>", "", body)).split())

    def errors(self):
        """Each mistake as "file:line: cause remedy"."""
        with pytest.raises((AuthorError, AuthorErrors)) as failure:
            self.build()
        found = each_error(failure.value)
        assert all(error.remedy for error in found), "every mistake comes with what to do"
        return [f"{error.path.name}:{error.line}: {error.cause} {error.remedy}" for error in found]

    def run(self, *arguments, **options):
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.run(command, cwd=self.root, capture_output=True, text=True, **options)


def contents_of(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }
