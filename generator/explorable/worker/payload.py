"""The results that a page carries: of each experiment, just what its charts and sentences read."""

from explorable.lab.definitions import with_sources
from explorable.lab.evaluator import Need
from explorable.lab.runner import Runner
from explorable.protocol import ChartReport, Key, Payload, Quote, keys_among


def page_payload(lab: Runner, charts: list[ChartReport], quotes: list[Quote]) -> Payload:
    payload = Payload()
    signals = sorted({key for chart in charts for key in keys_among(chart.signals.values())})
    wanted: set[Key] = set()
    uses = [pair for chart in charts for pair in chart.uses.items()]
    keys = [*signals, *(key for key, _ in uses), *(quote.key for quote in quotes)]
    tried: set[str] = set()
    named = map(lab.experiment, sorted({key.experiment for key in keys}))
    # Last first, since what a recording reads is wanted of the experiments before it.
    for experiment in reversed(with_sources(named)):
        name = experiment.name
        need = Need(
            {key.leaf for key in wanted if key.experiment == name},
            {key.leaf: [] for key in signals if key.experiment == name},
            [quote for quote in quotes if quote.key.experiment == name],
            trials=name in tried,
        )
        for key, use in (pair for pair in uses if pair[0].experiment == name):
            need.tables.setdefault(key.leaf, []).append(use)
        if need.whole or need.tables or need.quotes:
            packed = lab.evaluator(experiment).payload(need, payload)
            wanted.update(k for v in packed.get("variants", []) for k in keys_among(v["inputs"]))
            if any("trial" in variant for variant in packed.get("variants", [])):
                tried.update(source.name for source in experiment.upstream)
            payload.experiments[name] = packed | {"controls": list(experiment.grid.free)}
    return payload
