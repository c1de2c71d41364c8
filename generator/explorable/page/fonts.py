"""Which fonts a page uses. Asked for early, they arrive in time for it to be laid out only once."""

import re

# By a class that KaTeX gives what is set in it.
_MATH_FONTS = {
    "katex-html": "1em KaTeX_Main",
    "mathnormal": "italic 1em KaTeX_Math",
    "boldsymbol": "italic bold 1em KaTeX_Math",
    "mathbf": "bold 1em KaTeX_Main",
    "amsrm": "1em KaTeX_AMS",
    "mathbb": "1em KaTeX_AMS",
    "mathsf": "1em KaTeX_SansSerif",
    "mathcal": "1em KaTeX_Caligraphic",
    "small-op": "1em KaTeX_Size1",
    "large-op": "1em KaTeX_Size2",
    **{f"delimsizing size{n}": f"1em KaTeX_Size{n}" for n in range(1, 5)},
}


def fonts_used(html: str, prose: str, labels: str) -> dict[str, str]:
    """CSS fonts, each with the letters that pick its files. The prose is as its author typed it."""
    fonts = {"1em Source Serif": _letters(prose), "1em Source Sans": _letters(labels)}
    if "<em>" in html:
        fonts["italic 1em Source Serif"] = "a"
    return fonts | {font: "a" for name, font in _MATH_FONTS.items() if name in html}


def _letters(text: str) -> str:
    return "".join(sorted({"a", *re.findall(r"[\u0100-\u052f]", text)}))
