"""A small stand-in for a lab and a site, around the real prose pipeline."""

import re
from html import unescape
from pathlib import Path

import pytest

from explorable.errors import AuthorError, AuthorErrors
from explorable.prose.contract import Block, Context, Span
from explorable.prose.render import render_prose


class Control:
    """Like a value that follows the controls, it refuses to be anything but shown."""

    def refuse(self, *_):
        raise AuthorError("This follows the controls.", "Compute it in the lab.")

    __bool__ = __eq__ = __float__ = __str__ = __iter__ = __getattr__ = refuse


def show(value):
    if type(value) is Control:
        return Span("0.5", {"class": "value", "data-value": "rate"})
    return value if isinstance(value, Block) else Span(str(value))


def figure(caller=None, caption="", label=None):
    def draw(html, number, id):
        return f'<figure id="{id}">[{number}]{html}</figure>'

    return Block(draw, caller() if caller else caption, numbered=True, label=label)


def audits():
    return Block(lambda *_: '<h2 id="audits">Audits</h2>', heading=("audits", "Audits"))


def link(address, line):
    if "missing" in address:
        raise AuthorError(f"No file {address}.", "Add it.")
    return (address, {"class": "sets"}) if address.startswith("#") else (f"to/{address}", {})


def render(text, fields=None, names=None, **options):
    context = Context(
        names={"rate": Control(), "figure": figure, "audits": audits, **(names or {})},
        filters={"fmt": format},
        show=show,
        link=link,
        colors=["blue", "natural", "line-2"],
        **options,
    )
    return render_prose(text, Path("/essay/index.md"), 1, context, fields or {})


def html(text, **options):
    return render(text, **options).html


def errors(text, **options):
    with pytest.raises(AuthorErrors) as failure:
        render(text, **options)
    return failure.value.errors


def formulas(markup):
    return [unescape(tex) for tex in re.findall(r'x-tex">([^<]*)<', markup)]


def visible(markup):
    """What a sighted reader sees."""
    markup = re.sub(r"<math.*?</math>", "", markup, flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]*>|\u200b", "", markup)).split())
