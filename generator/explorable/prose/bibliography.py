"""BibTeX files as plain-text records. All that relies on pybtex's internals is here."""

import codecs
import functools
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import latexcodec  # noqa: F401 (registers the "ulatex" codec)
from pybtex.bibtex.utils import split_name_list
from pybtex.database import Person
from pybtex.database.input.bibtex import LowLevelParser, month_names
from pybtex.exceptions import PybtexError
from pybtex.utils import CaseInsensitiveDict

from explorable.errors import AuthorError, AuthorErrors
from explorable.prose import text_limits
from explorable.system.files import read_text

_ENTRY_START = re.compile(r"@\s*\w+\s*[{(]")
# Exported entries have a bare % in addresses and after numbers, where it starts no comment.
_COMMENT = re.compile(r"(?<![\d\\])(?<!\d )(?:(?<=\s)%|%(?=\s))[^\n]{0,500}+(?=\n)")
_STYLE = re.compile(
    r"\\(?:emph|text(?:it|bf|sc|rm|tt|sf|su(?:per|b)script)|mbox|url|em|it|bf|sc|rm|tt)\b\s*"
)
# One accent or symbol at a time: given more, the codec drops spaces and reads % as a comment.
_TEX = re.compile(
    r"(\$[^$]*\$)|\\([&%$#_{}])|[{}]"
    r"""|(\\(?:[`'^"~=.]|[Hbcdkrtuv](?![a-zA-Z]))\s*(?:\{\\?\w?\}|\\?\w)"""
    r"|\\[a-zA-Z]+ ?|--+|``|''|~)"
)


@dataclass(frozen=True)
class Work:
    key: str
    # Each author as (surname with its particles, full name).
    authors: tuple[tuple[str, str], ...]
    and_others: bool
    raw: Mapping[str, str]

    def field(self, *names: str) -> str:
        """The first of these fields that the entry has, as text."""
        return next((plain_text(self.raw[name]) for name in names if self.raw.get(name)), "")


def plain_text(tex: str) -> str:
    def decode(match: re.Match[str]) -> str:
        if not match[3]:
            return match[1] or match[2] or ""
        if match[3].strip() in (r"\TeX", r"\LaTeX", r"\BibTeX"):
            return match[3][1:]
        try:
            return re.sub("[{}]", "", codecs.getdecoder("ulatex")(match[3])[0])  # type: ignore[arg-type]
        except ValueError:
            return match[3]

    # An accent goes on a dotless \i in TeX, but on an ordinary i in Unicode.
    tex = re.sub(r"""(\\[`'^"~=]\{?)\\i\b ?""", r"\1i", tex)
    tex = re.sub(r"(?<!\\)\\[ ,;]", " ", tex)
    text = _TEX.sub(decode, _STYLE.sub("", tex))
    return unicodedata.normalize("NFC", re.sub(r"[ \t\n]+", " ", text).strip())


def read_works(paths: Sequence[Path]) -> dict[str, Work]:
    """Every entry by key. A later file's entry replaces an earlier file's."""
    works: dict[str, Work] = {}
    for path in paths:
        works |= _parse(read_text(path), path)
    return works


@functools.lru_cache(maxsize=32)
def _parse(text: str, path: Path) -> dict[str, Work]:
    text = re.sub(r"(?m)^[ \t]*%.*", "", text)
    errors: list[AuthorError] = []
    works: dict[str, Work] = {}

    def report(cause: str, remedy: str, position: int) -> None:
        errors.append(AuthorError(cause, remedy, path, text.count("\n", 0, position) + 1))
        if len(errors) >= text_limits.MISTAKES:
            raise AuthorErrors(errors)

    expanded = 0

    class Strings(CaseInsensitiveDict):  # type: ignore[misc]
        """An @string may join earlier ones, and so double with each."""

        def __getitem__(self, name: str) -> str:
            nonlocal expanded
            found: str = super().__getitem__(name)
            expanded += len(found)
            if expanded > text_limits.CHARACTERS:
                cause = f"This file's @strings make over {text_limits.CHARACTERS:,} characters."
                report(cause, "Look for ones that repeat each other.", parser.command_start)
                raise AuthorErrors(errors)
            return found

    def on_error(error: PybtexError) -> None:
        # An @ in the free text between entries, as in an e-mail address, starts nothing.
        if _ENTRY_START.match(text, parser.command_start):
            at_end = parser.pos >= len(text.rstrip())
            remedy = "Check this entry's commas and braces; text goes in {braces}."
            report(
                f"Bad BibTeX: {error.args[0]}",
                remedy,
                parser.command_start if at_end else parser.pos,
            )

    parser = LowLevelParser(text, handle_error=on_error, macros=Strings(month_names))
    for kind, entry in parser:
        if kind.lower() in ("string", "preamble") or not entry[0]:
            continue
        key, fields = entry
        if key in works:
            report(
                f"Two entries have the key `{key}`.", "Remove or rename one.", parser.command_start
            )
        try:
            works[key] = _work(key, {name.lower(): "".join(parts) for name, parts in fields})
        except PybtexError as error:
            remedy = "Separate authors with `and`; put an organisation's name in {braces}."
            report(f"Bad BibTeX: {error.args[0]}", remedy, parser.command_start)
    if errors:
        raise AuthorErrors(errors)
    return works


def _work(key: str, fields: dict[str, str]) -> Work:
    fields = {name: _COMMENT.sub("", text) for name, text in fields.items()}
    listed = " ".join((fields.get("author") or fields.get("editor") or "").split())
    names = split_name_list(listed) if listed else []
    authors = []
    for person in (Person(name) for name in names if name != "others"):
        surname = [*person.prelast_names, *person.last_names]
        full = [*person.first_names, *person.middle_names, *surname, *person.lineage_names]
        authors.append((plain_text(" ".join(surname)), plain_text(" ".join(full))))
    return Work(key, tuple(authors), "others" in names, fields)
