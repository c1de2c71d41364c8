"""Keeping from vl-convert the text that SVG cannot hold: it aborts the process on measuring any."""

import json
import re
from typing import Any

from explorable.charts.walk import dictionaries

# In JSON and in Vega's expressions alike.
_ESCAPE = re.compile(r"\\(?:u(?P<long>[0-9a-fA-F]{4})|x(?P<short>[0-9a-fA-F]{2})|(?P<letter>.))")
_LETTERS = {"0": 0, "b": 8, "v": 11, "f": 12}
# It writes a font's name into an attribute as it is.
_IN_FONTS = str.maketrans('"', "'", "<>&")


def printable(vega: dict[str, Any]) -> str:
    """A Vega spec as JSON, with each control character as its symbol: ␋ for a vertical tab."""
    vega = json.loads(json.dumps(vega))
    for part in dictionaries(vega, ["values"]):
        for key, value in part.items():
            if re.search("[fF]ont", key):
                holder, at = (value, "value") if isinstance(value, dict) else (part, key)
                if isinstance(holder.get(at), str):
                    holder[at] = holder[at].translate(_IN_FONTS)
            elif key in ("signal", "expr", "update") and isinstance(value, str):
                part[key] = _ESCAPE.sub(_symbol, value)
    return _ESCAPE.sub(_symbol, json.dumps(vega))


def _symbol(escape: re.Match[str]) -> str:
    digits = escape["long"] or escape["short"]
    code = int(digits, 16) if digits else _LETTERS.get(escape["letter"], ord(" "))
    if code < ord(" ") and chr(code) not in "\t\n\r":
        return chr(0x2400 + code)
    return "\ufffd" if code in (0xFFFE, 0xFFFF) else escape[0]
