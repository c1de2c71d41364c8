// Vega throws away a mark's items, and their SVG elements, when its rows are replaced. For marks
// that charts/dataflow.py gives this key, the old items take the new rows instead, in order.
import { datajoin as DataJoin } from "vega-encode";
import { accessor } from "vega-util";

const KEY = "_recycled";

export class RecyclingJoin extends DataJoin {
  /** Each row that has an item, oldest item first, with that item's key. */
  keys = new Map();
  made = 0;

  transform(parameters, pulse) {
    if (parameters.key?.fields[0] !== KEY) return super.transform(parameters, pulse);
    const before = this.keys;
    const [added, removed] = [[], []];
    (this.value ? pulse : pulse.addAll()).visit(pulse.ADD, (row) => added.push(row));
    pulse.visit(pulse.REM, (row) => removed.push(row));
    const replaced = removed.length === before.size;
    const spare = replaced ? [...before.values()] : [];
    if (replaced) this.keys = new Map();
    for (const [n, row] of added.entries()) this.keys.set(row, spare[n] ?? this.made++);

    const key = accessor((row) => this.keys.get(row) ?? before.get(row), [KEY]);
    const modified = () => false;
    const joined = super.transform({ ...parameters, key, modified }, pulse);
    if (joined.rem.length) pulse.dataflow.runAfter(this.value.clean);
    if (!replaced) for (const row of removed) before.delete(row);
    // So that a line is sorted again even if only the order of its points has changed.
    if (replaced) for (const item of joined.mod) item.x = undefined;
    return joined;
  }
}
