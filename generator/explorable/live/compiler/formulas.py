"""The JavaScript for one operation on single numbers, plain or as a trial of rounding."""

import math

from explorable.live.elementwise import COMPARISONS, JAVASCRIPT
from explorable.live.recording import Node

# These return one of their arguments, or a small number, so an integer stays exact.
_EXACT = {"where", "maximum", "minimum", "position", "scramble", "absolute", "nudge"}
_NEUTRAL = {
    "add": -0.0, "multiply": 1, "maximum": -math.inf, "minimum": math.inf,
    "logical_and": 1, "logical_or": 0,
}  # fmt: skip


def literal(number: float) -> str:
    if math.isnan(number):
        return "NaN"
    text = repr(float(number)).removesuffix(".0").replace("inf", "Infinity")
    return f"({text})" if text.startswith("-") else text


def elementwise(op: str, kind: str, args: list[str]) -> str:
    if kind == "b" and op.startswith("bitwise"):
        op = op.replace("bitwise", "logical")
    if op == "maximum" and "0" in args:
        return f"rectified({args[args[0] == '0']})"
    text = JAVASCRIPT[op].format(*args)
    return f"whole({text})" if kind == "i" and op not in _EXACT else text


def in_trial(node: Node, args: list[str]) -> str:
    """An operation on floats, as the trials in templates/script/runtime.js change it."""
    if node.op == "nudge" and node.detail != "copy":
        return f"nudge({args[0]},{node.detail})"
    if node.op in ("add", "subtract"):
        return f"add({args[0]},{'-' * (node.op == 'subtract')}{args[1]})"
    if node.op in COMPARISONS:
        args = [args[0], f"level({args[0]},{args[1]})"]
    text = elementwise(node.op, node.kind, args)
    is_rough = node.rough and node.op != "nudge"
    return f"rough({text},{args[0]},{args[-1]})" if is_rough else text


def with_term(node: Node, total: str, factors: list[str], trial: bool) -> str:
    """A sum, a product or an extreme after one more term."""
    if node.op == "reduce":
        return elementwise(node.detail, node.kind, [total, *factors])
    term = "*".join(factors)
    return f"add({total},nudge({term},0))" if trial else f"{total}+{term}"


def before_terms(node: Node) -> str:
    """What `with_term` starts from, so that the first term comes through unchanged."""
    return literal(_NEUTRAL[node.detail] if node.op == "reduce" else 0)
