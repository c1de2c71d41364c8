// The controls' current positions. They are indices, so nothing is ever found by float equality.

import { page } from "./data.js";
import { format } from "./format.js";

/** @typedef {import("./data.js").Axis} Axis @typedef {Record<string, number[]>} Setting */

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

/** @param {Axis} axis @param {number} index */
export function valueAt(axis, index) {
  if (axis.options) return axis.options[index];
  return Number(`${BigInt(axis.first) + BigInt(index) * BigInt(axis.stride)}e-${axis.decimals}`);
}

/** The fractional index of a number on a slider. @param {Axis} axis @param {number} value */
export const placeOf = (axis, value) =>
  (value * 10 ** axis.decimals - Number(axis.first)) / Number(axis.stride);

/** @param {Axis} axis @param {number} index */
export const textAt = (axis, index) =>
  axis.labels?.[index] ?? format(valueAt(axis, index), axis.kinds[0], axis.format);

/** One value for each of a control's axes. @param {string} name */
export const valuesOf = (name) => axesOf(name).map((axis, n) => valueAt(axis, setting[name][n]));

/** The place of a setting in the grid of some controls, which may pass 2⁵³. @param {string[]} names */
export const position = (names, at = setting) =>
  names.reduce(
    (outer, name) =>
      axesOf(name).reduce((sum, axis, n) => sum * BigInt(axis.size) + BigInt(at[name][n]), outer),
    0n,
  );
