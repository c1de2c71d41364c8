"""Every setting of some controls, in a fixed order that the page shares."""

import functools
import itertools
import math
import random
from collections.abc import Iterator, Mapping

import numpy as np

from explorable.errors import AuthorError
from explorable.lab.controls import Choice, Control, Point, Setting

CORNERS, RANDOM_SAMPLES = 16, 8


def describe(setting: Setting) -> str:
    return ", ".join(f"{name}={value}" for name, value in setting.items())


class Grid:
    """Choices vary slowest, so that a run of settings shares one recording."""

    def __init__(self, controls: Mapping[str, Control], pinned: Setting | None = None) -> None:
        self.pinned = {name: value for name, value in (pinned or {}).items() if name in controls}
        self.controls = controls
        free = sorted(set(controls) - set(self.pinned))
        free.sort(key=lambda name: not isinstance(controls[name], Choice))
        self.free = {name: controls[name] for name in free}
        self.axes = [axis for control in self.free.values() for axis in control.axes]
        self.size = math.prod(axis.size for axis in self.axes)

    def setting(self, position: int) -> Setting:
        values = []
        for axis in reversed(self.axes):
            position, index = divmod(position, axis.size)
            values.append(axis.value(index))
        setting = {
            name: (values.pop(), values.pop()) if isinstance(control, Point) else values.pop()
            for name, control in self.free.items()
        }
        return setting | self.pinned

    def position(self, setting: Setting) -> int | None:
        """Where a setting lies in the order, or None if it is off the grid."""
        position = 0
        for name, control in self.free.items():
            values = setting[name] if isinstance(control, Point) else [setting[name]]
            for axis, value in zip(control.axes, values, strict=True):
                index = axis.index(value)
                if index is None or axis.value(index) != value:
                    return None
                position = position * axis.size + index
        return position

    def place(self, setting: Setting) -> int:
        """The position of a setting that is known to be on the grid."""
        position = self.position(setting)
        assert position is not None, setting
        return position

    @property
    def default(self) -> Setting:
        return {name: control.default for name, control in self.free.items()} | self.pinned

    def columns(self, span: range) -> dict[str, np.ndarray]:
        """Each control's values over a run of settings, on a leading axis."""
        positions, values = np.arange(span.start, span.stop), []
        for axis_values in reversed(self._axis_values):
            positions, indices = np.divmod(positions, len(axis_values))
            values.append(axis_values[indices])
        columns = {
            name: np.column_stack([values.pop(), values.pop()])
            if isinstance(control, Point)
            else values.pop()
            for name, control in self.free.items()
        }
        for name, value in self.pinned.items():
            columns[name] = np.broadcast_to(value, (len(span), *np.shape(value)))
        return columns

    def spans(self, longest: int) -> Iterator[range]:
        """Runs of settings that cover the grid; no choice changes within one."""
        block = math.prod(axis.size for axis in self.axes if not isinstance(axis, Choice))
        for first in range(0, self.size, block):
            for start in range(first, first + block, longest):
                yield range(start, min(start + longest, first + block))

    def samples(self) -> list[Setting]:
        """The default, the corners and a seeded sample."""
        chance = random.Random(0)
        strides = [math.prod(a.size for a in self.axes[i + 1 :]) for i in range(len(self.axes))]
        ends = [(0, (a.size - 1) * stride) for a, stride in zip(self.axes, strides, strict=True)]
        if 2 ** len(ends) <= CORNERS:
            positions = [sum(corner) for corner in itertools.product(*ends)]
        else:
            positions = [0, self.size - 1]
            positions += [sum(map(chance.choice, ends)) for _ in range(CORNERS - 2)]
        positions += [chance.randrange(self.size) for _ in range(RANDOM_SAMPLES)]
        others = map(self.setting, dict.fromkeys(positions))
        return [self.default, *(setting for setting in others if setting != self.default)]

    def refuse_over(self, limit: int, subject: str, alternative: str) -> None:
        if self.size > limit:
            raise AuthorError(
                f"{subject} has {self.size:,} settings; the limit is {limit:,}.",
                f"Coarsen {self.largest()}, or {alternative}.",
            )

    def largest(self) -> str:
        name = max(self.free, key=lambda name: self.free[name].size)
        return f"`{name}` ({self.free[name].size:,} values)"

    @functools.cached_property
    def _axis_values(self) -> list[np.ndarray]:
        return [np.array([axis.value(i) for i in range(axis.size)]) for axis in self.axes]
