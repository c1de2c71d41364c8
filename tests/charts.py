"""Reading what a built site says of its charts."""

import base64
import html
import json
import re
import zlib

import vl_convert


def with_charts(project, lab, charts, takes=""):
    """An essay with a figure for each expression in `charts`."""
    functions = [f"@chart\ndef c{n}({takes}):\n    return {c}\n" for n, c in enumerate(charts)]
    markdown = "\n\n".join(f"{{{{ figure(c{n}) }}}}" for n in range(len(charts)))
    return project.essay(
        markdown, f"import pandas as pd; from explorable import marks\n{lab}\n{''.join(functions)}"
    )


def published(files):
    """Every byte of a site, with its pieces inflated."""
    everything = b"\n".join(files.values())
    pieces = re.findall(rb'explorablePieces\?\?=\{\}\)\["[^"]+"\]="([^"]+)"', everything)
    return everything + b"".join(zlib.decompress(base64.b64decode(piece)) for piece in pieces)


def stills(files):
    """Each figure's first picture."""
    return re.findall(
        r'class="plot"[^>]*>(<svg.*?</svg>)', files["essay/index.html"].decode(), re.S
    )


def spec_of(files, number=1):
    return json.loads(files[f"essay/figure-{number}.vl.json"])


def exported(files, number=1, **setting):
    """A figure's .vl.json, drawn at a setting."""
    spec = spec_of(files, number)
    for param in spec["params"]:
        if (name := param["name"].removeprefix("control_")) in setting:
            param["value"] = setting[name]
    return vl_convert.vegalite_to_svg(spec)


def words(svg, role="role-mark"):
    groups = re.findall(rf'<g class="mark-text {role}[ "].*?(?:/>|</g>)', svg, re.S)
    return [html.unescape(text) for text in re.findall(r">([^<]*)</text>", "".join(groups))]
