// Runs in the build, to find the rows that a chart filters out whatever the reader does.
// lab/filters.py says what a route is. When in doubt, a row stays.
import { parseExpression } from "vega-expression";
import { defaultLocale } from "vega-format";
import { codeGenerator, functionContext } from "vega-functions";
import { field, splitAccessPath } from "vega-util";

// Functions whose result depends on more than their arguments.
const CHANGING =
  /^(random|now|sample|vlSelection|geo|tree|screen|(window|container)Size|(in|set)?data$)|^(scale|invert|domain|range|copy|bandwidth|gradient|inScope|intersect)$/;
// Transforms that work on each row alone, and those that work on each group alone.
const BY_ROW = ["identifier", "timeunit", "lookup", "fold", "flatten", "geopoint"];
const BY_GROUP = ["aggregate", "joinaggregate", "window", "stack"];
const functions = { ...functionContext, context: { dataflow: { locale: defaultLocale } } };

/** A route as functions of a row, each false if the row ends there, and the fields they read. */
function plan(route, constants) {
  const signals = Object.fromEntries(Object.entries(constants).map(([k, v]) => [`$${k}`, v]));
  const [steps, reads, unknown] = [[], new Set(), new Set()];
  let [groups, filters] = [null, false];
  const isKnown = (name) => !unknown.has(name) && (!groups || groups.includes(name));
  const column = (name) => splitAccessPath(name)[0];

  /** An expression as a function, unless it can change. */
  function compiled(tree) {
    const names = [];
    const isFixed = (node) => {
      if (node.type === "Identifier") {
        return node.name !== "datum" && codeGenerator(node).globals.every((g) => g in constants);
      }
      if (node.type === "MemberExpression") {
        const { object, property, computed } = node;
        if (object.name !== "datum") return isFixed(object) && (!computed || isFixed(property));
        const name = computed ? property.value : property.name;
        names.push(String(name));
        return name !== undefined && isKnown(String(name));
      }
      if (node.callee && CHANGING.test(node.callee.name)) return false;
      const { left, right, test, consequent, alternate, argument } = node;
      const lists = [node.arguments, node.elements, node.properties?.map(({ value }) => value)];
      return [left, right, test, consequent, alternate, argument, ...lists.flat()]
        .filter(Boolean)
        .every(isFixed);
    };
    if (!isFixed(tree)) return null;
    for (const name of names) reads.add(name);
    const run = Function("datum", "_", `return (${codeGenerator(tree).code})`).bind(functions);
    return (row) => run(row, signals);
  }

  /** Whether a row could make a test come out as `wanted`. Null if any row could. */
  function possible(tree, wanted) {
    const whole = compiled(tree);
    if (whole) return (row) => Boolean(whole(row)) === wanted;
    if (tree.operator === "!") return possible(tree.argument, !wanted);
    if (tree.type !== "LogicalExpression") return null;
    const [left, right] = [possible(tree.left, wanted), possible(tree.right, wanted)];
    if ((tree.operator === "&&") !== wanted) return left && right && ((r) => left(r) || right(r));
    return left && right ? (row) => left(row) && right(row) : (left ?? right);
  }

  function write(name, value) {
    if (!value) return unknown.add(name);
    unknown.delete(name);
    groups?.push(name);
    steps.push((row) => {
      row[name] = value(row);
      return true;
    });
  }

  for (const step of route) {
    const written = [step.as ?? step.values ?? step.fields ?? []].flat();
    if (step.type === "filter") {
      const test = possible(parseExpression(step.expr), true);
      if (test) steps.push(test);
      filters ||= Boolean(test);
    } else if (step.type === "keys") {
      const [key, keys] = [field(step.key), new Set(step.keys)];
      steps.push((row) => keys.has(String(key(row))));
      reads.add(column(step.key));
      filters = true;
    } else if (step.type === "formula") {
      write(step.as, compiled(parseExpression(step.expr)));
    } else if (step.rows && step.values && isKnown(column(step.fields[0]))) {
      const [key, own] = [field(step.key), field(step.fields[0])];
      const index = new Map(step.rows.map((row) => [String(key(row)), row]));
      reads.add(column(step.fields[0]));
      write("\0match", (row) => index.get(String(own(row))));
      step.values
        .map((name) => field(name))
        .forEach((value, n) => {
          const name = step.as?.[n] ?? value.fname;
          write(name, (row) => (row["\0match"] ? value(row["\0match"]) : (step.default ?? null)));
        });
    } else if (BY_ROW.includes(step.type) || (BY_GROUP.includes(step.type) && !step.cross)) {
      // A later test of the grouping fields alone removes whole groups, and changes no other.
      if (BY_GROUP.includes(step.type)) groups = (step.groupby ?? []).map(column).filter(isKnown);
      if (step.type === "timeunit" && !step.units) break; // It picks its units from all the rows.
      for (const name of step.type === "fold" ? (step.as ?? ["key", "value"]) : written) {
        if (name) unknown.add(name).add(name.replace(/\\(.)/g, "$1"));
      }
    } else break;
  }
  return { steps, reads, filters };
}

/** The fields that decide which rows stay, or false if some route keeps every row. */
export function fieldsFiltered(routes, constants) {
  try {
    const plans = JSON.parse(routes).map((route) => plan(route, constants));
    return plans.every((p) => p.filters) && [...new Set(plans.flatMap((p) => [...p.reads]))];
  } catch {
    return false; // Drawing the chart will report the faulty expression.
  }
}

/** The keys that the rows which stay were given on their way, or null if any was given none. */
export function keysKept(routes, constants, table) {
  const keys = new Set();
  try {
    for (const { steps } of JSON.parse(routes).map((route) => plan(route, constants))) {
      for (const row of table.map((each) => ({ ...each }))) {
        if (!steps.every((step) => step(row))) continue;
        if (!("\0key" in row)) return null;
        keys.add(String(row["\0key"]));
      }
    }
  } catch {
    return null;
  }
  return [...keys];
}

/** A "1" for each row that stays, and a "0" for each other. `table` is rows or columns. */
export function rowsKept(routes, constants, table, count) {
  const plans = JSON.parse(routes).map((route) => plan(route, constants));
  const columns = Array.isArray(table) ? null : Object.entries(table);
  function stays({ steps }, index) {
    const row = columns ? {} : { ...table[index] };
    for (const [name, values] of columns ?? []) row[name] = values[index];
    try {
      return steps.every((step) => step(row));
    } catch {
      return true;
    }
  }
  return Array.from({ length: count }, (_, n) => +plans.some((p) => stays(p, n))).join("");
}
