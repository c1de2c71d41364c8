import math
import random

from explorable.errors import AuthorError
from explorable.formats import format_value
from explorable.system import javascript

IN_BROWSER = """(cases) => cases.map(([text, kind, spec]) =>
  formats.format(kind === "text" ? text : Number(text), kind, spec))"""
AWKWARD = [0.125, 2.5, 0.5, 9.995, 99999.95, 1e-5, 0.0001, 1e16, 1e22, 5e-324, 0.0, -0.0, -0.001]


def test_infinity_and_nan_read_as_such():
    assert [format_value(x, ".3g") for x in (math.inf, -math.inf, math.nan)] == ["∞", "-∞", "NaN"]


def test_the_browser_gives_pythons_text():
    chance = random.Random(0)
    parts = [
        ["", "", "", "<", "*^", "0=", ">"],
        ["", "", "+", " "],
        ["", "", "z"],
        ["", "", "", "9", "012"],
        ["", "", ",", "_"],
        ["", ".0", ".1", ".2", ".3", ".17"],
        ["", "", *"fFeEgGg%%dxXbos"],
    ]
    cases, expected = [], []
    while len(cases) < 6000:
        drawn = chance.choice([-1, 1]) * chance.random() * 10 ** chance.randint(-12, 20)
        value = chance.choice(
            [
                drawn,
                drawn,
                chance.choice(AWKWARD),
                round(drawn) % 10**9 - 5000,
                "aé😀",
                True,
                -math.inf,
            ]
        )
        spec = "".join(map(chance.choice, parts))
        try:
            expected.append(format_value(value, spec))
        except AuthorError:
            continue
        kind = {float: "float", int: "int", bool: "bool", str: "text"}[type(value)]
        cases.append(
            (str(int(value) if value is True else value).replace("inf", "Infinity"), kind, spec)
        )
    found = javascript.call("format.js", IN_BROWSER, cases)
    assert [(c, f, e) for c, f, e in zip(cases, found, expected, strict=True) if f != e][:5] == []
