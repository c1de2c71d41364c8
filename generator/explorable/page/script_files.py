"""The scripts that carry a page's charts and baked results."""

import base64
import json

from explorable.system.output import checksum_of

# Folders that start with `_` hold no pages, so no page can collide with it.
DATA_FOLDER = "_data"


def piece_files(pieces: dict[str, bytes]) -> dict[str, bytes]:
    """As scripts, because a page opened from disk may load scripts but may not fetch."""
    return {
        f"{DATA_FOLDER}/{name}.js": b'(self.explorablePieces??={})["%b"]="%b"'
        % (name.encode(), base64.b64encode(body))
        for name, body in pieces.items()
    }


def charts_file(dataflows: list[str]) -> dict[str, bytes]:
    """A page's charts, apart from its HTML, which then shows sooner. Each is read as it starts."""
    script = f"self.explorableCharts={json.dumps(dataflows)}".encode()
    return {f"{DATA_FOLDER}/{checksum_of(script).digest[:16]}.js": script} if dataflows else {}
