"""The name of one array in an experiment's results."""


class Key(str):
    """Text like "experiment/entry" or "experiment/entry/column", which the page reads too."""

    __slots__ = ()

    @classmethod
    def of(cls, experiment: str, leaf: str) -> "Key":
        return cls(f"{experiment}/{leaf}")

    @property
    def experiment(self) -> str:
        return self.partition("/")[0]

    @property
    def leaf(self) -> str:
        """Its name within the experiment; empty if this is the name of a control."""
        return self.partition("/")[2]

    @property
    def entry(self) -> str:
        return self.leaf.partition("/")[0]

    @property
    def written(self) -> str:
        """As an author writes it."""
        return self.replace("/", ".")
