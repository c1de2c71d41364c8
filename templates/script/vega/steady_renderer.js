// Vega rewrites its clip paths on every frame, and the browser then lays out all that they clip.
import { SVGRenderer } from "vega-scenegraph";

export class SteadyRenderer extends SVGRenderer {
  defs() {
    const { el, ...definitions } = this._defs;
    const wanted = JSON.stringify(definitions);
    if (wanted !== this.defined || !el?.isConnected) super.defs();
    this.defined = wanted;
  }
}
