"""Time the author's and the reader's waits. Pages given as arguments are timed alongside ours."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from reading import time_pages
from simplex_targets import time_simplex

from projects import COMMAND, ROOT


def timed(*command):
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def edit(path, mark):
    """Change the prose, or the first chart's description, and return the new words."""
    words, text = f"Edit{time.time_ns()}", path.read_text()
    path.write_text(
        re.sub(mark, rf"\g<0>{words} ", text, count=1) if mark else f"{text}\n{words}\n"
    )
    return words


def time_builds(name, root, essay):
    prose, lab = (root / "content" / essay / file for file in ("index.md", "lab.py"))
    changes = {"no change": lambda: "", "prose edit": lambda: edit(prose, "")}
    if lab.exists():
        changes["chart edit"] = lambda: edit(lab, r'@chart.*\ndef .*\n    """')
    times = {"cold": timed(*COMMAND, "build", root)}
    for label, change in changes.items():
        times[label] = statistics.median(
            (change(), timed(*COMMAND, "build", root))[1] for _ in range(3)
        )
    command = [*COMMAND, "serve", root, "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        url = f"{server.stdout.readline().split()[-1]}{essay}/"
        for label in list(changes)[1:]:
            times[f"preview, {label}"] = statistics.median(
                until_served(url, changes[label]) for _ in range(5)
            )
        server.kill()
    print(f"{name}: " + "; ".join(f"{label} {seconds:.2f} s" for label, seconds in times.items()))


def until_served(url, change):
    urllib.request.urlopen(url).read()
    time.sleep(0.5)
    started, words = time.perf_counter(), change().encode()
    while words not in urllib.request.urlopen(url).read():
        assert time.perf_counter() - started < 120, "the preview did not rebuild"
        time.sleep(0.02)
    return time.perf_counter() - started


def main(scratch):
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    shutil.copytree(Path(__file__).parent / "lab", scratch / "lab")
    shutil.copytree(ROOT / "content", scratch / "series/content")
    prose = (scratch / "lab/content/lab/index.md").read_text().split("{{ figure")[0]
    for n in range(1000):
        (scratch / f"many/content/{n}").mkdir(parents=True)
        (scratch / f"many/content/{n}/index.md").write_text(prose.replace("{7}", f"{{{n}}}"))
    time_builds("One lab", scratch / "lab", "lab")
    time_builds("The series", scratch / "series", "simplex")
    time_builds("1,000 pages of prose", scratch / "many", "500")
    time_simplex(scratch)
    ours = [scratch / "lab/site/lab/index.html", *sorted(scratch.glob("series/site/*/index.html"))]
    time_pages([*ours, *(Path(page).resolve() for page in sys.argv[1:])])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
