// Vega redraws a scale's axes and marks whenever its data changes, though most moves of a slider
// leave the domain as it was. This scale passes on only real changes.
import { scale as Scale } from "vega-encode";

export class SteadyScale extends Scale {
  transform(parameters, pulse) {
    const [scale, before] = [this.value, this.value?.domain()];
    const changed = super.transform(parameters, pulse);
    const after = this.value.domain();
    const steady =
      scale === this.value &&
      Object.keys(parameters).every((name) => name === "domain" || !parameters.modified(name)) &&
      before.length === after.length &&
      before.every((end, n) => end?.valueOf() === after[n]?.valueOf());
    return steady ? pulse.StopPropagation : changed;
  }
}
