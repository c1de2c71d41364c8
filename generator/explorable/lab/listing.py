"""The code a page shows beside its figures and audits."""

import ast
import inspect
import re
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

import pygments
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Number, String, Text, is_token_subtype

from explorable.lab.blame import is_authors
from explorable.lab.definitions import Definition
from explorable.lab.outline import Outline
from explorable.lab.private_paths import without_folders
from explorable.lab.runner import Runner


def listing(lab: Runner, definitions: Sequence[Definition], follow: bool) -> str:
    """Their source as HTML; with `follow`, also all of the author's code that they mention."""
    assert lab.source
    outline = lab.source.outline
    if follow:
        code = "\n\n\n".join(_excerpts(outline, [d.name for d in definitions], set()))
    else:
        code = "\n\n".join(textwrap.dedent(inspect.getsource(d.source)) for d in definitions)
    tokens = PythonLexer().get_tokens(without_folders(code, _text_positions(code)))
    # Spans for the coloured tokens only: a page may hold thousands of lines of listings.
    coloured = (Keyword, String, Number, Comment)
    plain = [
        (next((c for c in coloured if is_token_subtype(kind, c)), Text), text)
        for kind, text in tokens
    ]
    html: str = pygments.format(plain, HtmlFormatter(nowrap=True))
    return html


def _excerpts(outline: Outline, names: list[str], shown: set[tuple[Path, int]]) -> list[str]:
    """One excerpt per file: this one's first, then those of the modules it imports from."""
    text, imported = "", []
    statements = outline.needed(names)
    used = {n.id for s in statements for n in ast.walk(s) if isinstance(n, ast.Name)} | set(names)
    used |= {n.arg for s in statements for n in ast.walk(s) if isinstance(n, ast.arg)}
    for statement in statements:
        if (outline.path, statement.lineno) in shown:
            continue
        shown.add((outline.path, statement.lineno))
        if isinstance(statement, ast.ImportFrom):
            module = sys.modules.get(statement.module or "")
            if module and is_authors(file := getattr(module, "__file__", None) or ""):
                wanted = [a.name for a in statement.names if (a.asname or a.name) in used]
                imported += _excerpts(Outline(inspect.getsource(module), Path(file)), wanted, shown)
        elif not isinstance(statement, ast.Import):
            gap = "\n" if isinstance(statement, ast.FunctionDef | ast.ClassDef) else ""
            text += f"{gap}{outline.text(statement)}\n{gap}"
    own = re.sub(r"\n{3,}", "\n\n", f"# {outline.path.name}\n\n{text}").strip()
    return [own, *imported] if text else imported


def _text_positions(code: str) -> set[int]:
    """Those of the characters in strings and comments."""
    return {
        start + offset
        for start, kind, text in PythonLexer().get_tokens_unprocessed(code)
        if is_token_subtype(kind, String) or is_token_subtype(kind, Comment)
        for offset in range(len(text))
    }
