// Results and programs arrive as scripts, because a page on disk may not fetch.
import { page, sizeOf } from "./data.js";

/** What has arrived, or a promise while it is on its way. @type {Map<string, any>} */
const arrivals = new Map();

/** @param {string} name @param {(name: string) => Promise<unknown>} load */
function once(name, load) {
  if (!arrivals.has(name)) {
    const keep = (/** @type {unknown} */ found) => arrivals.set(name, found);
    const forget = (/** @type {unknown} */ error) => {
      arrivals.delete(name); // So that the next move tries again.
      throw error;
    };
    keep(load(name).then(keep, forget));
  }
  return arrivals.get(name);
}

/** @param {string} name */
export const piece = (name) => once(name, () => loadPiece(name).then(unpack));

/** A short table comes as digits, and a long one as a piece. @param {string} name */
export const table = (name) =>
  once(name, async () => {
    const found = await loadScript(name);
    if (Array.isArray(found)) return Float64Array.from(found);
    return unpack(await loadPiece(name)).numbers[0].data;
  });

/** @param {string} name */
export const program = (name) => once(name, loadScript);

/** These pieces and programs. If any is still on its way, it throws a promise. @param {any[]} wanted */
export function loaded(wanted) {
  if (wanted.some((each) => each instanceof Promise)) throw Promise.all(wanted);
  return wanted;
}

/** @param {string} name */
async function loadScript(name) {
  const arrived = () => /** @type {any} */ (self).explorablePieces?.[name];
  if (!arrived()) {
    await new Promise((resolve, reject) => {
      const onerror = () => reject(new Error(`The results in ${name}.js did not load.`));
      const properties = { src: `${page.piecesUrl}${name}.js`, onload: resolve, onerror };
      document.head.append(Object.assign(document.createElement("script"), properties));
    });
  }
  return arrived();
}

/** @param {string} name @returns {Promise<ArrayBuffer>} */
export async function loadPiece(name) {
  const text = atob(await loadScript(name));
  const bytes = new Uint8Array(text.length).map((_, n) => text.charCodeAt(n));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

/** Undoes results/transfer.py's packing: for each key, its array at each setting of the piece.
 * @param {ArrayBuffer} buffer @returns {Record<string, import("./data.js").Values[]>} */
function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  const planes = new Uint8Array(buffer, 4 + length);
  const count = planes.length / 8;
  const numbers = new Float64Array(planes.map((_, n) => planes[(n & 7) * count + (n >> 3)]).buffer);
  let offset = 0;
  for (const values of Object.values(header).flat()) {
    if (values.data) continue;
    const start = offset;
    offset += sizeOf(values.shape);
    values.data = numbers.subarray(start, offset);
  }
  return header;
}
