"""What a page tells its script. templates/script/data.js declares the same shapes."""

from typing import Any

from explorable.lab.controls import Control, Point, Slider
from explorable.lab.reports import ChartReport, Needs, Shipment
from explorable.page.drawing import Drawing
from explorable.page.figures import Figures
from explorable.page.values import ShownValues

_KINDS = {bool: "bool", int: "int", float: "float", str: "text"}


def needs_of(values: ShownValues, figures: Figures) -> Needs:
    # In a fixed order, so that moving a sentence does not change what the lab is asked.
    quotes = {repr(quote): quote for quote in values.quotes}
    charts = {chart.name for chart, _ in figures.charts}
    return Needs(sorted(charts), [quotes[text] for text in sorted(quotes)])


def own_columns(figures: Figures) -> list[str]:
    """The data that charts brought along themselves, named for the author."""
    found = {}
    for chart, _ in figures.charts:
        tables = (
            rows for rows in chart.spec.get("datasets", {}).values() if isinstance(rows, list)
        )
        # A single row is a label or a guide.
        rows = (row for rows in tables if len(rows) > 1 for row in rows if isinstance(row, dict))
        if columns := dict.fromkeys(column for row in rows for column in row):
            found[chart.name] = f"the chart {chart.name} ({', '.join(columns)})"
    return list(found.values())


def page_data(
    controls: dict[str, Control], shipment: Shipment, values: ShownValues, figures: Figures
) -> dict[str, Any]:
    if not (values.recipes or figures.charts):
        return {}
    return {
        "controls": {name: _control_data(control) for name, control in controls.items()},
        "experiments": shipment.experiments,
        "values": values.recipes,
        "charts": [_chart_data(*pair) for pair in figures.charts],
    }


def _control_data(control: Control) -> dict[str, Any]:
    axes = []
    for axis in control.axes:
        data: dict[str, Any] = {"size": axis.size, "start": axis.default_index}
        if isinstance(axis, Slider):
            # As text, because they may pass 2**53.
            data |= {"first": str(axis.first), "stride": str(axis.stride)}
            data |= {"decimals": axis.decimals, "format": axis.format}
            data["kinds"] = ["int" if axis.whole else "float"]
        else:
            assert not isinstance(control, Slider | Point)
            data |= {"labels": control.labels, "options": list(map(control.plain, control.labels))}
            data["kinds"] = [_KINDS[type(option)] for option in data["options"]]
        axes.append(data)
    return {"axes": axes}


def _chart_data(chart: ChartReport, drawing: Drawing) -> dict[str, Any]:
    return {
        "ownTables": drawing.own_tables,
        "tables": chart.tables,
        "signals": chart.signals,
        "controls": chart.controls,
        "drag": chart.drag,
        "ratio": chart.equal_aspect,
        "fluid": drawing.fluid,
        "paddings": [still.padding for still in drawing.stills],
    }
