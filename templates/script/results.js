// Experiments' results at the current setting: replayed if live, looked up if baked.

import { page } from "./data.js";
import { compile, sizeOf } from "./evaluator.js";
import { loadPiece, unpack } from "./pieces.js";
import { defaults, position, valuesOf } from "./setting.js";

/** @typedef {import("./data.js").Leaves} Leaves @typedef {import("./data.js").Values} Values */

// Beyond this many pieces, a reader's data plan matters more than the first move's delay.
const PRELOADED_PIECES = 24;
const START = defaults();
/** @type {Map<string, {at: bigint, leaves: Leaves}>} */
const latest = new Map();
/** @type {Map<string, ReturnType<typeof compile>>} */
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

/** The same object for as long as the experiment's controls stay put.
 * @param {string} name @param {string} mode "plain", or a trial from rounding.js. */
export function leavesOf(name, mode = "plain") {
  const experiment = page.experiments[name];
  const [at, slot] = [position(experiment.controls), `${name} ${mode}`];
  if (latest.get(slot)?.at !== at) {
    latest.set(slot, { at, leaves: fromPython(experiment, at) ?? replay(name, mode) });
  }
  return /** @type {Leaves} */ (latest.get(slot)?.leaves);
}

/** @param {string} key "experiment/entry" or "experiment/entry/column". */
export function valuesAt(key, mode = "plain") {
  const [name, ...rest] = key.split("/");
  return leavesOf(name, mode)[rest.join("/")];
}

/** Whether the build left settings unchecked at which rounding could change an experiment's results.
 * @param {string} name */
export const mayDependOnRounding = (name) => page.experiments[name].sampled && isRough(name);

/** @param {string} name @returns {boolean} */
function isRough(name) {
  const { variants, choices } = page.experiments[name];
  const variant = variants?.[Number(position(choices))];
  const sources = variant?.inputs.filter((key) => key.includes("/")) ?? [];
  return Boolean(variant?.rough) || sources.some((key) => isRough(key.split("/")[0]));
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
  if (!columns.length) return [];
  const rank = Math.max(0, ...columns.map(([, { shape }]) => shape.length));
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

/** @param {string} name @param {string} mode @returns {Leaves} */
function replay(name, mode) {
  const { variants = [], choices } = page.experiments[name];
  const chosen = Number(position(choices));
  const [variant, slot] = [variants[chosen], `${name} ${chosen} ${mode}`];
  const inputs = variant.inputs.map((key) => [
    key,
    Float64Array.from(key.includes("/") ? valuesAt(key, mode).data : valuesOf(key)),
  ]);
  const run = programs.get(slot) ?? compile(variant.program, mode);
  programs.set(slot, run);
  const outputs = Object.entries(run(Object.fromEntries(inputs)));
  const computed = outputs.map(([key, data]) => [key, { ...variant.outputs[key], data }]);
  return { ...variant.outputs, ...variant.constants, ...Object.fromEntries(computed) };
}

/** The results that the build sent for a position, if it sent any.
 * @param {import("./data.js").Experiment} experiment @param {bigint} at @returns {Leaves | undefined} */
function fromPython({ initial, controls, length, pieces: names, variants, corrected }, at) {
  if (at === position(controls, START) || !(variants || names.length)) return initial ?? undefined;
  const row = variants ? corrected.indexOf(String(at)) : Number(at);
  if (row < 0) return undefined;
  const found = piece(names[Math.floor(row / length)]);
  if (found instanceof Promise) throw found;
  const varying = Object.entries(found).map(([key, each]) => [key, each[row % length]]);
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
