"""What a trace leaves behind: a list of nodes, each computed from earlier ones.

    op          args                      detail
    input                                 its name
    constant                              its float64 bytes
    view        source                    (offset, *strides) into the flat source
    gather      source                    int32 bytes: positions in the flat source
    join        sources                   (they are laid end to end)
    pick        source, positions         (a gather whose positions are traced)
    reduce      source                    a ufunc's name; works along the first axis
    sum         source                    1 if NumPy adds these in pairs, 0 if in order
    matmul      left, right               (stacks of matrices, as many on each side)
    accumulate  source                    a ufunc's name; works along the first axis
    sort        source                    (along the first axis)
    argsort     source                    1 if ties must keep their order
    routine     formula, operands         the call that NumPy would make; see routines.py
    nudge       source                    1 to nudge even numbers with few digits
    state                                 (depth of its loop, place in the state)
    loop        starts, states, results   (depth, steps)
    history     loop                      (place in the state, the steps that it holds)

Any other op is elementwise, and broadcasts its args. An op is "rough" if its last digits can differ
between NumPy and a browser. A `nudge` copies its source, and marks it as rough.
"""

import functools
import math
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorable.live.elementwise import ROUGH

Array = NDArray[Any]
Shape = tuple[int, ...]
DTYPES: dict[str, np.dtype[Any]] = {
    "b": np.dtype(np.bool_),
    "i": np.dtype(np.int64),
    "f": np.dtype(np.float64),
}
# Both replays hold integers as float64, because the browser must.
LARGEST_INTEGER = 2**53 - 1
_ROUGH = {"nudge", "sum", "matmul", *ROUGH}


class Node(NamedTuple):
    op: str
    kind: str
    shape: Shape
    args: tuple[int, ...] = ()
    detail: Any = None

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def rough(self) -> bool:
        return (self.op in _ROUGH and self.kind == "f") or (self.op, self.detail) == ("argsort", 0)

    @property
    def can_fail(self) -> bool:
        """Whether Python could raise here, or hold an integer that the page cannot."""
        overflows = self.kind == "i" and self.op in ("multiply", "power", "trunc")
        solves = self.op == "routine" and "linalg" in self.detail.function.__module__
        return overflows or solves or self.op in ("position", "defined")

    def loop_args(self) -> tuple[tuple[int, ...], ...]:
        """A loop's starts, the states its step reads, and the step's results."""
        width = len(self.args) // 3
        return self.args[:width], self.args[width : 2 * width], self.args[2 * width :]


class Task(NamedTuple):
    """A node to compute, the tasks of its step if it is a loop, and the nodes then done with."""

    number: int
    body: list["Task"]
    spent: list[int]


@dataclass(frozen=True)
class Recording:
    nodes: tuple[Node, ...]
    results: dict[str, int]
    constants: dict[str, Any]

    @classmethod
    def pruned(
        cls, nodes: Sequence[Node], results: Mapping[str, int], constants: Mapping[str, Any]
    ) -> "Recording":
        """A recording of only the nodes that `results` need."""
        needed = set(results.values())
        for number in reversed(range(len(nodes))):
            if number in needed:
                needed.update(nodes[number].args)
        new = {old: number for number, old in enumerate(sorted(needed))}
        kept = (nodes[old]._replace(args=tuple(new[arg] for arg in nodes[old].args)) for old in new)
        outputs = {name: new[old] for name, old in results.items()}
        return cls(_without_unread_states(list(kept), outputs.values()), outputs, dict(constants))

    def only(self, names: Iterable[str]) -> "Recording":
        wanted = set(names)
        results = {name: number for name, number in self.results.items() if name in wanted}
        constants = {name: value for name, value in self.constants.items() if name in wanted}
        return Recording.pruned(self.nodes, results, constants)

    @functools.cached_property
    def for_numpy(self) -> "Recording":
        """Without the formulas that stand in for NumPy's routines."""
        nodes = [n._replace(args=n.args[1:]) if n.op == "routine" else n for n in self.nodes]
        return Recording.pruned(nodes, self.results, self.constants)

    @functools.cached_property
    def for_page(self) -> "Recording":
        """With only the formulas."""
        nodes: list[Node] = []
        for node in self.nodes:
            args = (nodes[a].args[0] if nodes[a].op == "routine" else a for a in node.args)
            nodes.append(node._replace(args=tuple(args)))
        return Recording.pruned(nodes, self.results, self.constants)

    @functools.cached_property
    def rough(self) -> bool:
        return any(node.rough for node in self.nodes)

    def only_what_can_fail(self) -> "Recording":
        """Its results are the nodes that can fail, or all of them if a loop holds such a node."""
        risky = {n for n, node in enumerate(self.nodes) if node.can_fail}
        if not risky <= {task.number for task in self.schedule}:
            return self
        return Recording.pruned(self.nodes, {f"#{number}": number for number in sorted(risky)}, {})

    def work(self, tasks: list[Task] | None = None) -> tuple[int, int]:
        """How many operations one replay makes, and how many numbers they give."""
        operations = numbers = 0
        for number, body, _ in self.schedule if tasks is None else tasks:
            node = self.nodes[number]
            turns, inner = (node.detail[1], self.work(body)) if node.op == "loop" else (0, (0, 0))
            operations += 1 + turns * inner[0]
            if node.op == "matmul":
                numbers += node.size * self.nodes[node.args[0]].shape[-1]
            # A history's numbers are counted in the steps that make them.
            numbers += node.size * (node.op != "history") + turns * inner[1]
        return operations, numbers

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(node.detail for node in self.nodes if node.op == "input")

    @functools.cached_property
    def outputs(self) -> dict[str, tuple[Shape, np.dtype[Any]]]:
        nodes = {name: self.nodes[number] for name, number in self.results.items()}
        return {name: (node.shape, DTYPES[node.kind]) for name, node in nodes.items()}

    @functools.cached_property
    def schedule(self) -> list[Task]:
        """The order of work. Whatever does not read a loop's state is done once, before it."""
        depths: list[set[int]] = []
        for node in self.nodes:
            read = {0}.union(*(depths[arg] for arg in node.args))
            if node.op == "state":
                read.add(node.detail[0])
            elif node.op == "loop":
                read.discard(node.detail[0])
            depths.append(read)
        return _schedule(self.nodes, [max(read) for read in depths], self.results.values(), 0)

    @functools.cached_property
    def size(self) -> int:
        """How many numbers a replay of one setting holds at its peak."""
        return max(1, self._peak(self.schedule))

    def _peak(self, tasks: list[Task]) -> int:
        held = peak = 0
        for number, body, spent in tasks:
            held += self._held(number)
            peak = max(peak, held + self._peak(body))
            held -= sum(map(self._held, spent))
        return peak

    def _held(self, number: int) -> int:
        node = self.nodes[number]
        if node.op == "loop":
            return sum(self.nodes[start].size for start in node.loop_args()[0])
        return 0 if node.op == "constant" else node.size


