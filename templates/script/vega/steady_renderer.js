// Vega rewrites its clip paths on every frame, and the browser then lays out all that they clip.
// It also keeps every gradient that a legend has had, so a long playback would fill memory.
import { SVGRenderer } from "vega-scenegraph";

export class SteadyRenderer extends SVGRenderer {
  defs() {
    const { el, gradient, clipping } = this._defs;
    if (JSON.stringify([gradient, clipping]) === this.defined && (!el || el.isConnected)) return;
    for (const definitions of [gradient, clipping]) {
      for (const id in definitions) {
        const users = ["fill", "stroke", "clip-path"].map((name) => `[${name}$="${id})"]`);
        if (!this._root.querySelector(users.join())) delete definitions[id];
      }
    }
    super.defs();
    this.defined = JSON.stringify([gradient, clipping]);
  }
}
