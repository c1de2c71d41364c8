"""Explorable essays from Markdown and NumPy. These are the names a lab imports."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from explorable.lab.controls import Choice, Point, Slider
    from explorable.lab.definitions import audit, chart, experiment
    from explorable.lab.sweeping import sweep
    from explorable.live import iterate

__all__ = ["Choice", "Point", "Slider", "audit", "chart", "experiment", "iterate", "sweep"]

_MODULES = ("lab.controls", "lab.definitions", "lab.sweeping", "live")


def __getattr__(name: str) -> object:
    # On demand, because a cached build is over sooner than NumPy can be imported.
    if name in __all__:
        for module in _MODULES:
            if found := getattr(importlib.import_module(f"explorable.{module}"), name, None):
                return found
    raise AttributeError(f"module 'explorable' has no attribute {name!r}")
