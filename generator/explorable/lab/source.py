"""The lab that a process has imported: its code, its names, and what it has read."""

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from explorable.cache.dependencies import digest
from explorable.lab import definitions
from explorable.lab.chance import Chance
from explorable.lab.definitions import Definition
from explorable.lab.outline import Outline
from explorable.lab.shared_data import SharedData
from explorable.lab.watcher import Watcher
from explorable.protocol import LabFile

# Given the number of the module-level sweep to stop at, if the import is not to be finished.
OpenHelper = Callable[[LabFile, int | None], Any]


class Source:
    def __init__(self, file: LabFile, open_helper: OpenHelper | None) -> None:
        """`open_helper` imports the lab in a pool process; it is None in such a process."""
        self.file, self.open_helper = file, open_helper
        self.watcher, self.chance = Watcher(file.cache), Chance()
        self.drew_unseeded = False
        self.outline = Outline(file.source, file.path)
        self.module = ModuleType("lab")
        self.definitions: dict[str, Definition] = {}
        # Sweeps at module level are told apart by their order; None once the import is over.
        self.sweeps_while_importing: int | None = 0
        # A pool process stops importing at the module-level sweep that it is there to help with.
        self.stop_importing_at: int | None = None

    def names(self) -> dict[str, Any]:
        """What lab.py binds, and what the other modules of its folder agree on."""
        values: dict[str, list[Any]] = {}
        for scope in definitions.scopes_in(self.file.path.parent):
            for name, value in scope.items():
                values.setdefault(name, []).append(value)
        agreed = {n: found[0] for n, found in values.items() if all(v is found[0] for v in found)}
        return {**vars(self.module), **agreed, **vars(self.module)}

    def find(self, name: str) -> object:
        return (
            self.definitions.get(name)
            if self.sweeps_while_importing is None
            else self.names().get(name)
        )

    def code_digest(self, users: Sequence[Definition] = ()) -> str:
        """Of all the code that can affect `users`, which is all but other charts and audits."""
        names = vars(self.module)
        ours = [n for n in ("chart", "audit") if names.get(n) is getattr(definitions, n)]
        lines = [user.line for user in users if user.path == self.file.path]
        return digest(self.file.path, self.file.folder_digest, self.outline.digest(ours, lines))

    def shared_data(self, first: SharedData | None) -> SharedData:
        for text in self.outline.texts():
            self.watcher.suspect(text)
        return SharedData(self.module, self.file.content.parent, self.watcher.suspect, first)
