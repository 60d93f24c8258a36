"""Cells to numbers, as people and spreadsheets spell them."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from nmsviz.core.arrays import Floats
from nmsviz.core.errors import quoted

_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ",."}
_SPELLING = str.maketrans({"−": "-", "’": None, "'": None, " ": None})
_NUMERIC = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?%?|[-+]?(nan|inf)", re.IGNORECASE)


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_number(cell: object) -> bool:
    if isinstance(cell, str):
        return bool(_NUMERIC.fullmatch(_spelled(cell)))
    return isinstance(cell, int | float)


def parse(cells: Sequence[Any]) -> tuple[Floats, dict[int, str]]:
    """One file's cells as floats. A cell that is no number gives NaN, and a reason by position."""
    try:
        values = np.fromiter(cells, np.float64, len(cells))
        if not np.isnan(values).any():
            return values, {}
    except (TypeError, ValueError, OverflowError):
        pass
    values, reasons = np.array([_plain(cell) for cell in cells]), {}
    odd = {at: _spelled(str(cells[at])) for at in np.flatnonzero(np.isnan(values)).tolist()}
    decimal: str | None = "."
    if any("," in word for word in odd.values()):  # then "1.234" may be a thousand and more
        odd = {at: _spelled(str(cell)) for at, cell in enumerate(cells)}
        decimal = _decimal_mark(list(odd.values()))
    for at, word in odd.items():
        if is_blank(cells[at]):
            reasons[at] = "is empty"
        elif decimal is None and _GROUPED[","].fullmatch(word):
            reasons[at] = f"is {quoted(cells[at])}, where the comma may mark decimals or thousands"
        else:
            values[at] = _number(word, decimal or ".")
            if np.isnan(values[at]):
                reasons[at] = f"is {quoted(cells[at])}, not a number"
    return values, reasons


def _plain(cell: Any) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def _spelled(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().translate(_SPELLING)


def _decimal_mark(words: list[str]) -> str | None:
    """The mark that some cell uses in a way no thousands separator could be used."""
    numeric = [word for word in words if _NUMERIC.fullmatch(word)]
    for mark, other in (".,", ",."):
        if any(w.rfind(mark) > w.rfind(other) and not _GROUPED[mark].fullmatch(w) for w in numeric):
            return mark
    return None


def _number(word: str, decimal: str) -> float:
    whole, mark, fraction = word.partition(decimal)
    other = "," if decimal == "." else "."
    if _GROUPED[other].fullmatch(whole):
        word = whole.replace(other, "") + mark + fraction
    word = word.replace(",", ".")
    try:
        return float(word[:-1] + "e-2") if word.endswith("%") else float(word)
    except ValueError:
        return np.nan
