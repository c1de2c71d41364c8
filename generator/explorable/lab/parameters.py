"""What a chart function receives: Altair stand-ins for controls and results."""

import functools
import re
import sys
from typing import Any

import altair as alt
import numpy as np
from altair.expr.core import OperatorMixin

from explorable.errors import AuthorError, suggest
from explorable.lab.blame import is_authors
from explorable.lab.results import Leaves, table_in

# Without prefixes, a control called `width`, `E` or `datum` would collide with Vega's own names.
CONTROL_PREFIX, ENTRY_PREFIX = "control_", "entry_"

_NOT_A_VALUE = "In a chart, a control or entry is an Altair parameter, not a value, so {}."
_MISUSES = {
    "__bool__": (
        "`if`, `and`, `or` and `not` cannot test it",
        "Use alt.when(…), transform_filter, `&`, `|` and `~`, or decide in an experiment.",
    ),
    "__format__": (
        "it cannot be written into text",
        "Pass it as it is, build the text with alt.expr, or put the value in the caption.",
    ),
    "__float__": ("it is not a number", "Use alt.expr functions, or compute in an experiment."),
}
_MISUSES |= {"__str__": _MISUSES["__format__"], "__index__": _MISUSES["__float__"]}


def identifier(text: str) -> str:
    """A name that Vega's expressions can spell; different texts give different names."""
    escaped = re.sub(r"[^A-Za-z0-9_/]|_(?=_|/)|(?<=/)_", lambda m: f"_{ord(m[0]):x}u", text)
    return escaped.replace("/", "__")


class ResultParameters:
    """An experiment, as a chart sees it: tables as named data, other entries as parameters."""

    def __init__(self, name: str, leaves: Leaves, tables: dict[str, str], signals: dict[str, str]):
        self._name, self._leaves, self._tables, self._signals = name, leaves, tables, signals

    def __getitem__(self, entry: str) -> Any:
        key = f"{self._name}/{entry}"
        if table_in(self._leaves, entry):
            self._tables[identifier(key)] = key
            return alt.NamedData(identifier(key))
        if entry not in self._leaves:
            known = {key.split("/")[0] for key in self._leaves}
            raise AuthorError(f"`{self._name}` has no entry `{entry}`.", suggest(entry, known))
        if np.ndim(self._leaves[entry]):
            raise AuthorError(
                f"`{self._name}.{entry}` is an array, and a chart draws tables.",
                f'Return it as a column: "table": {{"{entry}": …}}.',
            )
        self._signals[ENTRY_PREFIX + identifier(key)] = key
        return alt.param(name=ENTRY_PREFIX + identifier(key))

    def __getattr__(self, entry: str) -> Any:
        if entry.startswith("_"):
            raise AttributeError(entry)
        return self[entry]


@functools.cache
def forbid_use_as_values() -> None:
    """Altair's expressions are always true and print as objects; in an author's code, refuse."""

    def guard(method: str, cause: str, remedy: str) -> Any:
        def guarded(self: Any, *arguments: Any) -> Any:
            ours = (
                method == "__bool__" or CONTROL_PREFIX in repr(self) or ENTRY_PREFIX in repr(self)
            )
            if ours and is_authors(sys._getframe(1).f_code.co_filename):
                raise AuthorError(_NOT_A_VALUE.format(cause), remedy)
            if method in ("__float__", "__index__"):
                raise TypeError(f"{type(self).__name__} is not a number")
            return method == "__bool__" or repr(self)

        return guarded

    for method, (cause, remedy) in _MISUSES.items():
        setattr(OperatorMixin, method, guard(method, cause, remedy))
