"""The one error that users are shown."""


class InputError(ValueError):
    """Bad input. The message says what is wrong and what to do; `file` and `place` say where."""

    def __init__(self, message: str, file: str = "", place: str = "") -> None:
        where = ", ".join(part for part in (file, place) if part)
        super().__init__(f"{where}: {message}" if where else message)
        self.message = message
        self.file = file
        self.place = place
        # For a broken row of a dataset: its source, its number there and its image.
        self.source = self.row = self.image = -1
        self.non_finite = False


class NoBoxes(InputError):
    """The file may be sound, but it is not a file of boxes."""


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    text = str(value)
    return f'"{text}"' if len(text) <= 40 else f'"{text[:39]}…"'
