"""JSON, as programs really write it."""

import json
import re
from typing import Any

import msgspec

from nmsviz.core.dataset import File
from nmsviz.core.errors import InputError
from nmsviz.sources.files import text

_ESCAPE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)


def decode(file: File, shape: Any) -> Any:
    """The file's value as `shape`; None if it has another shape."""
    try:
        try:
            return msgspec.json.decode(file.read(), type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            if isinstance(error, msgspec.ValidationError) and "range" not in str(error):
                return None
            # Python writes NaN, which is not JSON. Reading it lets the row be named.
            return msgspec.convert(_leniently(text(file), file.name), shape)
    except msgspec.ValidationError:
        return None
    except RecursionError:
        raise InputError("is nested too deeply to hold boxes.", file.name) from None


def _leniently(content: str, file: str) -> Any:
    # Half a surrogate pair is no text, and nothing could write it out again.
    content = _ESCAPE.sub(lambda found: "\ufffd" if found[1] else found[0], content)
    try:
        try:
            return json.loads(content)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            return json.loads(
                "[" + re.sub(r"(?<=\S)(\s*\n)(?=\s*\S)", r",\1", content) + "]"
            )  # JSON Lines
    except json.JSONDecodeError as error:
        message = f"not valid JSON ({error.msg.lower()}). Correct it, or export it again."
        raise InputError(message, file, f"line {error.lineno}, column {error.colno}") from None
    except ValueError:
        raise InputError("holds a number too long to be a coordinate.", file) from None
