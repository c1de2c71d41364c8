"""What the reader can move. A setting holds plain values: a number, an option's label, a pair."""

import copy
import math
import numbers
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, NoReturn, Self

from explorable import limits
from explorable.errors import AuthorError, suggest
from explorable.formats import format_value
from explorable.lab.blame import insist


class NotAValue:
    """Refuses what only a control's value can do, which would otherwise pass in silence."""

    # These make NumPy and pandas leave `column == control` to the control.
    __array_ufunc__, __pandas_priority__ = None, 10_000

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, NotAValue):
            raise insist(used_as_value())
        return self is other


def _refuse(*_: object, **__: object) -> NoReturn:
    raise insist(used_as_value())


_USES = "bool str format hash array iter len contains index float round abs neg invert"
_COMPARISONS, _OPERATORS = "lt le gt ge", "add sub mul truediv floordiv mod pow matmul and or"
for _name in f"{_USES} {_COMPARISONS} {_OPERATORS} r{_OPERATORS.replace(' ', ' r')}".split():
    setattr(NotAValue, f"__{_name}__", _refuse)


class Axis(NotAValue):
    """One dimension of the grid of settings: a slider or a choice."""

    size: int
    default_index: int
    label: str | None

    def value(self, index: int) -> Any:
        raise NotImplementedError

    def index(self, value: Any) -> int | None:
        raise NotImplementedError

    @property
    def axes(self) -> list["Axis"]:
        return [self]

    @property
    def default(self) -> Any:
        return self.value(self.default_index)


class Slider(Axis):
    """A number on the grid low, low + step, …, up to high."""

    def __init__(
        self,
        low: float,
        high: float,
        step: float = 1,
        default: float | None = None,
        label: str | None = None,
        format: str | None = None,
    ) -> None:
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
        self.label = label and str(label)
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

    def argument(self, value: Any) -> Any:
        return value

    def text(self, value: Any) -> str:
        return format_value(value, self.format)

    def read(self, text: str) -> float:
        try:
            return self.value(self._on_grid(float(text)))
        except ValueError:
            raise AuthorError(f"`{text}` is not a number.", "Write digits and a point.") from None

    def thinned(self, every: int) -> Self:
        """Every n-th position, the default among them."""
        kept, thin = range(self.default_index % every, self.size, every), copy.copy(self)
        thin.first, thin.stride = self.first + kept.start * self.stride, self.stride * every
        thin.size, thin.default_index = len(kept), kept.index(self.default_index)
        return thin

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


class Choice(Axis):
    """One of a few options. A dict maps the labels that readers see to any values."""

    def __init__(
        self,
        options: Iterable[Any] | Mapping[str, Any],
        default: Any = None,
        label: str | None = None,
    ) -> None:
        pairs = list(options.items() if isinstance(options, Mapping) else ((o, o) for o in options))
        self.options = {getattr(name, "__name__", str(name)): value for name, value in pairs}
        if isinstance(options, str) or not pairs or len(self.options) < len(pairs):
            raise AuthorError(
                "A choice needs options that all differ.", 'Write Choice(["first", "second"]).'
            )
        self.labels, self.size, self.label = list(self.options), len(pairs), label
        self.default_index = 0 if default is None else self.labels.index(self.accept(default))

    def value(self, index: int) -> str:
        return self.labels[index]

    def index(self, value: Any) -> int | None:
        return self.labels.index(value) if value in self.options else None

    def accept(self, value: Any) -> str:
        for label, option in self.options.items():
            if option is value or (_is_plain(option) and _is_plain(value) and option == value):
                return label
        return self.read(str(value))

    def argument(self, value: str) -> Any:
        return self.options[value]

    def plain(self, value: str) -> Any:
        """What a chart or a table sees: the option itself if JSON can hold it, else its label."""
        option = self.options[value]
        # Python's own types, because a subclass such as an Enum exists only in the lab's process.
        if isinstance(option, str):
            return str.__str__(option)
        if isinstance(option, bool):
            return option
        if isinstance(option, numbers.Integral):
            return int(option)
        return float(option) if _is_plain(option) and math.isfinite(option) else value

    def text(self, value: str) -> str:
        return value

    def read(self, text: str) -> str:
        if text not in self.options:
            raise AuthorError(f"`{text}` is not one of the options.", suggest(text, self.labels))
        return text

    def __getstate__(self) -> dict[str, Any]:
        # Options may be functions or models, which stay in the lab's own process.
        return {**vars(self), "options": {label: self.plain(label) for label in self.labels}}


class Point(NotAValue):
    """A position the reader drags. It reaches a function as an array of length 2."""

    def __init__(self, x: Slider, y: Slider, label: str | None = None) -> None:
        if not (isinstance(x, Slider) and isinstance(y, Slider)):
            raise AuthorError(
                "A point needs two sliders.", "Write Point(x=Slider(…), y=Slider(…))."
            )
        self.x, self.y, self.label = x, y, label
        self.axes: list[Axis] = [x, y]
        self.size = x.size * y.size
        self.default = (x.default, y.default)

    def accept(self, value: Any) -> tuple[Any, Any]:
        if not hasattr(value, "__len__") or len(value) != 2:
            raise AuthorError(f"{value!r} is not a point.", "Give two numbers, such as (2, 1).")
        return self.x.accept(value[0]), self.y.accept(value[1])

    def argument(self, value: tuple[Any, Any]) -> Any:
        from explorable.live import as_array  # The main process reads controls without NumPy.

        return as_array(value) * 1

    def text(self, value: tuple[Any, Any]) -> str:
        return f"({self.x.text(value[0])}, {self.y.text(value[1])})"

    def read(self, text: str) -> tuple[float, float]:
        if text.count(",") != 1:
            raise AuthorError(f"`{text}` is not a point.", "Write two numbers, as in start=2,1.")
        x, y = text.split(",")
        return self.x.read(x), self.y.read(y)


Control = Slider | Choice | Point
Setting = dict[str, Any]


def plain_value(control: Control, value: Any) -> Any:
    """A control's value as a chart or a sentence sees it."""
    return control.plain(value) if isinstance(control, Choice) else value


def used_as_value() -> AuthorError:
    return AuthorError(
        "A control is used here as if it were its value.",
        "To get its value, name it as a parameter of this function.",
    )


def _is_plain(value: object) -> bool:
    return isinstance(value, str | numbers.Real)
