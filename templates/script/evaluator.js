// Replays a recorded NumPy function. explorable/live/recording.py describes the nodes.
import { ELEMENTWISE } from "./elementwise.js";
import { trialOf } from "./rounding.js";

/**
 * @typedef {[op: string, kind: string, shape: number[], args: number[], detail: any]} Node
 * @typedef {object} Recording
 * @property {Node[]} nodes
 * @property {(number | string)[][]} tables Constants, and the steps between gathered positions.
 * @property {number[]} order The nodes to compute, apart from those inside loops.
 * @property {Record<string, number>} outputs
 * @typedef {Record<string, Float64Array>} Arrays Flat, in C order; booleans are 0 and 1.
 * @typedef {() => void} Task
 * @typedef {import("./elementwise.js").Elementwise} Elementwise
 */

/**
 * Allocates every array once, so the function returned reuses its outputs' memory on each call.
 * @param {Recording} recording @param {string} mode "plain", or a trial from rounding.js.
 * @returns {(inputs: Arrays) => Arrays}
 */
export function compile({ nodes, tables, order, outputs }, mode = "plain") {
  const trial = mode === "plain" ? undefined : trialOf(mode);
  /** @type {Float64Array[]} */ const values = [];
  /** @type {Task[]} */ const tasks = [];
  /** @type {Float64Array[][]} */ const stacks = [];
  /** @type {Arrays} */ const inputs = {};

  /** @type {(node: Node, number: number) => Task | undefined} */
  const prepare = ([op, kind, shape, args, detail], number) => {
    const sources = args.map((arg) => values[arg]);
    if (op === "history" || (op === "nudge" && !trial)) {
      values[number] = op === "history" ? stacks[args[0]][detail] : sources[0];
      return undefined;
    }
    const out = new Float64Array(sizeOf(shape));
    values[number] = out;
    if (op === "input") inputs[detail] = out;
    if (op === "constant") out.set(tables[detail].map(Number));
    if (op === "loop") {
      /** @type {[number, number[]]} */ const [steps, body] = detail;
      const starts = sources.slice(0, args.length / 3);
      stacks[number] = starts.map((start) => new Float64Array((steps + 1) * start.length));
      return loop(stacks[number], sources, steps, inOrder(body, tasks));
    }
    if (["input", "constant", "state"].includes(op)) return undefined;
    if (op === "view") return gather(out, sources[0], strided(shape, detail[0], detail.slice(1)));
    if (op === "gather") return gather(out, sources[0], runningTotal(tables[detail]));
    const rows = nodes[args[0]][2][0];
    if (op === "sum") return reduce(out, sources[0], rows, trial?.addTerm ?? ELEMENTWISE.add, 0);
    if (op === "argsort") return sorting(true, detail ? 1 : trial?.ties)(out, sources, rows);
    if (op in ON_ARRAYS) return ON_ARRAYS[op](out, sources, rows, detail);
    const positions = args.map((arg) => broadcast(nodes[arg][2], shape));
    const onFloats = kind === "f" || args.some((arg) => nodes[arg][1] === "f");
    const changed = onFloats ? trial?.operation(op, detail) : undefined;
    return elementwise(
      out,
      changed ? `${op}_${mode}` : op,
      changed ?? ELEMENTWISE[op],
      sources,
      positions,
    );
  };

  nodes.forEach((node, number) => {
    const task = prepare(node, number);
    if (task) tasks[number] = node[1] === "i" ? keepingExact(values[number], task) : task;
  });
  const run = inOrder(order, tasks);
  const results = Object.entries(outputs).map(([name, number]) => [name, values[number]]);
  return (given) => {
    for (const [name, array] of Object.entries(inputs)) {
      if (given[name]?.length !== array.length) {
        throw new RangeError(`Input ${name} must hold ${array.length} numbers.`);
      }
      array.set(given[name]);
    }
    trial?.restart();
    run();
    return Object.fromEntries(results);
  };
}

/** @param {number[]} shape */
export const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);

/** @type {(numbers: number[], tasks: Task[]) => Task} */
function inOrder(numbers, tasks) {
  const chosen = numbers.map((number) => tasks[number]).filter(Boolean);
  return () => {
    for (const task of chosen) task();
  };
}

/**
 * An integer that a double cannot hold becomes NaN, not a near miss. None is a negative zero.
 * @type {(out: Float64Array, task: Task) => Task}
 */
const keepingExact = (out, task) => () => {
  task();
  for (let i = 0; i < out.length; i++) out[i] = Number.isSafeInteger(out[i]) ? out[i] + 0 : NaN;
};

/** @type {(shape: number[], offset: number, strides: number[]) => Int32Array} */
function strided(shape, offset, strides) {
  const positions = new Int32Array(sizeOf(shape));
  positions[0] = offset;
  for (let axis = shape.length - 1, block = 1; axis >= 0; block *= shape[axis--]) {
    for (let i = block; i < block * shape[axis]; i++) {
      positions[i] = positions[i - block] + strides[axis];
    }
  }
  return positions;
}

