"""What a page tells its script. templates/script/data.js declares the same shapes."""

from typing import Any

from explorable.lab.controls import Control, Point, Slider
from explorable.lab.reports import ChartReport, Shipment
from explorable.page.drawing import Drawing
from explorable.page.figures import Figures
from explorable.page.values import ShownValues


def keys_in_use(values: ShownValues) -> list[str]:
    """The experiments' entries that the prose reads, as "experiment/entry"."""
    return sorted({key for resolved in values.resolved for key in resolved.keys})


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
        else:
            assert not isinstance(control, Slider | Point)
            data |= {"labels": control.labels, "options": list(map(control.plain, control.labels))}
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
