"""Changes to Jinja's compiler that put each of a page's expressions under its own guard.

All that relies on Jinja's internals is here: its parser, tree, compiler, runtime and wording.
"""

import functools
import operator
import re
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

from jinja2 import Environment, TemplateSyntaxError, nodes, runtime
from jinja2.compiler import CodeGenerator, Frame, operators
from jinja2.parser import Parser
from jinja2.utils import Namespace

from explorable.prose import text_limits
from explorable.prose.pieces import Shielded

Tree = nodes.Template
# The operators that can make something large, which are compiled as calls to the meter.
OPERATORS = {"+": operator.add, "*": operator.mul, "**": operator.pow, "%": operator.mod}
# What Jinja passes to some filters before the author's own arguments.
HIDDEN_ARGUMENTS = (Environment, nodes.EvalContext, runtime.Context)
# What can call itself: a macro, and the `loop` of a recursive `for`.
RECURSIVE = (runtime.Macro, runtime.LoopContext)
UNKNOWN_NAME = re.compile(r"'(\w+)' is undefined")
UNCLOSED_BLOCK = re.compile(r"end of template.*closed is '(\w+)'")
_ACCEPT_UNDEFINED = ("default", "defined", "undefined")


class _GuardingGenerator(CodeGenerator):
    """Compiles for an environment with the methods `guard` and `defined`, and a `meter`."""

    lenient: nodes.Node | None = None

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> Any:
        if isinstance(node, nodes.Filter | nodes.Test) and node.name in _ACCEPT_UNDEFINED:
            self.lenient = node.node
        if isinstance(node, nodes.BinExpr) and node.operator in OPERATORS:
            self.write(f"environment.meter.operate({node.operator!r}")
            for operand in (node.left, node.right):
                self.write(", ")
                self.visit(operand, *args)
            self.write(")")
        elif _is_weighed(node):
            self.write("environment.meter.weigh(")
            super().visit(node, *args, **kwargs)
            self.write(")")
        else:
            super().visit(node, *args, **kwargs)

    def visit_Output(self, node: nodes.Output, frame: Frame) -> None:
        size = sum(len(child.data) for child in node.nodes if isinstance(child, nodes.TemplateData))
        self.writeline(f"environment.meter.step(0, {size})")
        super().visit_Output(node, frame)

    def visit_Operand(self, node: nodes.Operand, frame: Frame) -> None:
        """A comparison may read all of its right side."""
        self.write(f" {operators[node.op]} environment.meter.weigh(")
        self.visit(node.expr, frame)
        self.write(")")

    def visit_Name(self, node: nodes.Name, frame: Frame) -> None:
        """An unknown name fails at once, not inside whichever function it is passed to."""
        is_checked = node.ctx == "load" and node is not self.lenient
        self.write("environment.defined(" if is_checked else "")
        super().visit_Name(node, frame)
        self.write(")" if is_checked else "")

    def visit_Slice(self, node: nodes.Slice, frame: Frame) -> None:
        """As an object, since Jinja writes `m[:, 0]` as Python that does not compile."""
        self.write("slice(")
        for part in (node.start, node.stop, node.step):
            self.visit(part or nodes.Const(None), frame)
            self.write(",")
        self.write(")")

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        """Pass a guarded expression unevaluated, so that its guard can catch what it raises."""
        if not isinstance(node.node, nodes.EnvironmentAttribute):
            super().visit_Call(node, frame, forward_caller=forward_caller)
            return
        self.write(f"environment.guard({node.node.name!r}, {node.lineno}, lambda: ")
        self.visit(node.args[0], frame, **({"forward_caller": True} if forward_caller else {}))
        self.write(", caller)" if forward_caller else ")")


def _is_weighed(node: nodes.Node) -> bool:
    """Whether it makes a text or a list that may be larger than its source."""
    if isinstance(node, nodes.Getitem):
        return isinstance(node.arg, nodes.Slice)
    if isinstance(node, nodes.Tuple):
        return node.ctx == "load"
    return isinstance(node, nodes.Concat | nodes.List | nodes.Dict)


class _PlainCalls(runtime.Context):
    def call(self, callee: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Jinja probes what it calls for attributes, which a lab's value would take for entries."""
        if hasattr(type(callee), "__getattr__"):
            callee = functools.partial(callee.__call__)
        environment: Any = self.environment
        call = super().call
        return environment.meter.call(callee, lambda metered: call(metered, *args, **kwargs))


class GuardedEnvironment(Environment):
    code_generator_class = _GuardingGenerator
    context_class = _PlainCalls
    concat = staticmethod(lambda parts: Shielded("".join(parts)))


def parse(environment: Environment, text: str, too_deep: Callable[[int], NoReturn]) -> Tree:
    """Every failure comes with its line: as a TemplateSyntaxError, or as a call to `too_deep`."""
    parser = Parser(environment, text)
    try:
        tree = parser.parse()
    except ValueError as error:  # Python reads no integer of thousands of digits.
        raise TemplateSyntaxError(str(error), parser.stream.current.lineno) from None
    except RecursionError:
        too_deep(parser.stream.current.lineno)
    # A chain like `a + b + c` parses without recursion, yet nests one level for each sign.
    waiting: list[tuple[nodes.Node, int]] = [(tree, 0)]
    while waiting:
        node, depth = waiting.pop()
        # The root, the statement that shows a value and the last operand are no nesting.
        if depth > text_limits.NESTING + 2 and node.lineno:
            too_deep(node.lineno)
        waiting += [(child, depth + 1) for child in node.iter_child_nodes()]
    return tree


def mentions(tree: Tree, kind: str) -> list[tuple[str, int]]:
    """Each "name", "filter" or "test" in the template, with its line."""
    wanted: Any = {"name": nodes.Name, "filter": nodes.Filter, "test": nodes.Test}[kind]
    return [(node.name, node.lineno) for node in tree.find_all(wanted)]


def namespace_contents(value: object) -> object:
    """Any other value comes back as it is."""
    return object.__getattribute__(value, "__dict__") if type(value) is Namespace else value


def failing_line(error: Exception) -> int:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno or 1 for frame in frames if frame.filename == "<template>"]
    return getattr(error, "lineno", None) or (lines[-1] if lines else 1)


def guard_expressions(tree: Tree) -> None:
    """Mark each expression with its use: to "show", to test with "if", to loop "for", to "set"."""

    def guarded(use: str, expression: nodes.Node) -> nodes.Call:
        guard = nodes.EnvironmentAttribute(use)
        return nodes.Call(guard, [expression], [], None, None, lineno=expression.lineno)

    for node in list(tree.find_all(nodes.Stmt)):
        match node:
            case nodes.Output():
                node.nodes = [
                    child if isinstance(child, nodes.TemplateData) else guarded("show", child)
                    for child in node.nodes
                ]
            case nodes.CallBlock():
                node.call = guarded("show", node.call)
            case nodes.If():
                node.test = guarded("if", node.test)
            case nodes.For():
                node.iter = guarded("for", node.iter)
                node.test = node.test and guarded("if", node.test)
            case nodes.Assign():
                node.node = guarded("set", node.node)
