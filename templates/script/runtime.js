// What the programs that the build compiles from recordings have in common.

/**
 * @typedef {(inputs: ArrayLike<number>[]) => Float64Array[]} Run It reuses its outputs' memory.
 * @typedef {(runtime: object, tables: Float64Array[]) => Run} Program
 */

// Trial runs round as NumPy or another browser might. "up" and "down" nudge every rough result, in
// opposite ways, and "level" makes equal what nearly is. A value that they change is decided by rounding.
export const TRIALS = ["up", "down", "level"];

/**
 * It uses nothing from outside itself, because a worker is made from its text.
 * @param {Program} program @param {Float64Array[]} tables @param {string} mode "plain", or a trial.
 * @returns {Run}
 */
export function start(program, tables, mode) {
  /** @typedef {(a: number, b: number) => number} Binary */
  // About 64 times the rounding error of one operation. live/edges.py nudges by as much.
  const NUDGE = 2 ** -46;
  const sign = { up: 1, down: -1 }[mode] ?? 0;
  const chance = new Int32Array(1);

  /** Whole numbers, halves and the like come through any formula unrounded. @param {number} x */
  const hasFewDigits = (x) =>
    Math.abs(x) < 2 ** 53 && (Math.fround(x) === x || Number.isInteger(x));
  /** @param {number} a @param {number} b */
  const areLevel = (a, b) => !sign && Math.abs(a - b) < (NUDGE / 4) * Math.abs(a);
  /** The same sequence in each run, of half a nudge to a whole one, either way.
   * @param {number} x @param {boolean} exact */
  const nudged = (x, exact) => {
    chance[0] = Math.imul(chance[0], 1664525) + 1013904223;
    const part = chance[0] / 2 ** 32;
    return exact ? x : x * (1 + sign * NUDGE * (part + (part < 0 ? -0.5 : 0.5)));
  };
  /** JavaScript's bitwise operators keep 32 bits of a number, so each half gets its own.
   * @param {Binary} operator @returns {Binary} */
  const bitwise = (operator) => (a, b) => {
    const high = operator(Math.floor(a / 2 ** 32), Math.floor(b / 2 ** 32));
    return Number.isNaN(a + b) ? NaN : high * 2 ** 32 + (operator(a, b) >>> 0);
  };

  const run = program(
    {
      /** @param {Float64Array} array @param {ArrayLike<number>} input */
      fill(array, input) {
        if (input.length !== array.length) throw new RangeError("An input has changed its shape.");
        array.set(input);
      },
      /** An integer that a double cannot hold becomes NaN, not a near miss. None is -0. @param {number} x */
      whole: (x) => (Number.isSafeInteger(x) ? x + 0 : NaN),
      /** @type {Binary} */
      power: (a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b),
      /** With the sign of the divisor. @type {Binary} */
      remainder(a, b) {
        const rest = a % b;
        if (rest === 0) return b < 0 ? -0 : 0;
        return rest < 0 !== b < 0 ? rest + b : rest;
      },
      /** Not `floor(a / b)`, whose rounding makes 1 // 0.1 ten. @type {Binary} */
      floorDivide(a, b) {
        if (b === 0) return a / b;
        const rest = a % b;
        const quotient = (a - rest) / b - (rest !== 0 && rest < 0 !== b < 0 ? 1 : 0);
        if (quotient === 0) return 0 * (a / b);
        const floor = Math.floor(quotient);
        return quotient - floor > 0.5 ? floor + 1 : floor;
      },
      /** `Math.max(x, 0)`, without a branch that the processor would often guess wrong. @param {number} x */
      rectified: (x) => (Math.abs(x) < 1e300 ? (x + Math.abs(x)) / 2 : Math.max(x, 0)),
      /** Halves go to the even neighbour. @param {number} a */
      rint: (a) => (Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a)),
      and: bitwise((a, b) => a & b),
      or: bitwise((a, b) => a | b),
      xor: bitwise((a, b) => a ^ b),
      /** As in live/scramble.py. @type {Binary} */
      scramble(a, b) {
        let x = a ^ b;
        x = Math.imul(x ^ (x >>> 17), 0xed5ad4bb);
        x = Math.imul(x ^ (x >>> 11), 0xac4c1b51);
        x = Math.imul(x ^ (x >>> 15), 0x31848bab);
        return (x ^ (x >>> 14)) >>> 0;
      },
      /** Each column's numbers in order, NaN last; or with `ties`, their places.
       * @param {Float64Array} out @param {Float64Array} source @param {number} rows
       * @param {number} ties Equal numbers keep their order, unless multiplying by this upsets it. */
      sort(out, source, rows, ties) {
        const [width, column] = [source.length / rows, new Float64Array(rows)];
        const places = new Int32Array(ties ? rows : 0);
        /** @type {Binary} */
        const compare = (i, j) =>
          column[i] - column[j] ||
          +Number.isNaN(column[i]) - +Number.isNaN(column[j]) ||
          Math.imul(i, ties) - Math.imul(j, ties);
        for (let j = 0; j < width; j++) {
          for (let i = 0; i < rows; i++) column[i] = source[i * width + j];
          for (let i = 0; i < places.length; i++) places[i] = i;
          const sorted = ties ? places.sort(compare) : column.sort();
          for (let i = 0; i < rows; i++) out[i * width + j] = sorted[i];
        }
      },

      // Only a trial's program uses the rest.
      ties: { up: 0x9e3779b1, down: -1 }[mode] ?? 1,
      /** @type {Binary} */
      nudge: (x, always) => nudged(x, !always && hasFewDigits(x)),
      /** @param {number} result @param {number} a @param {number} b */
      rough: (result, a, b) =>
        nudged(result, hasFewDigits(result) && hasFewDigits(a) && hasFewDigits(b)),
      /** @type {Binary} */
      add: (a, b) => (areLevel(a, -b) ? 0 : a + b),
      /** @type {Binary} */
      level: (a, b) => (areLevel(a, b) ? a : b),
    },
    tables,
  );
  return (inputs) => {
    chance[0] = 0;
    return run(inputs);
  };
}
