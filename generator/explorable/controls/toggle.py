"""On or off."""

from typing import Any

from explorable.controls.choice import Choice
from explorable.errors import AuthorError


class Toggle(Choice):
    """A checkbox. It reaches a function as a bool."""

    macro = "toggle"

    def __init__(self, default: bool = False, label: str | None = None) -> None:
        super().__init__({"false": False, "true": True}, default, label)

    def accept(self, value: Any) -> str:
        # NumPy's booleans and 0 and 1 are equal to Python's, and "True" is a likely spelling.
        text = {"0": "false", "1": "true"}.get(str(value), str(value).lower())
        if text not in self.options:
            raise AuthorError(
                f"A toggle is True or False, not {value!r}.",
                "Write True or False. Its name for readers goes in `label=`.",
            )
        return text

    def read(self, text: str) -> str:
        if text not in self.options:
            raise AuthorError(f"`{text}` is not a toggle's value.", "Write true or false.")
        return text

    def text(self, value: str) -> str:
        return str(self.argument(value))

    def binding(self, label: str) -> dict[str, Any]:
        return {"input": "checkbox", "name": label}
