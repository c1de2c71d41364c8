// The parts of Vega that most charts use. It runs dataflows; parser.js makes them at build time.
import { transforms } from "vega-dataflow";
import * as encode from "vega-encode";
import * as general from "vega-transforms";
import * as layout from "vega-view-transforms";
import { SteadyScale } from "./steady_scale.js";

Object.assign(transforms, general, layout, encode, { scale: SteadyScale });

export { View } from "vega-view";
