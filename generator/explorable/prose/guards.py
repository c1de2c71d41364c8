"""Changes to Jinja's compiler that put each of a page's expressions under its own guard."""

import functools
from typing import Any

from jinja2 import nodes, runtime
from jinja2.compiler import CodeGenerator, Frame, operators

from explorable import text_limits
from explorable.prose.metering import OPERATORS

_ACCEPT_UNDEFINED = ("default", "defined", "undefined")


class GuardingGenerator(CodeGenerator):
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


class PlainCalls(runtime.Context):
    def call(self, callee: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Jinja probes what it calls for attributes, which a lab's value would take for entries."""
        if hasattr(type(callee), "__getattr__"):
            callee = functools.partial(callee.__call__)
        environment: Any = self.environment
        call = super().call
        return environment.meter.call(callee, lambda metered: call(metered, *args, **kwargs))


def too_deep_at(tree: nodes.Template) -> int | None:
    """The line of a node past the limit. A chain like `a + b + c` nests one level for each sign."""
    waiting: list[tuple[nodes.Node, int]] = [(tree, 0)]
    while waiting:
        node, depth = waiting.pop()
        # The root, the statement that shows a value and the last operand are no nesting.
        if depth > text_limits.NESTING + 2 and node.lineno:
            return node.lineno
        waiting += [(child, depth + 1) for child in node.iter_child_nodes()]
    return None


def guard_expressions(tree: nodes.Template) -> None:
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
