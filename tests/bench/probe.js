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

function changed() {
  if (probe.waiting) return;
  probe.waiting = true;
  const note = () =>
    afterThisTask(() => {
      probe.waiting = false;
      probe.drawn.push(performance.now());
    });
  if (inFrame) note();
  else nextFrame(note);
}

const isChart = (picture) => Number(picture?.getAttribute("width")) >= 150;
const holdsChart = (node) =>
  node.querySelectorAll && [...node.querySelectorAll("svg")].some(isChart);
const touchesChart = ({ target, addedNodes }) =>
  isChart((target.closest ? target : target.parentElement)?.closest("svg")) ||
  [...addedNodes].some((node) => (node.tagName === "svg" && isChart(node)) || holdsChart(node));

// While the page is parsed, an observer would hear of every element, so each frame looks instead.
function lookForFirstChart() {
  const isWhole = (node) => node && (node.nextSibling || isWhole(node.parentElement));
  const isShown = (picture) =>
    isChart(picture) &&
    (document.readyState !== "loading" || isWhole(picture)) &&
    picture.checkVisibility();
  if (probe.drawn.length) return;
  if ([...document.querySelectorAll("svg")].some(isShown)) changed();
  else requestAnimationFrame(lookForFirstChart);
}
requestAnimationFrame(lookForFirstChart);

document.addEventListener(
  "readystatechange",
  () => {
    const everything = { subtree: true, childList: true, attributes: true, characterData: true };
    const observer = new MutationObserver((records) => records.some(touchesChart) && changed());
    observer.observe(document, everything);
  },
  { once: true },
);

const { stroke } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.stroke = function (...path) {
  changed();
  stroke.apply(this, path);
};
addEventListener("keydown", (event) => (probe.pressed = event.timeStamp), true);
