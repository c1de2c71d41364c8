// When each chart is drawn: those on screen at once, the others when the reader pauses.
import { Chart } from "./chart.js";
import { all } from "./data.js";
import { defaults, onChange, position } from "./setting.js";

const PAUSE_MS = 400;

/** @type {Map<Element, Chart>} */
export const charts = new Map();

export function followCharts() {
  /** @type {Set<Chart>} */
  const onScreen = new Set();
  /** @param {Element} target */
  const chartOf = (target) => /** @type {Chart} */ (charts.get(target));
  const sight = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        if (isIntersecting) onScreen.add(chartOf(target));
        else onScreen.delete(chartOf(target));
      }
      for (const chart of onScreen) chart.update();
    },
    { rootMargin: "60px" },
  );
  const sizes = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) {
      const chart = chartOf(target);
      [chart.width, chart.height] = [Math.round(contentRect.width), Math.round(contentRect.height)];
      if (chart.view || onScreen.has(chart)) chart.update();
    }
  });
  for (const panel of all(".panel[data-chart]")) {
    const chart = new Chart(panel);
    charts.set(chart.plot, chart);
    sight.observe(chart.plot);
    sizes.observe(chart.plot);
  }

  // So that printing or a quick scroll never shows an old setting.
  let timer = 0;
  const catchUp = async () => {
    const turn = timer;
    for (const chart of charts.values()) {
      const { controls } = chart.data;
      if (!chart.view && position(controls) === position(controls, defaults())) continue;
      await chart.update();
      await new Promise((resume) => setTimeout(resume));
      if (turn !== timer) return;
    }
  };
  onChange(() => {
    for (const chart of onScreen) chart.update();
    clearTimeout(timer);
    timer = setTimeout(catchUp, PAUSE_MS);
  });
}