/** @type {(from: number[], to: number[]) => Int32Array} */
function broadcast(from, to) {
  const padded = [...Array(to.length - from.length).fill(1), ...from];
  const strides = padded.map((length, axis) => (length === 1 ? 0 : sizeOf(padded.slice(axis + 1))));
  return strided(to, 0, strides);
}

/** @param {(number | string)[]} steps */
function runningTotal(steps) {
  const positions = Int32Array.from(steps, Number);
  for (let i = 1; i < positions.length; i++) positions[i] += positions[i - 1];
  return positions;
}

/** @type {(out: Float64Array, source: Float64Array, positions: Int32Array) => Task} */
const gather = (out, source, positions) => () => {
  for (let i = 0; i < out.length; i++) out[i] = source[positions[i]];
};

/** @type {Record<string, Function>} */
const loops = {};

/** @type {(out: Float64Array, op: string, apply: Elementwise, sources: Float64Array[], positions: Int32Array[]) => Task} */
function elementwise(out, op, apply, [a, b = a, c = a], [inA, inB = inA, inC = inA]) {
  // One loop shared by all operations could inline none, and would allocate every number.
  loops[op] ??= Function(
    `${op}, out, a, b, c, inA, inB, inC`,
    `return () => {
      for (let i = 0; i < out.length; i++) out[i] = ${op}(a[inA[i]], b[inB[i]], c[inC[i]]);
    }`,
  );
  return loops[op](apply, out, a, b, c, inA, inB, inC);
}

/** @type {(stacks: Float64Array[], args: Float64Array[], steps: number, body: Task) => Task} */
function loop(stacks, args, steps, body) {
  const width = stacks.length;
  const [starts, states, results] = [0, 1, 2].map((k) => args.slice(k * width, (k + 1) * width));
  return () => {
    for (let part = 0; part < width; part++) stacks[part].set(starts[part]);
    for (let step = 0; step < steps; step++) {
      // States are read back from the stacks, since one part's result may be another's state.
      for (let part = 0; part < width; part++) {
        const state = states[part];
        for (let i = 0; i < state.length; i++) state[i] = stacks[part][step * state.length + i];
      }
      body();
      for (let part = 0; part < width; part++) {
        stacks[part].set(results[part], (step + 1) * results[part].length);
      }
    }
  };
}

/** @type {(out: Float64Array, source: Float64Array, rows: number, combine: Elementwise, start?: number) => Task} */
const reduce = (out, source, rows, combine, start) => () => {
  for (let j = 0; j < out.length; j++) {
    let total = start ?? source[j];
    for (let i = start ?? 1; i < rows; i++) total = combine(total, source[i * out.length + j], 0);
    out[j] = total;
  }
};

/** @type {(ranks: boolean, ties?: number) => (out: Float64Array, args: Float64Array[], rows: number) => Task} */
const sorting =
  (ranks, ties = 1) =>
  (out, [source], rows) => {
    const width = source.length / rows;
    const column = new Float64Array(rows);
    const places = new Int32Array(rows);
    /** NaN goes last. Ties keep their order, unless multiplying by `ties` upsets it. @type {(i: number, j: number) => number} */
    const compare = (i, j) =>
      column[i] - column[j] ||
      +Number.isNaN(column[i]) - +Number.isNaN(column[j]) ||
      Math.imul(i, ties) - Math.imul(j, ties);
    return () => {
      for (let j = 0; j < width; j++) {
        for (let i = 0; i < rows; i++) {
          column[i] = source[i * width + j];
          places[i] = i;
        }
        const sorted = ranks ? places.sort(compare) : column.sort();
        for (let i = 0; i < rows; i++) out[i * width + j] = sorted[i];
      }
    };
  };

/**
 * `rows` is the length of the first argument's first axis.
 * @type {Record<string, (out: Float64Array, args: Float64Array[], rows: number, name: string) => Task>}
 */
const ON_ARRAYS = {
  join: (out, parts) => () => {
    let filled = 0;
    for (const part of parts) {
      out.set(part, filled);
      filled += part.length;
    }
  },
  pick: (out, args) => () => {
    const [source, positions] = args;
    for (let i = 0; i < out.length; i++) out[i] = source[positions[i]];
  },
  reduce: (out, [source], rows, name) => reduce(out, source, rows, ELEMENTWISE[name]),
  accumulate: (out, [source], rows, name) => {
    const [combine, width] = [ELEMENTWISE[name], out.length / rows];
    return () => {
      out.set(source);
      for (let i = width; i < out.length; i++) out[i] = combine(out[i - width], source[i], 0);
    };
  },
  sort: sorting(false),
};
