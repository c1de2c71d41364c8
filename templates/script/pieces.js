// Baked results arrive in deflated pieces, as scripts, because a page on disk may not fetch.
import { page } from "./data.js";
import { sizeOf } from "./evaluator.js";

/** @param {string} name @returns {Promise<ArrayBuffer>} */
export async function loadPiece(name) {
  const arrived = () => /** @type {any} */ (self).explorablePieces?.[name];
  if (!arrived()) {
    await new Promise((resolve, reject) => {
      const onerror = () => reject(new Error(`The results in ${name}.js did not load.`));
      const properties = { src: `${page.piecesUrl}${name}.js`, onload: resolve, onerror };
      document.head.append(Object.assign(document.createElement("script"), properties));
    });
  }
  const text = atob(arrived());
  const bytes = new Uint8Array(text.length).map((_, n) => text.charCodeAt(n));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

/** Undoes results/transfer.py's packing: for each key, its array at each setting of the piece.
 * @param {ArrayBuffer} buffer @returns {Record<string, import("./data.js").Values[]>} */
export function unpack(buffer) {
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
