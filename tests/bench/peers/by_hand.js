// The lab as a programmer would write it: the mathematics in JavaScript, drawn by Observable Plot.
import { barY, lineY } from "@observablehq/plot";

const total = (numbers) => numbers.reduce((sum, x) => sum + x, 0);
const spinner = (tail, wide, thin) =>
  wide.map((x) => x * (1 - tail / 100)).concat(thin.map((x) => (x * tail) / 100));

const METHODS = {
  projected(p, q, eta) {
    const pushed = p.map((x, i) => x + (eta * q[i]) / Math.max(x, 1e-9));
    const ranked = pushed.toSorted((a, b) => b - a);
    const shift = Math.max(...ranked.map((_, i) => (total(ranked.slice(0, i + 1)) - 1) / (i + 1)));
    return pushed.map((x) => Math.max(x - shift, 0));
  },
  natural: (p, q, eta) => p.map((x, i) => x + eta * (q[i] - x)),
  logit(p, q, eta) {
    const tilted = p.map((x, i) => x * Math.exp(eta * (q[i] - x)));
    const sum = total(tilted);
    return tilted.map((x) => x / sum);
  },
};

function draw() {
  const [eta, target, start, steps] = [...document.forms[0]].map((input) => input.valueAsNumber);
  const q = spinner(target, [0.5, 0.25, 0.15, 0.1], [0.5, 0.3, 0.2]);
  const [losses, bars] = [[], []];
  for (const [method, advance] of Object.entries(METHODS)) {
    let p = spinner(start, [0.1, 0.2, 0.3, 0.4], [0.2, 0.3, 0.5]);
    for (let step = 0; step <= steps; step++) {
      if (step) p = advance(p, q, eta);
      const kl = total(q.map((x, i) => x * Math.log(x / Math.max(p[i], 1e-9))));
      losses.push({ method, step, kl: Math.max(kl, 1e-9) });
    }
    bars.push(...p.map((x, i) => ({ method, sector: i + 1, p: x })));
  }
  const size = { width: 380, height: 260 };
  const lines = lineY(losses, { x: "step", y: "kl", stroke: "method" });
  const columns = barY(bars, { fx: "sector", x: "method", y: "p", fill: "method" });
  document
    .querySelector("figure")
    .replaceChildren(
      lines.plot({ ...size, y: { type: "log" } }),
      columns.plot({ ...size, x: { axis: null }, color: { legend: true } }),
    );
}

addEventListener("input", draw);
draw();
