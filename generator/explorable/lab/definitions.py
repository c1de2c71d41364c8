"""Experiments, audits and charts: functions whose parameters name controls and experiments."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, ClassVar

from explorable.errors import AuthorError, suggest
from explorable.lab.blame import blame
from explorable.lab.controls import Control, Point, Setting
from explorable.lab.grid import Grid, describe
from explorable.lab.results import Result, to_result

Function = Callable[..., Any]


class Definition:
    def __init__(self, function: Function) -> None:
        if not inspect.isfunction(inspect.unwrap(function)):
            raise AuthorError("This decorator goes on a function.", "Give options by keyword.")
        self.function, self.source = function, inspect.unwrap(function)
        self.name: str = self.source.__name__
        self.summary = " ".join((inspect.getdoc(function) or self.name.replace("_", " ")).split())
        self.path, self.line = (
            Path(self.source.__code__.co_filename),
            self.source.__code__.co_firstlineno,
        )

    @functools.cached_property
    def inputs(self) -> dict[str, "Control | Experiment"]:
        scope = self.source.__globals__
        known = {name: v for name, v in scope.items() if isinstance(v, Control | Experiment)}
        parameters = inspect.signature(self.function).parameters
        for name, parameter in parameters.items():
            if name not in known and parameter.default is parameter.empty:
                raise self.error(
                    f"`{self.name}` has a parameter `{name}` that names no control or experiment.",
                    suggest(name, known, f"Define `{name} = Slider(…)` in this file."),
                )
        return {name: known[name] for name in parameters if name in known}

    @functools.cached_property
    def upstream(self) -> list["Experiment"]:
        """Every experiment this one depends on, each after those it depends on."""
        order: list[Experiment] = []

        def visit(definition: Definition, trail: list[Definition]) -> None:
            for source in definition.inputs.values():
                if isinstance(source, Experiment) and source not in order:
                    if source in trail:
                        circle = " → ".join(step.name for step in [*trail, source])
                        raise self.error(f"Experiments go in a circle: {circle}.", "Break it.")
                    visit(source, [*trail, source])
                    order.append(source)

        visit(self, [self])
        return order

    @functools.cached_property
    def controls(self) -> dict[str, Control]:
        """The controls it reaches, directly or through experiments."""
        return {
            name: source
            for definition in [*self.upstream, self]
            for name, source in definition.inputs.items()
            if not isinstance(source, Experiment)
        }

    def accept(self, given: dict[str, Any]) -> Setting:
        for name in given.keys() - self.controls.keys():
            raise AuthorError(
                f"`{self.name}` does not depend on a control `{name}`.",
                suggest(name, self.controls, "Remove it."),
            )
        return {name: self.controls[name].accept(value) for name, value in given.items()}

    def call(self, setting: Setting, result_of: Callable[["Experiment", Setting], Result]) -> Any:
        arguments = {
            name: result_of(source, setting)
            if isinstance(source, Experiment)
            else source.argument(setting[name])
            for name, source in self.inputs.items()
        }
        return self.function(**arguments)

    def error(self, cause: str, remedy: str = "") -> AuthorError:
        return AuthorError(cause, remedy, self.path, self.line)

    @contextlib.contextmanager
    def blamed(self, setting: Setting | None = None) -> Iterator[None]:
        """Whatever goes wrong inside becomes an error at the author's line."""
        try:
            yield
        except Exception as failure:
            error = blame(failure).at(self.path, self.line)
            if setting and not isinstance(failure, AuthorError):
                error.cause += f" (in `{self.name}` at {describe(setting)})"
            raise error from None

    def __reduce__(self) -> tuple[Any, ...]:
        from explorable.lab.runner import find_definition

        return find_definition, (self.name,)


class Experiment(Definition):
    def __init__(self, function: Function, live: bool) -> None:
        super().__init__(function)
        self._wants_live = live

    @property
    def live(self) -> bool:
        return self._wants_live and bool(self.controls)

    @functools.cached_property
    def grid(self) -> Grid:
        return Grid(self.controls)

    def compute(
        self, setting: Setting, result_of: Callable[["Experiment", Setting], Result]
    ) -> Result:
        return to_result(self.name, self.call(setting, result_of))

    def __call__(self, *positional: Any, **given: Any) -> Result:
        """The result at one setting, on or off the grid. Other controls take their defaults."""
        from explorable.lab import runner

        if positional:
            raise AuthorError(
                f"`{self.name}` takes its controls by name.", f"Write {self.name}(control=value)."
            )
        return runner.current.result(self, self.grid.default | self.accept(given))


class Audit(Definition):
    # Every one made in this process. One that no name in lab.py leads to must still be run.
    made: ClassVar[list["Audit"]] = []

    def __init__(self, function: Function, pins: dict[str, Any]) -> None:
        super().__init__(function)
        self._pins = pins
        self.made.append(self)

    @functools.cached_property
    def grid(self) -> Grid:
        with self.blamed():
            return Grid(self.controls, self.accept(self._pins))


class Chart(Definition):
    def __init__(self, function: Function, drag: Point | None, aspect: str | None) -> None:
        super().__init__(function)
        if drag is not None and not isinstance(drag, Point):
            raise self.error("`drag` takes a Point.", "Write drag=start, with start = Point(…).")
        if aspect not in (None, "equal"):
            raise self.error(f"{aspect!r} is not an aspect.", 'Write aspect="equal", or omit it.')
        self.drag, self.aspect = drag, aspect


def experiment(function: Function | None = None, /, *, live: bool = False) -> Any:
    """Mark a function that returns a dict of results. `live=True` lets the page recompute it."""
    return Experiment(function, live) if function else lambda f: Experiment(f, live)


def audit(function: Function | None = None, /, **pinned: Any) -> Any:
    """Mark a claim, checked at every setting of the controls that are not pinned."""
    return Audit(function, pinned) if function else lambda f: Audit(f, pinned)


def chart(
    function: Function | None = None, /, *, drag: Point | None = None, aspect: str | None = None
) -> Any:
    """Mark a function that returns an Altair chart."""
    return Chart(function, drag, aspect) if function else lambda f: Chart(f, drag, aspect)
