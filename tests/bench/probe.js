// Runs before a page's own scripts, and notes the end of each frame in which a chart changed.
const probe = { drawn: [], pressed: 0, waiting: false };
window.probe = probe;

const nextFrame = requestAnimationFrame.bind(window);
function afterThisTask(action) {
  const channel = new MessageChannel();
  channel.port1.onmessage = action;
  channel.port2.postMessage(0);
}

// A change made inside a frame's callback is painted in that frame, not in the next.
let inFrame = false;
window.requestAnimationFrame = (callback) =>
  nextFrame((time) => {
    inFrame = true;
    afterThisTask(() => (inFrame = false));
    callback(time);
  });

const touched = new Set();
function isOnScreen(picture) {
  const { top, bottom } = picture.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

function changed(picture) {
  touched.add(picture);
  if (probe.waiting) return;
  probe.waiting = true;
  const note = () =>
    afterThisTask(() => {
      const now = performance.now();
      if ([...touched].some(isOnScreen)) probe.drawn.push(now);
      touched.clear();
      probe.waiting = false;
    });
  if (inFrame) note();
  else nextFrame(note);
}

const isChart = (picture) => Number(picture?.getAttribute("width")) >= 150;
function chartsTouchedBy({ target, addedNodes }) {
  const around = (target.closest ? target : target.parentElement)?.closest("svg");
  const added = around ? [] : [...addedNodes].filter((node) => node.querySelectorAll);
  const inside = added.flatMap((node) => [node, ...node.querySelectorAll("svg")]);
  return [around, ...inside].filter(isChart);
}

// While the page is parsed, an observer would hear of every element, so each frame looks instead.
function lookForFirstChart() {
  const isWhole = (node) => node && (node.nextSibling || isWhole(node.parentElement));
  const isShown = (picture) =>
    isChart(picture) &&
    (document.readyState !== "loading" || isWhole(picture)) &&
    picture.checkVisibility();
  if (probe.drawn.length) return;
  const first = [...document.querySelectorAll("svg")].find(isShown);
  if (first) changed(first);
  else requestAnimationFrame(lookForFirstChart);
}
requestAnimationFrame(lookForFirstChart);

function observeCharts() {
  const everything = { subtree: true, childList: true, attributes: true, characterData: true };
  const note = (records) => records.flatMap(chartsTouchedBy).forEach(changed);
  new MutationObserver(note).observe(document, everything);
}
document.addEventListener("readystatechange", observeCharts, { once: true });

const { stroke } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.stroke = function (...path) {
  changed(this.canvas);
  stroke.apply(this, path);
};
addEventListener("keydown", (event) => (probe.pressed = event.timeStamp), true);
