// Each kind of control, under the name of its macro. A point is two sliders.

/**
 * @typedef {import("../data.js").Axis} Axis
 * @typedef {object} Control
 * @property {(axis: Axis, index: number) => any} value What charts and formulas see.
 * @property {(axis: Axis, index: number) => string} text What the reader sees.
 * @property {(axis: Axis, index: number) => string} toLink
 * @property {(axis: Axis, text: string) => number} fromLink Negative if the text names no position.
 * @property {string} input A selector for the element that `read` and `show` work on.
 * @property {(input: HTMLInputElement, axis: Axis) => number} read
 * @property {(input: HTMLInputElement, axis: Axis, index: number) => void} show
 */

export { choice } from "./choice.js";
export { slider } from "./slider.js";
export { toggle } from "./toggle.js";
