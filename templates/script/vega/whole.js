// Every part of Vega that a Vega-Lite chart can use: also maps, fitted curves and nearest points.
import { transforms } from "vega-dataflow";
import * as geo from "vega-geo";
import * as regression from "vega-regression";
import * as voronoi from "vega-voronoi";

export { View } from "./common.js";

export const rareParts = { ...geo, ...regression, ...voronoi };
Object.assign(transforms, rareParts);
