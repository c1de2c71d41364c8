// Trial runs of a recording, each rounding as NumPy or another browser might. A value that comes
// out differently in one of them is decided by rounding.
import { ELEMENTWISE } from "./elementwise.js";

/** @typedef {import("./elementwise.js").Elementwise} Elementwise */

// "up" and "down" nudge every rough result, in opposite ways. "level" makes equal what nearly is.
export const TRIALS = ["up", "down", "level"];
// About 64 times the rounding error of one operation. live/edges.py nudges by as much.
const NUDGE = 2 ** -46;
const COMPARISONS = /^(less|greater|equal|not_equal)/;

/** Whole numbers, halves and the like come through any formula unrounded. @param {number} x */
const hasFewDigits = (x) => Math.abs(x) < 2 ** 53 && (Math.fround(x) === x || Number.isInteger(x));

/** @param {number} a @param {number} b */
const nearlyEqual = (a, b) => Math.abs(a - b) < (NUDGE / 4) * Math.abs(a);

/** @param {string} mode */
export function trialOf(mode) {
  const sign = { up: 1, down: -1 }[mode] ?? 0;
  let state = 0;
  /** The same sequence in each run, of half a nudge to a whole one, either way. @param {number} x */
  const moved = (x) => {
    const chance = state / 2 ** 32;
    return x * (1 + sign * NUDGE * (chance + (chance < 0 ? -0.5 : 0.5)));
  };
  /** @param {number} x @param {boolean} exact */
  const nudged = (x, exact) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return exact ? x : moved(x);
  };
  /** @type {Elementwise} */
  const add = (a, b) => (!sign && nearlyEqual(a, -b) ? 0 : a + b);

  return {
    // In the same order, in the opposite one, or shuffled.
    ties: { up: 0x9e3779b1, down: -1 }[mode] ?? 1,
    restart() {
      state = 0;
    },
    /** @type {Elementwise} */
    addTerm: (total, term) => add(total, nudged(term, hasFewDigits(term)), 0),
    /** What takes the place of an operation on floats, if anything.
     * @param {string} op @param {number | null} detail 1 if it is rough.
     * @returns {Elementwise | undefined} */
    operation(op, detail) {
      const plain = ELEMENTWISE[op];
      if (op === "nudge") return (a) => nudged(a, !detail && hasFewDigits(a));
      if (detail) {
        return (a, b) => {
          const result = plain(a, b, 0);
          return nudged(result, hasFewDigits(result) && hasFewDigits(a) && hasFewDigits(b));
        };
      }
      if (sign) return undefined;
      if (op === "add" || op === "subtract") return (a, b) => add(a, op === "add" ? b : -b, 0);
      return COMPARISONS.test(op) ? (a, b) => plain(a, nearlyEqual(a, b) ? a : b, 0) : undefined;
    },
  };
}
