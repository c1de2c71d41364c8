"""Small results about each page, cached in one file, since a thousand files are slow to open."""

from collections.abc import Callable
from typing import Any, Self, TypeVar

from explorable.cache import SITE, Cache
from explorable.ledger import Ledger

T = TypeVar("T")
_Entries = dict[object, tuple[object, Ledger, Any]]


class Catalogue:
    def __init__(self, cache: Cache, name: object) -> None:
        self._cache, self._slot = cache, (SITE, "catalogue", name)
        self._before: _Entries = (cache.get(self._slot, None, {}) or ({},))[0]
        self._used: _Entries = {}
        self._changed = False

    def get(self, slot: object, key: object) -> Any:
        """The stored value, or None unless its key and every file it read are unchanged."""
        entry = self._used.get(slot) or self._before.get(slot)
        if not (entry and entry[0] == key and self._cache.is_current(entry[1])):
            return None
        self._used[slot] = entry
        self._cache.keep(entry[1])
        return entry[2]

    def put(self, slot: object, key: object, ledger: Ledger, value: object) -> None:
        self._used[slot], self._changed = (key, ledger, value), True
        self._cache.keep(ledger)

    def remember(self, slot: object, key: object, compute: Callable[[], T]) -> T:
        value: T | None = self.get(slot, key)
        if value is None:
            self.put(slot, key, {}, value := compute())
        return value

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        # Only a build that got to the end knows which entries are no longer wanted.
        if self._changed:
            self._cache.put(self._slot, None, {}, (self._before if failure else {}) | self._used)
