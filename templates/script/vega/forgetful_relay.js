// Vega keeps an empty entry for every row that a chart has ever had, which playback piles up.
import { tupleid } from "vega-dataflow";
import { relay as Relay } from "vega-transforms";

export class ForgetfulRelay extends Relay {
  transform(parameters, pulse) {
    const relayed = super.transform(parameters, pulse);
    pulse.visit(pulse.REM, (row) => {
      if (this.value[tupleid(row)] === null) delete this.value[tupleid(row)];
    });
    return relayed;
  }
}
