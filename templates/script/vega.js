// @ts-nocheck: Vega's parts have no types of their own; chart.js uses them through Vega's.
// The parts of Vega that a compiled Vega-Lite spec can use.
import { transforms } from "vega-dataflow";
import * as encode from "vega-encode";
import * as geo from "vega-geo";
import * as regression from "vega-regression";
import * as general from "vega-transforms";
import * as layout from "vega-view-transforms";
import * as voronoi from "vega-voronoi";

Object.assign(transforms, general, layout, encode, geo, regression, voronoi);

export { parse } from "vega-parser";
export { View } from "vega-view";
