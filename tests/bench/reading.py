"""The reader's waits, on any page with a slider and an SVG or canvas chart."""

import statistics

from playwright.sync_api import sync_playwright

from reader import launch

# Notes the end of each frame in which a chart changed.
WATCH = """
window.frames_drawn = [];
let waiting = false;
function changed() {
  if (waiting) return;
  waiting = true;
  const channel = new MessageChannel();
  channel.port1.onmessage = () => { waiting = false; frames_drawn.push(performance.now()); };
  if (in_frame) channel.port2.postMessage(0);
  else nextFrame(() => channel.port2.postMessage(0));
}
let in_frame = false;
const nextFrame = requestAnimationFrame.bind(window);
window.requestAnimationFrame = (draw) => nextFrame((time) => {
  in_frame = true; setTimeout(() => (in_frame = false)); draw(time);
});
const isChart = (svg) => Number(svg?.getAttribute("width")) >= 150;
const holdsChart = (node) => node.querySelectorAll && [node, ...node.querySelectorAll("svg")].some(isChart);
new MutationObserver((records) => {
  if (records.some((r) => isChart(r.target.closest?.("svg")) || [...r.addedNodes].some(holdsChart))) changed();
}).observe(document, { subtree: true, childList: true, attributes: true });
const stroke = CanvasRenderingContext2D.prototype.stroke;
CanvasRenderingContext2D.prototype.stroke = function (...path) { changed(); stroke.apply(this, path); };
addEventListener("keydown", (event) => (window.pressed = event.timeStamp), true);
"""
QUIET = "(ms) => frames_drawn.at(-1) > (window.pressed ?? 0) && performance.now() - frames_drawn.at(-1) > ms"


def time_page(browser, path):
    page = browser.new_page(viewport={"width": 1200, "height": 900})
    page.add_init_script(WATCH)
    page.goto(path.as_uri(), wait_until="commit")
    slider = page.locator("input[type=range]").first
    slider.evaluate("input => input.scrollIntoView({block: 'end'})")
    page.wait_for_function(QUIET, arg=700)
    drawn = page.evaluate("frames_drawn")
    slider.focus()
    waits = []
    for key in ["ArrowRight", "ArrowLeft"] * 6:
        page.keyboard.press(key)
        page.wait_for_function(QUIET, arg=100, polling=50)
        waits.append(page.evaluate("frames_drawn.at(-1) - pressed"))
    page.close()
    return drawn[0], drawn[-1], statistics.median(waits)


def time_pages(paths):
    with sync_playwright() as playwright:
        browser = launch(playwright, "chromium")
        for path in paths:
            runs = [time_page(browser, path) for _ in range(3)]
            first, ready, answer = map(statistics.median, zip(*runs, strict=True))
            name = "/".join(path.parts[-3:-1])
            print(
                f"{name}: first figure {first:.0f} ms; interactive {ready:.0f} ms; slider {answer:.1f} ms"
            )
