"""Other generators' syntax, and what to write in its place."""

import re

from explorable.prose.pieces import Mistake

_STATEMENTS = {"if", "elif", "else", "for", "set", "call", "macro", "with", "filter"}
_CODE = "Write a fenced code block: ```python, the code, then ```."
_LINK = "Write a Markdown link, such as [text](../other-essay/)."
_IMAGE = "Write an image as ![description](file.png), or a chart as {{ figure(name) }}."
_CITE = "Write a citation as [@key]."
_REMEDIES = {
    "highlight": _CODE,
    "include": f"Paste the text in. {_IMAGE}",
    "comment": "Write a comment as <!-- … -->.",
    "assign": "Write {% set name = value %}.",
    "capture": "Write {% set name %}…{% endset %}.",
    "unless": "Write {% if not … %}.",
    "elsif": "Write {% elif … %}.",
    "figure": _IMAGE,
    "cite": _CITE,
    **dict.fromkeys(["link", "post_url", "ref", "relref"], _LINK),
}
_OTHERWISE = "Write Markdown or HTML instead. To show the tag itself, put it in backticks."


def foreign_tag(source: str, line: int) -> Mistake | None:
    """The mistake in a Liquid tag or a Hugo or Quarto shortcode; None for a tag of ours."""
    if shortcode := re.match(r"\{\{[<%]\s*/?(\w*)", source):
        cause = f"`{_shorten(source)}` is a Hugo or Quarto shortcode."
        return Mistake(source, line, cause, _REMEDIES.get(shortcode[1], _OTHERWISE))
    statement = re.match(r"\{%[-+]?\s*(?:end)?(\w*)", source)
    if not statement or statement[1] in _STATEMENTS:
        return None
    cause = f"`{_shorten(source)}` is not a tag here; it may be Liquid, from Jekyll."
    return Mistake(source, line, cause, _REMEDIES.get(statement[1], _OTHERWISE))


def fenced_div(source: str, line: int) -> Mistake:
    remedy = 'Write `!!! note "Title"` with the text indented under it, or `??? note` to fold it.'
    return Mistake(source, line, "`:::` opens a Pandoc or Quarto div.", remedy)


def executable_cell(source: str, line: int, language: str) -> Mistake:
    remedy = (
        f"Move the code to lab.py and show its result with {{{{ figure(name) }}}}, "
        f"or write ```{language} to list it without running it."
    )
    return Mistake(source, line, f"```{{{language}}} is an executable cell.", remedy)


def equation_attribute(source: str, line: int, label: str) -> Mistake:
    remedy = (
        rf"Write `\label{{{label}}}` inside the formula, and `\eqref{{{label}}}` to refer to it."
    )
    return Mistake(source, line, f"`{{#{label}}}` is Quarto's way to label an equation.", remedy)


def latex_citation(source: str, line: int) -> Mistake:
    return Mistake(source, line, f"`{_shorten(source)}` is LaTeX's way to cite.", _CITE)


def stray_draft_key(source: str, line: int) -> Mistake:
    cause = f"`{source}` is outside the front matter, so the page would be published."
    return Mistake(source, line, cause, "Put it between two lines of `---` that open the file.")


def _shorten(source: str) -> str:
    words = " ".join(source.split())
    return words if len(words) <= 60 else words[:59] + "…"
