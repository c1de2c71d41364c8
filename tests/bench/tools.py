"""The same page, and the same thousand pages, set up for explorable and for each peer."""

import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from projects import ROOT

HERE = Path(__file__).parent
# Where `make peers` installs them.
PEERS = ROOT / ".peers"
EXPLORABLE = str(Path(sys.executable).with_name("explorable"))
ENVIRONMENT = os.environ | {"QUARTO_PYTHON": str(PEERS / "bin/python")}


@dataclass(frozen=True)
class Job:
    """A folder in which `command` builds `page`, and the Markdown file that an edit changes."""

    folder: Path
    command: list[str]
    prose: Path
    page: Path


def missing_peers():
    needs = {
        "by hand": (PEERS / "node_modules/@observablehq/plot").exists(),
        "jax-js": (PEERS / "node_modules/@jax-js/jax").exists(),
        "MkDocs": (PEERS / "bin/mkdocs").exists(),
        "Zensical": (PEERS / "bin/zensical").exists(),
        "Quarto": (PEERS / "bin/jcache").exists() and shutil.which("quarto"),
    }
    return [name for name, installed in needs.items() if not installed]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def explorable(folder, pages, lab=None):
    """`pages` maps names to Markdown; the first is the one that is edited and timed."""
    paths = [write(folder / f"content/{name}/index.md", text) for name, text in pages.items()]
    if lab:
        write(paths[0].with_name("lab.py"), lab)
    return Job(
        folder, [EXPLORABLE, "build"], paths[0], folder / f"site/{next(iter(pages))}/index.html"
    )


def documentation_tool(folder, command, pages):
    paths = [write(folder / f"docs/{name}.md", text) for name, text in pages.items()]
    shutil.copy(HERE / "peers/mkdocs.yml", folder)
    page = folder / f"site/{next(iter(pages))}/index.html"
    return Job(folder, [str(PEERS / "bin" / command), "build"], paths[0], page)


def script_tool(folder, command, name, text):
    shutil.copytree(HERE / "peers", folder)
    (folder / "node_modules").symlink_to(PEERS / "node_modules")
    return Job(folder, command, write(folder / name, text), folder / "index.html")


def one_page(prose):
    """For each tool, a function that sets the page up in a new folder."""
    titled = f"# A spinner\n\n{prose}"
    ours = {"page": f"{titled}\n{{{{ figure(losses, bars) }}}}\n"}
    quarto = titled + (HERE / "peers/quarto_lab.md").read_text()
    return {
        "explorable": lambda at: explorable(at, ours, (HERE / "page/lab.py").read_text()),
        "by hand": lambda at: script_tool(at, ["node", "by_hand_build.mjs"], "prose.md", titled),
        "Altair": lambda at: script_tool(at, [sys.executable, "plain_altair.py"], "prose.md", ""),
        "Quarto": lambda at: script_tool(
            at, ["quarto", "render", "index.qmd"], "index.qmd", quarto
        ),
        "MkDocs": lambda at: documentation_tool(at, "mkdocs", {"page": titled}),
    }


def many_pages(prose, count):
    pages = {f"part{n // 30}/page{n}": f"# Page {n}\n\n{numbered(prose, n)}" for n in range(count)}
    return {
        "explorable": lambda at: explorable(at, pages),
        "MkDocs": lambda at: documentation_tool(at, "mkdocs", pages),
        "Zensical": lambda at: documentation_tool(at, "zensical", pages),
    }


def numbered(prose, number):
    """With the number in every formula, so that no two pages share one."""
    return re.sub(r"(\$\$?)([^$]+)\1", rf"\1\2 \\, {number}\1", prose)
