// Experiments' results at the current setting: replayed if live, looked up if baked.

import { page } from "./data.js";
import { compile, sizeOf } from "./evaluator.js";
import { loadPiece, unpack } from "./pieces.js";
import { defaults, position, valuesOf } from "./setting.js";

/** @typedef {import("./data.js").Leaves} Leaves @typedef {import("./data.js").Values} Values */

// Beyond this many pieces, a reader's data plan matters more than the first move's delay.
const PRELOADED_PIECES = 24;
const START = defaults();
/** @type {Map<string, {at: number, leaves: Leaves}>} */
const latest = new Map();
/** @type {Map<object, ReturnType<typeof compile>>} */
const programs = new Map();
/** @type {Map<string, Record<string, Values[]> | Promise<void>>} */
const pieces = new Map();

/** Runs `use` once the results it reads are here, and again after each piece it had to wait for.
 * @template T @param {() => T} use @returns {Promise<T>} */
export async function withResults(use) {
  for (;;) {
    try {
      return use();
    } catch (waitingFor) {
      if (!(waitingFor instanceof Promise)) throw waitingFor;
      await waitingFor;
    }
  }
}

/** The same object for as long as the experiment's controls stay put. @param {string} name */
export function leavesOf(name) {
  const experiment = page.experiments[name];
  const at = position(experiment.controls);
  if (latest.get(name)?.at !== at) {
    latest.set(name, { at, leaves: experiment.variants ? replay(name) : lookUp(name, at) });
  }
  return /** @type {Leaves} */ (latest.get(name)?.leaves);
}

/** @param {string} key "experiment/entry" or "experiment/entry/column". */
export function valuesAt(key) {
  const [name, ...rest] = key.split("/");
  return leavesOf(name)[rest.join("/")];
}

/** One element, as the JavaScript value a chart or a sentence should see.
 * @param {Values} values @param {number} offset */
export function item({ kind, data }, offset) {
  if (kind === "text") return data[offset];
  return kind === "bool" ? Boolean(data[offset]) : Number(data[offset]);
}

/** A table's columns broadcast into rows. @param {string} key "experiment/entry". */
export function rowsOf(key) {
  const [name, entry] = key.split("/");
  const columns = Object.entries(leavesOf(name)).filter(([leaf]) => leaf.startsWith(`${entry}/`));
  const rank = Math.max(...columns.map(([, { shape }]) => shape.length));
  const shapes = columns.map(([, { shape }]) => [...Array(rank - shape.length).fill(1), ...shape]);
  const full = shapes[0].map((_, axis) => shapes.find((s) => s[axis] !== 1)?.[axis] ?? 1);
  /** @type {Record<string, any>[]} */
  const rows = Array.from({ length: sizeOf(full) }, () => ({}));
  columns.forEach(([leaf, values], n) => {
    const column = leaf.slice(entry.length + 1);
    rows.forEach((row, index) => {
      let offset = 0;
      for (let axis = rank - 1, rest = index, stride = 1; axis >= 0; axis--) {
        offset += ((rest % full[axis]) % shapes[n][axis]) * stride;
        stride *= shapes[n][axis];
        rest = Math.floor(rest / full[axis]);
      }
      row[column] = item(values, offset);
    });
  });
  return rows;
}

export async function preload() {
  const names = Object.values(page.experiments).flatMap((experiment) => experiment.pieces ?? []);
  for (const name of names.length <= PRELOADED_PIECES ? names : []) await piece(name);
}

/** @param {string} name @returns {Leaves} */
function replay(name) {
  const { variants = [], choices } = page.experiments[name];
  const variant = variants[position(choices)];
  const inputs = variant.inputs.map((key) => [
    key,
    Float64Array.from(key.includes("/") ? valuesAt(key).data : valuesOf(key)),
  ]);
  const run = programs.get(variant) ?? compile(variant.program);
  programs.set(variant, run);
  const outputs = Object.entries(run(Object.fromEntries(inputs)));
  const computed = outputs.map(([key, data]) => [key, { ...variant.outputs[key], data }]);
  return { ...variant.outputs, ...variant.constants, ...Object.fromEntries(computed) };
}

/** @param {string} name @param {number} at @returns {Leaves} */
function lookUp(name, at) {
  const { initial, controls, length, pieces: names } = page.experiments[name];
  if (!names.length || at === position(controls, START)) return initial;
  const found = piece(names[Math.floor(at / length)]);
  if (found instanceof Promise) throw found;
  const varying = Object.entries(found).map(([key, each]) => [key, each[at % length]]);
  return { ...initial, ...Object.fromEntries(varying) };
}

/** @param {string} name */
function piece(name) {
  const found =
    pieces.get(name) ??
    loadPiece(name).then(
      (buffer) => void pieces.set(name, unpack(buffer)),
      (error) => {
        pieces.delete(name); // So that the next move tries again.
        throw error;
      },
    );
  pieces.set(name, found);
  return found;
}
