"""Every use of a part of Altair that it does not document. test_structure.py notices a move."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import altair as alt
from altair.expr.core import OperatorMixin
from altair.utils import parse_shorthand

__all__ = ["FOLDER", "Expression", "expression_text", "parse_shorthand", "patch", "properties_of"]

FOLDER = str(Path(alt.__file__).parent)
# What parameters, `alt.datum.x` and all expressions made from them have in common.
Expression = OperatorMixin


def expression_text(expression: Any) -> str:
    return str(expression._to_expr())


def properties_of(part: Any) -> dict[str, Any]:
    """What was given to a chart, an encoding or a channel. A change to it changes the object."""
    properties: dict[str, Any] = getattr(part, "_kwds", {})
    return properties


def patch(owner: type, name: str, replacement: Callable[..., Any] | property) -> None:
    """Change one of Altair's classes for the rest of this process, which runs only one lab."""
    setattr(owner, name, replacement)
