"""A built site's files. A cached one is known by its digest, and fetched only if it is needed."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from explorable.errors import AuthorError


class Stamp(NamedTuple):
    digest: str
    size: int


def stamp_of(content: bytes) -> Stamp:
    return Stamp(hashlib.sha256(content).hexdigest(), len(content))


class Output(Mapping[str, bytes]):
    def __init__(self, files: Mapping[str, bytes] | None = None) -> None:
        self.stamps: dict[str, Stamp] = {}
        self._fetchers: dict[str, Callable[[], bytes]] = {}
        for name, content in (files or {}).items():
            self.add(name, content)

    @property
    def size(self) -> int:
        return sum(stamp.size for stamp in self.stamps.values())

    def add(self, name: str, content: bytes) -> None:
        self.promise(name, stamp_of(content), lambda: content)

    def promise(
        self, name: str, stamp: Stamp, fetch: Callable[[], bytes], source: Path | None = None
    ) -> None:
        if self.stamps.setdefault(name, stamp) != stamp:
            cause = f"Two different files would be published as `{name}`."
            raise AuthorError(cause, "Rename the one this page links to.", source)
        self._fetchers[name] = fetch

    def __getitem__(self, name: str) -> bytes:
        return self._fetchers[name]()

    def __iter__(self) -> Iterator[str]:
        return iter(self.stamps)

    def __len__(self) -> int:
        return len(self.stamps)
