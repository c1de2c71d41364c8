"""A number on a decimal grid."""

import copy
import math
import numbers
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Self

from explorable import limits
from explorable.controls.base import Axis
from explorable.errors import AuthorError
from explorable.formats import format_value


class Slider(Axis):
    """A number on the grid low, low + step, …, up to high."""

    macro = "slider"
    format: str

    def __init__(
        self,
        low: float,
        high: float,
        step: float = 1,
        default: float | None = None,
        label: str | None = None,
        format: str | None = None,
    ) -> None:
        super().__init__(label)
        if not all(isinstance(n, numbers.Real) and math.isfinite(n) for n in (low, high, step)):
            raise AuthorError("A slider's bounds and step must be finite numbers.")
        if not 0 < step <= (high - low) * (1 + 1e-9):
            raise AuthorError(
                f"A slider from {low} to {high} in steps of {step} cannot move.",
                "Give low < high and a positive `step` that fits between them.",
            )
        first, last, stride = (Decimal(repr(float(n))).normalize() for n in (low, high, step))
        self.whole = all(n == int(n) for n in (first, last, stride))
        # Whole multiples of a power of ten keep the grid decimal, here and in the browser.
        self.decimals = max(0, *(-int(n.as_tuple().exponent) for n in (first, stride)))
        self.first, self.stride = (int(n.scaleb(self.decimals)) for n in (first, stride))
        self.size = int((last - first) / stride + Decimal("1e-9")) + 1
        if self.size > limits.SLIDER_POSITIONS:
            raise AuthorError(
                f"This slider has {self.size:,} positions; "
                f"the limit is {limits.SLIDER_POSITIONS:,}.",
                "Use a larger step.",
            )
        self.format = format or (f".{self.decimals}f" if self.decimals <= 6 else ".4g")
        self.default_index = 0 if default is None else self._on_grid(default)
        self.text(self.default)

    @property
    def step(self) -> float:
        return self.stride if self.whole else float(f"{self.stride}e-{self.decimals}")

    def value(self, index: int) -> float:
        units = self.first + index * self.stride
        return units if self.whole else float(f"{units}e-{self.decimals}")

    def index(self, value: Any) -> int | None:
        if not isinstance(value, numbers.Real) or not math.isfinite(value):
            return None
        steps = (float(value) - self.value(0)) / self.step
        nearest = round(steps)
        return nearest if abs(steps - nearest) < 1e-7 and 0 <= nearest < self.size else None

    def accept(self, value: Any) -> Any:
        index = self.index(value)
        return self.value(index) if index is not None and self.value(index) == value else value

    def text(self, value: Any) -> str:
        return format_value(value, self.format)

    def read(self, text: str) -> float:
        try:
            return self.value(self._on_grid(float(text)))
        except ValueError:
            raise AuthorError(f"`{text}` is not a number.", "Write digits and a point.") from None

    def thinned(self, every: Sequence[int]) -> Self:
        """The default is among the positions that stay."""
        [nth] = every
        kept, thin = range(self.default_index % nth, self.size, nth), copy.copy(self)
        thin.first, thin.stride = self.first + kept.start * self.stride, self.stride * nth
        thin.size, thin.default_index = len(kept), kept.index(self.default_index)
        return thin

    def page_data(self) -> dict[str, Any]:
        return {
            # As text, because they may pass 2**53.
            "first": str(self.first),
            "stride": str(self.stride),
            "decimals": self.decimals,
            "format": self.format,
            "kinds": ["int" if self.whole else "float"],
        }

    def binding(self, label: str) -> dict[str, Any]:
        ends = {"min": self.value(0), "max": self.value(self.size - 1)}
        return {"input": "range", **ends, "step": self.step, "name": label}

    def index_expression(self, signal: str) -> str:
        return f"round(({signal} - ({self.value(0)})) / {self.step})"

    def _on_grid(self, value: Any) -> int:
        index = self.index(value)
        if index is None:
            low, high = self.value(0), self.value(self.size - 1)
            remedy = "Use one of its values."
            if isinstance(value, numbers.Real) and math.isfinite(value):
                steps = round((min(max(float(value), low), high) - low) / self.step)
                remedy = f"The nearest value on it is {self.value(steps)}; or change its `step`."
            raise AuthorError(
                f"{value!r} is off the slider's grid, {low} to {high} by {self.step}.", remedy
            )
        return index
