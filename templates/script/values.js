// Numbers in sentences and formulas that follow the controls.

import { all, page } from "./data.js";
import { format } from "./format.js";
import { item, valuesAt, withResults } from "./results.js";
import { axesOf, setting, textAt, valuesOf } from "./setting.js";

/** @typedef {import("./data.js").Recipe} Recipe @typedef {import("./data.js").Values} Values */

/** @param {string} name @returns {Values} */
function controlValues(name) {
  const [axes, data] = [axesOf(name), valuesOf(name)];
  const whole = axes.every((axis) => !axis.decimals) && data.every(Number.isInteger);
  const numeric = typeof data[0] === "boolean" ? "bool" : whole ? "int" : "float";
  const kind = typeof data[0] === "string" ? "text" : numeric;
  return { kind, data, shape: axes.length > 1 ? [axes.length] : [] };
}

/** @param {Recipe} recipe @returns {[any, import("./data.js").Kind]} */
function evaluate({ key, control, constant, indices }) {
  const values = constant ?? (key ? valuesAt(key) : controlValues(control ?? ""));
  const offset = values.shape.reduce((outer, length, axis) => {
    const step = indices[axis];
    const index = typeof step === "number" ? step : evaluate(step)[0];
    return index < -length || index >= length ? NaN : outer * length + ((index + length) % length);
  }, 0);
  return [item(values, offset), values.kind];
}

/** @param {Recipe} recipe */
function textOf(recipe) {
  const name = recipe.label;
  if (!name) return format(...evaluate(recipe), recipe.format ?? "");
  const texts = axesOf(name).map((axis, n) => textAt(axis, setting[name][n]));
  return texts.length > 1 ? `(${texts.join(", ")})` : texts[0];
}

export function showValues() {
  // Found afresh, because margin notes and previews hold copies.
  for (const place of all("[data-value]")) {
    const recipe = page.values[Number(place.dataset.value)];
    if (!recipe) continue;
    /** @param {string} text */
    const show = (text) => {
      if (place.textContent !== text) place.textContent = text;
    };
    // A number left over from another setting would be a false one.
    withResults(() => show(textOf(recipe))).catch(() => show("?"));
  }
}
