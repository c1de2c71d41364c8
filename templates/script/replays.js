// Running a compiled recording: at once if that is quick, or else in a worker.
import { loaded, program, table } from "./pieces.js";
import { start } from "./runtime.js";

/** @typedef {import("./data.js").Code} Code @typedef {import("./runtime.js").Run} Run */

// A run that takes longer would make the slider and the scrolling stutter.
const LONGEST_RUN_MS = 50;

/** Throws a promise until all of it has arrived. @param {Code} code */
export function partsOf({ name, tables }) {
  const [source, ...found] = loaded([program(name), ...tables.map(table)]);
  return { source, tables: found };
}

export class Replay {
  runs = 0;
  /** @type {Run | undefined} */
  run;
  /** @type {Worker | undefined} */
  worker;

  /** @param {Code} code @param {string} mode */
  constructor(code, mode) {
    this.code = code;
    this.mode = mode;
    this.parts = partsOf(code);
    this.isSlow = code.slow;
  }

  /** @param {Float64Array[]} inputs @returns {Float64Array[] | Promise<Float64Array[]>} */
  at(inputs) {
    if (this.isSlow) return this.inWorker(inputs);
    this.run ??= start(this.parts.source, this.parts.tables, this.mode);
    const began = performance.now();
    const outputs = this.run(inputs);
    // The first runs say little, since the browser is still optimising the code.
    this.isSlow = ++this.runs > 2 && performance.now() - began > LONGEST_RUN_MS;
    return outputs;
  }

  /** @param {Float64Array[]} inputs @returns {Promise<Float64Array[]>} */
  inWorker(inputs) {
    if (!this.worker) {
      // From text, because a page opened from disk may not start a worker from a file.
      const text = `onmessage=({data})=>{const run=(${start})(${this.parts.source},...data);
        onmessage=({data})=>postMessage(run(data))}`;
      this.worker = new Worker(URL.createObjectURL(new Blob([text], { type: "text/javascript" })));
      this.worker.postMessage([this.parts.tables, this.mode]);
    }
    const { worker } = this;
    return new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = ({ message }) => reject(new Error(message));
      worker.postMessage(inputs);
    });
  }
}
