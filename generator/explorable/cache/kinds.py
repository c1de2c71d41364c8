"""Everything that the cache holds, and what each kind of entry saves."""

import enum
from typing import NamedTuple


class Kind(enum.Enum):
    FRONT_MATTER = "Importing and running the YAML parser."
    SUMMARY = "Loading a page's whole article, just to list it or to check links to it."
    FILE_DIGEST = "Laying out a page, or drawing its card, when the output already has it."
    TEMPLATE = "Compiling one of the theme's templates."
    ARTICLE = "Composing a page from its Markdown and its lab."
    FORMULAS = "Starting KaTeX after an edit that changed no formula."
    DRAWING = "Compiling and drawing a chart."
    ANSWER = "Asking a lab's process a question."
    PIECE = "Repeating part of a sweep, an audit or a comparison."


# Each page has these, and a thousand files are slow to open, so they share one: the index.
SMALL = {Kind.FRONT_MATTER, Kind.SUMMARY, Kind.FILE_DIGEST}


class Slot(NamedTuple):
    """An entry's place. A new result replaces the old, and all parts are evicted together."""

    kind: Kind
    name: object
    part: object = None
