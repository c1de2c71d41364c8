"""The list of the files that builds wrote into an output folder. All others are someone else's."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from explorable.errors import AuthorError

MANIFEST = "build-manifest.json"


@dataclass(frozen=True)
class Manifest:
    # Each file's digest, by its name.
    files: dict[str, str] = field(default_factory=dict)
    # Those that a build is about to write, so that the next knows them if this one is killed.
    pending: dict[str, str] = field(default_factory=dict)

    def encode(self) -> bytes:
        pending = {"pending": self.pending} if self.pending else {}
        fields = {"generator": "explorable", "files": dict(sorted(self.files.items())), **pending}
        return json.dumps(fields, indent=1).encode()


def read_manifest(out: Path) -> Manifest:
    if not (out / MANIFEST).exists():
        return Manifest()
    try:
        fields = json.loads((out / MANIFEST).read_bytes())
        manifest = Manifest(dict(fields["files"]), dict(fields.get("pending", {})))
        names = [*manifest.files, *manifest.pending]
        if fields["generator"] == "explorable" and all(map(_stays_inside, names)):
            return manifest
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass
    raise AuthorError(
        f"{out / MANIFEST} is damaged, so the build cannot tell which files are its own.",
        "Empty the folder, or choose another with --out.",
    )


def _stays_inside(name: str) -> bool:
    return not {"", ".."} & set(name.replace("\\", "/").split("/"))
