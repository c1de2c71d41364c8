// A mark's tooltip, on hover or on a tap.
import { element } from "./data.js";
import { placeNear } from "./excerpts.js";

const tooltip = element("div", "tooltip");
tooltip.setAttribute("role", "status");
addEventListener("pointerdown", () => tooltip.remove(), true);
addEventListener("keydown", () => tooltip.remove());

/** @param {MouseEvent} event @param {unknown} content */
function show(event, content) {
  if (content == null) return tooltip.remove();
  const pairs = typeof content === "object" ? Object.entries(content) : [];
  const text = pairs.map((pair) => pair.join(": ")).join("\n") || String(content);
  tooltip.textContent = text.replace(/\bInfinity\b/g, "∞");
  placeNear(tooltip, new DOMRect(event.clientX, event.clientY - 12, 0, 24), "above");
}

/** @param {import("vega").View} view */
export function connectTooltip(view) {
  view.tooltip((_handler, event, _item, content) => {
    // A lifted finger leaves the mark, but the reader has yet to read.
    if (/** @type {PointerEvent} */ (event).pointerType !== "touch") show(event, content);
  });
  view.addEventListener("click", (event, item) => {
    show(/** @type {MouseEvent} */ (event), Reflect.get(item ?? {}, "tooltip"));
  });
}
