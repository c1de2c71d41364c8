"""The scripts that carry a page's charts, programs and results."""

import base64
import json

from explorable.protocol import Payload
from explorable.system.output import checksum_of

# Folders that start with `_` hold no pages, so no page can collide with it.
DATA_FOLDER = "_data"


def script_files(
    payload: Payload, downloads: dict[str, bytes], dataflows: list[str]
) -> tuple[dict[str, bytes], list[str]]:
    """All the files, and the name of the one that the page loads at once, if it needs one.

    They are scripts, because a page opened from disk may load scripts but may not fetch.
    """
    pieces = (payload.pieces | downloads).items()
    values = {name: b'"%b"' % base64.b64encode(body) for name, body in pieces}
    values |= {name: source.encode() for name, source in payload.programs.items()}
    scripts = {
        name: b'(self.explorablePieces??={})["%b"]=%b;' % (name.encode(), value)
        for name, value in values.items()
    }
    first = [scripts.pop(name) for name in sorted(payload.first)]
    # Apart from the HTML, which then shows sooner. Each chart is parsed as it starts.
    first += [f"self.explorableCharts={json.dumps(dataflows)}".encode()] * bool(dataflows)
    joined = b"\n".join(first)
    at_once = {checksum_of(joined).digest[:16]: joined} if joined else {}
    files = {f"{DATA_FOLDER}/{name}.js": script for name, script in (scripts | at_once).items()}
    return files, [f"{DATA_FOLDER}/{name}.js" for name in at_once]
