"""explorable and its peers on the same work: one page with a lab, and a thousand without."""

import re

from building import edit_prose, in_turn, rebuild, run, time_preview
from profiling import KINDS, profile_page
from reading import TALL, opened, time_page, weigh_page
from report import OURS, Row, number, print_rows, print_table
from tools import many_pages, one_page


def reader(bench):
    setups = bench.installed(one_page(bench.prose))
    pages = {name: bench.built(setup).page for name, setup in setups.items() if name != "MkDocs"}
    fast, slow = (
        in_turn(lambda path, rate=rate: time_page(bench.browser, path, TALL, rate), pages, 5)
        for rate in (1, 4)
    )
    sizes = {name: weigh_page(bench.browser, path) for name, path in pages.items()}

    def row(what, unit, results, key, targets):
        scale = 1000 if unit == "kB" else 1
        return Row(what, unit, {name: r[key] / scale for name, r in results.items()}, targets)

    slowed = "4× throttle"
    rows = [
        row("First figure", "ms", fast, "first figure", {"by hand": 0.5}),
        row("Interactive", "ms", fast, "interactive", {}),
        row(f"Interactive, {slowed}", "ms", slow, "interactive", {"Altair": 0.25, "by hand": 1}),
        row("Key to frame", "ms", fast, "key", {}),
        row(f"Key to frame, {slowed}", "ms", slow, "key", {"by hand": 0.5}),
        row("Bytes in all", "kB", sizes, "all", {"": 200}),
        row("Bytes to the first figure", "kB", sizes, "first figure", {"": 45}),
    ]
    print_rows("The reader, on one page", rows)
    if "by hand" in pages:
        _explain(bench.browser, {name: pages[name] for name in (OURS, "by hand")})


def _explain(browser, pages):
    """The profiles of our page and the best peer's, and the least that any page could take."""
    rows = []
    for n, what in enumerate(["Loading", "One key"]):
        spent = in_turn(lambda path, n=n: profile_page(browser, path)[n], pages, 3)
        rows += [
            [f"{what}, {name}", *(number(ms, "ms") for ms in spent[name].values())]
            for name in pages
        ]
    print_table("Where the time goes, unthrottled", ["", *KINDS], rows)

    picture = re.search(r'class="plot"[^>]*>(<svg.*?</svg>)', pages[OURS].read_text())[1]
    bare = pages["by hand"].with_name("bare.html")
    bare.write_text(pages["by hand"].read_text().split("<script>")[0] + picture)

    def first_figure(path):
        with opened(browser, path, TALL) as page:
            return page.evaluate("probe.drawn[0]")

    least, peer = in_turn(first_figure, {"bare": bare, "peer": pages["by hand"]}, 9).values()
    print(
        f"\nThe hand-written page with one finished SVG and no script, style or font shows it in "
        f"{least:.0f} ms: {least / peer:.2f}× that page."
    )


def author(bench):
    one, many = (bench.installed(s) for s in (one_page(bench.prose), many_pages(bench.prose, 1000)))
    (cold, edited, job), (all_cold, all_edited, large_job) = (
        _builds(bench, s) for s in (one, many)
    )

    def previewed(job, others):
        return others | {OURS: time_preview(bench.browser, job, edit_prose)}

    mkdocs = {name: seconds for name, seconds in edited.items() if name == "MkDocs"}
    rows = [
        Row("Cold build", "s", cold, {"Altair": 0.5}),
        Row("Rebuild after a prose edit", "s", edited, {"Altair": 0.5}),
        Row("Under `serve`, save to page", "s", previewed(job, mkdocs), {"MkDocs": 0.25}),
        Row("1,000 pages, cold", "s", all_cold, {"MkDocs": 1}),
        Row("1,000 pages, one edited", "s", all_edited, {"Zensical": 0.5}),
        Row("1,000 pages, under `serve`", "s", previewed(large_job, {}), {}),
    ]
    print_rows("The author", rows)


def _builds(bench, setups):
    """Seconds for a cold build and for one after an edit, by tool, and our last job."""
    jobs = {}

    def cold(name):
        jobs[name] = setups[name](bench.new_folder())
        return run(jobs[name])

    first = in_turn(cold, {name: name for name in setups}, 3)
    return first, in_turn(lambda job: rebuild(job, edit_prose), jobs, 3), jobs[OURS]
