// The controls' current positions. They are indices, so nothing is ever found by float equality.

import * as kinds from "./controls/index.js";
import { page } from "./data.js";

/** @typedef {import("./data.js").Axis} Axis @typedef {Record<string, number[]>} Setting */

/** @type {Record<string, import("./controls/index.js").Control>} */
export const controls = { ...kinds };

/** @param {string} name */
export const axesOf = (name) => page.controls[name].axes;

/** @returns {Setting} */
export const defaults = () =>
  Object.fromEntries(Object.keys(page.controls).map((n) => [n, axesOf(n).map((a) => a.start)]));

export const setting = defaults();
/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener */
export const onChange = (listener) => listeners.push(listener);

/** @param {Setting} changes */
export function set(changes) {
  if (Object.keys(changes).every((name) => `${changes[name]}` === `${setting[name]}`)) return;
  Object.assign(setting, changes);
  for (const listener of listeners) listener();
}

/** @param {string} name @param {number} axis @param {number} index */
export const setAxis = (name, axis, index) =>
  set({ [name]: setting[name].with(axis, clamped(axesOf(name)[axis], index)) });

/** @param {Axis} axis @param {number} index */
export const clamped = (axis, index) => Math.max(0, Math.min(axis.size - 1, Math.round(index)));

/** @param {Axis} axis */
export const controlOf = (axis) => controls[axis.control];

/** @param {Axis} axis @param {number} index */
export const valueAt = (axis, index) => controlOf(axis).value(axis, index);

/** @param {Axis} axis @param {number} index */
export const textAt = (axis, index) => controlOf(axis).text(axis, index);

/** One value for each of a control's axes. @param {string} name */
export const valuesOf = (name) => axesOf(name).map((axis, n) => valueAt(axis, setting[name][n]));

/** The place of a setting in the grid of some controls, which may pass 2⁵³. @param {string[]} names */
export const position = (names, at = setting) =>
  names.reduce(
    (outer, name) =>
      axesOf(name).reduce((sum, axis, n) => sum * BigInt(axis.size) + BigInt(at[name][n]), outer),
    0n,
  );