def moving(source: int, positions: Array, kind: str) -> Node:
    """The node that takes these flat positions from a source."""
    shape, offset = positions.shape, int(positions.flat[0])
    strides = [
        int(positions.flat[math.prod(shape[axis + 1 :])]) - offset if length > 1 else 0
        for axis, length in enumerate(shape)
    ]
    view = Node("view", kind, shape, (source,), (offset, *strides))
    if (positions == positions_of(view)).all():
        return view
    return Node("gather", kind, shape, (source,), positions.astype(np.int32).tobytes())


def positions_of(node: Node) -> Array:
    if node.op == "gather":
        return np.frombuffer(node.detail, np.int32).reshape(node.shape)
    offset, *strides = node.detail
    return np.asarray(offset + sum(map(np.multiply, strides, np.indices(node.shape, sparse=True))))


def _without_unread_states(nodes: Sequence[Node], results: Container[int]) -> tuple[Node, ...]:
    """With the history of each loop cut down to the states that something reads."""
    readers: dict[int, list[int]] = {}
    for number, node in enumerate(nodes):
        for arg in node.args:
            if nodes[arg].op == "history" and arg not in results:
                readers.setdefault(arg, []).append(number)
    changed = list(nodes)
    for number, own in readers.items():
        if not all(nodes[reader].op in ("view", "gather") for reader in own):
            continue
        history = nodes[number]
        (place, steps), state = history.detail, history.shape[1:]
        read = [np.divmod(positions_of(nodes[reader]), math.prod(state)) for reader in own]
        rows = np.unique(np.concatenate([row.ravel() for row, _ in read]))
        if len(rows) == len(steps):
            continue
        kept = tuple(steps[row] for row in rows.tolist())
        changed[number] = history._replace(shape=(len(kept), *state), detail=(place, kept))
        for reader, (row, within) in zip(own, read, strict=True):
            positions = np.searchsorted(rows, row) * math.prod(state) + within
            changed[reader] = moving(number, np.asarray(positions), nodes[reader].kind)
    return tuple(changed)


def _schedule(
    nodes: Sequence[Node], depths: list[int], results: Iterable[int], depth: int
) -> list[Task]:
    kept = set(results)
    reached, frontier = set(), list(kept)
    while frontier:
        number = frontier.pop()
        if number not in reached and depths[number] >= depth:
            reached.add(number)
            frontier.extend(nodes[number].args)
    own = {n for n in reached if depths[n] == depth and nodes[n].op != "state"}

    tasks = []
    for number in sorted(own, reverse=True):
        node = nodes[number]
        looping = node.op == "loop"
        body = _schedule(nodes, depths, node.loop_args()[2], node.detail[0]) if looping else []
        task = Task(number, body, [])
        task.spent.extend(sorted((_reads(nodes, task) & own) - kept))
        kept.update(task.spent)
        tasks.append(task)
    return tasks[::-1]


def _reads(nodes: Sequence[Node], task: Task) -> set[int]:
    return set(nodes[task.number].args).union(*(_reads(nodes, inner) for inner in task.body))
