// Moving controls directly: a number in a sentence, or a point on a chart.
import { placeOf } from "./controls/slider.js";
import { all } from "./data.js";
import { axesOf, clamped, onChange, set, setAxis, setting, textAt, valueAt } from "./setting.js";

const SCRUB_PIXELS = 240;
const MOST_PIXELS_A_STEP = 16;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowDown: [1, -1], ArrowUp: [1, 1] };

/** Captures the pointer, so a drag goes on wherever it strays.
 * @param {HTMLElement} target @param {PointerEvent} down @param {(e: PointerEvent) => void} move */
function follow(target, down, move) {
  if (down.button) return;
  down.preventDefault();
  target.focus({ preventScroll: true });
  target.setPointerCapture(down.pointerId);
  target.onpointermove = (event) => event.pointerId === down.pointerId && move(event);
  target.addEventListener("lostpointercapture", () => (target.onpointermove = null), {
    once: true,
  });
}

/** @param {ParentNode} within */
export function connectNumbers(within) {
  for (const number of all("span[data-scrub]", within)) {
    // There a formula is hidden from screen readers, or a click already means something.
    if (number.closest(".katex, a, summary, label, nav")) continue;
    const [name, n] = [number.dataset.scrub ?? "", Number(number.dataset.axis)];
    const axis = axesOf(name)[n];
    /** @param {Record<string, any>} attributes */
    const describe = (attributes) => {
      for (const key in attributes) number.setAttribute(`aria-${key}`, attributes[key]);
    };
    const show = () => {
      const index = setting[name][n];
      describe({ valuenow: valueAt(axis, index), valuetext: textAt(axis, index) });
    };
    number.setAttribute("role", "slider");
    Object.assign(number, { tabIndex: 0, title: "Drag sideways to change" });
    const [valuemin, valuemax] = [valueAt(axis, 0), valueAt(axis, axis.size - 1)];
    describe({ label: number.dataset.label, valuemin, valuemax });
    onChange(show);
    show();
    number.addEventListener("pointerdown", (down) => {
      const start = setting[name][n];
      const pixels = Math.min(MOST_PIXELS_A_STEP, SCRUB_PIXELS / axis.size);
      follow(number, down, (e) => setAxis(name, n, start + (e.clientX - down.clientX) / pixels));
    });
    number.addEventListener("keydown", (event) => {
      const [all, tenth] = [axis.size, Math.ceil(axis.size / 10)];
      const jumps = { Home: -all, End: all, PageDown: -tenth, PageUp: tenth };
      const change = ARROWS[event.key]?.[1] ?? Reflect.get(jumps, event.key);
      if (!change) return;
      event.preventDefault();
      setAxis(name, n, setting[name][n] + change);
    });
  }
}

/**
 * @param {HTMLElement} handle @param {HTMLElement} plot @param {string} name
 * @param {(x: number, y: number) => number[]} toData From pixels in the plot's box.
 */
export function connectHandle(handle, plot, name, toData) {
  const axes = axesOf(name);
  /** @param {number} x @param {number} y In the viewport. */
  const moveTo = (x, y) => {
    const { left, top } = plot.getBoundingClientRect();
    const point = toData(x - left, y - top);
    set({ [name]: axes.map((axis, n) => clamped(axis, placeOf(axis, point[n]))) });
  };
  handle.addEventListener("pointerdown", (down) => {
    // Keep the grip's offset, so that the point does not jump under a finger.
    const box = handle.getBoundingClientRect();
    const dx = box.left + box.width / 2 - down.clientX;
    const dy = box.top + box.height / 2 - down.clientY;
    follow(handle, down, (event) => moveTo(event.clientX + dx, event.clientY + dy));
  });
  // A mouse may start anywhere in the plot. A finger there is scrolling, unless it only taps.
  plot.addEventListener("pointerdown", (down) => {
    if (down.pointerType !== "mouse" || down.button) return;
    moveTo(down.clientX, down.clientY);
    follow(handle, down, (event) => moveTo(event.clientX, event.clientY));
  });
  plot.addEventListener("click", (event) => moveTo(event.clientX, event.clientY));
  handle.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const [n, change] = ARROWS[event.key];
    setAxis(name, n, setting[name][n] + change * (event.shiftKey ? 5 : 1));
  });
  handle.hidden = false;
}
