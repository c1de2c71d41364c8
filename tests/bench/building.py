"""The author's waits: a build from the command line, and an edit under `serve`."""

import contextlib
import re
import statistics
import subprocess
import time
from pathlib import Path

from tools import ENVIRONMENT, EXPLORABLE

# Logs the clock at the end of the first frame that shows the word, also after a reload.
_WATCH_FOR_WORD = """
function watchForWord() {
  const { word } = sessionStorage;
  const shown = () => document.querySelector(`[aria-label*=${word}]`)
    || [...document.querySelectorAll(".text > p")].some((p) => p.firstChild?.data?.includes(word));
  const look = () => (shown() ? setTimeout(() => console.log(word, Date.now())) : requestAnimationFrame(look));
  if (word) requestAnimationFrame(look);
}
window.watchForWord = watchForWord;
watchForWord();
"""


def run(job, watch=None):
    """Seconds that the job's command takes. `watch` is given its process id now and then."""
    with (job.folder / "build.log").open("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(
            job.command, cwd=job.folder, env=ENVIRONMENT, stdout=log, stderr=log
        )
        while watch and process.poll() is None:
            watch(process.pid)
            time.sleep(0.05)
        failed, seconds = process.wait(), time.perf_counter() - started
        log.seek(0)
        assert not failed, f"{job.command} failed:\n{log.read()}"
    return seconds


def run_weighed(job):
    """Seconds, and the most bytes that all its processes held at once."""
    held = [0]
    return run(job, lambda pid: held.append(memory_of(pid))), max(held)


def memory_of(pid):
    """Bytes held by a process and all its descendants, shared pages counted once. Linux only."""
    try:
        own = re.search(r"Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
        children = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return 0
    return (1024 * int(own[1]) if own else 0) + sum(map(memory_of, " ".join(children).split()))


def new_word():
    return f"Edit{time.time_ns()}"


def edit_prose(job, word):
    """Put the word before the first paragraph."""
    _insert(job.prose, r"\n\n(?=[A-Z])", word)


def edit_chart(job, word):
    """Put the word in the first chart's description."""
    _insert(job.prose.with_name("lab.py"), r'@chart.*\ndef .*\n    """', word)


def _insert(path, after, word):
    path.write_text(re.sub(after, rf"\g<0>{word} ", path.read_text(), count=1))


def rebuild(job, edit):
    edit(job, new_word())
    return run(job)


def in_turn(measure, subjects, rounds):
    """Each subject's median. They take turns, so that a busy moment falls on all alike."""
    taken = [{name: measure(subject) for name, subject in subjects.items()} for _ in range(rounds)]
    return {name: _median([turn[name] for turn in taken]) for name in subjects}


def _median(values):
    if isinstance(values[0], dict):
        return {key: statistics.median(value[key] for value in values) for key in values[0]}
    return statistics.median(values)


@contextlib.contextmanager
def previewing(job):
    """The address of the job's page under `explorable serve`."""
    command = [EXPLORABLE, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=job.folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            name = job.page.parent.relative_to(job.folder / "site")
            yield f"{server.stdout.readline().split()[-1]}{name}/"
        finally:
            server.kill()


def time_preview(browser, job, edit, rounds=5):
    """Seconds from saving an edit to the end of the frame in which an open page shows it."""
    waits = []
    with previewing(job) as address, browser.new_page() as page:
        page.add_init_script(_WATCH_FOR_WORD)
        page.goto(address)
        page.wait_for_selector(".text", timeout=300_000)
        for _ in range(rounds):
            word = new_word()
            page.evaluate("(word) => { sessionStorage.word = word; watchForWord(); }", word)
            page.wait_for_timeout(1500)
            with page.expect_console_message(lambda said, word=word: word in said.text) as said:
                saved = time.time()
                edit(job, word)
            waits.append(float(said.value.text.split()[1]) / 1000 - saved)
    return statistics.median(waits)
