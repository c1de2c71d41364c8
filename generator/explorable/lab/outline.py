"""A lab's source as statements: which of them a result depends on, and which are mistakes."""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from explorable.cache import digest
from explorable.errors import AuthorError

_DECORATORS = {"experiment", "audit", "chart"}
# With these, code can reach a name without spelling it.
_REFLECTION = {"globals", "locals", "vars", "eval", "exec", "sys", "inspect"}
_UNSEEDED = re.compile(r"(.*\.)?(default_rng|RandomState|Random)\((seed=)?(None)?\)")
_GLOBAL_DRAW = re.compile(r"((np|numpy)\.)?random\.(?!default_rng|seed)[a-z_]+")


class Outline:
    def __init__(self, source: str, path: Path) -> None:
        self.source, self.path = source, path
        self.statements = ast.parse(source, path).body

    def fingerprint(self, names: Iterable[str]) -> str:
        """Changes with any code that could affect these names, and not with unrelated charts."""
        return digest([ast.dump(statement) for statement in self.needed(names, effects=True)])

    def needed(self, names: Iterable[str], effects: bool) -> list[ast.stmt]:
        """The statements that define these names and all they mention, in file order."""
        mentioned = set(names)
        kept = {s for s in self.statements if effects and not _only_defines(s)}
        waiting = list(kept)
        while True:
            mentioned.update(name for statement in waiting for name in _mentions(statement))
            if effects and mentioned & _REFLECTION:
                return self.statements
            waiting = [s for s in self.statements if s not in kept and _binds(s) & mentioned]
            if not waiting:
                return [statement for statement in self.statements if statement in kept]
            kept.update(waiting)

    def text(self, statement: ast.stmt) -> str:
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
        return "\n".join(self.source.split("\n")[first - 1 : statement.end_lineno])

    def mistakes(self) -> Iterator[AuthorError]:
        """Faults that running the lab would not reveal."""
        marked: set[str] = set()
        for statement in self.statements:
            for name in _binds(statement) & marked:
                yield AuthorError(
                    f"`{name}` is defined twice, so the first would never run.",
                    "Rename one of them.",
                    self.path,
                    statement.lineno,
                )
            if isinstance(statement, ast.FunctionDef):
                if _DECORATORS & set(map(_root, statement.decorator_list)):
                    marked.add(statement.name)
                continue
            for call in _calls(statement):
                drawn = (
                    _GLOBAL_DRAW.fullmatch(ast.unparse(call.func)) and "seed(" not in self.source
                )
                if drawn or _UNSEEDED.fullmatch(ast.unparse(call)):
                    yield AuthorError(
                        "This generator has no seed, so every build would give different numbers.",
                        "Draw from np.random.default_rng(0).",
                        self.path,
                        call.lineno,
                    )


def _binds(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).split(".")[0] for alias in statement.names}
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return {name for target in targets for name in _mentions(target)}
    return set()


def _only_defines(statement: ast.stmt) -> bool:
    """True if running it can do nothing but bind its names."""
    if isinstance(statement, ast.FunctionDef):
        return set(map(_root, statement.decorator_list)) <= _DECORATORS
    if isinstance(statement, ast.ImportFrom):
        return (statement.module or "").split(".")[0] in ("explorable", "altair")
    if isinstance(statement, ast.Assign):
        plain = all(isinstance(target, ast.Name) for target in statement.targets)
        harmless = {"alt", "Slider", "Choice", "Point"}
        return plain and set(map(_root, _calls(statement))) <= harmless
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _mentions(tree: ast.AST) -> set[str]:
    nodes = list(ast.walk(tree))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    return names | {node.arg for node in nodes if isinstance(node, ast.arg)}


def _calls(tree: ast.AST) -> list[ast.Call]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.Call)]


def _root(node: ast.expr) -> str:
    """The name that a chain like `alt.X("x").scale()` starts from."""
    while isinstance(node, ast.Call | ast.Attribute):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""
