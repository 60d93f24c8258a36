"""CSV, TSV and rows that somebody typed."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from nmsviz.core.errors import InputError
from nmsviz.sources import numbers
from nmsviz.sources.formats import columns
from nmsviz.sources.formats.table import Table

_LOOSE = re.compile(r"[^\s,;()\[\]]+")
Line = tuple[int, list[str]]


def parse(text: str, file: str) -> Table:
    """Find the separator and the header; pass over titles, comments and empty rows."""
    try:
        separator = max(["\t", ";", ",", "|", None], key=lambda mark: _fitness(text, mark))
        lines = list(_lines(text, separator))
    except csv.Error as error:
        raise InputError(f"not a readable table ({error}). Check its quotes.", file) from None
    header = None
    for at, (_, cells) in enumerate(lines[:50]):
        if _is_header(cells):
            header, lines = cells, [line for line in lines[at + 1 :] if line[1] != cells]
            break
    else:
        first = next((at for at, (_, cells) in enumerate(lines[:50]) if _is_data(cells)), 0)
        if first and len(lines[first - 1][1]) == len(lines[first][1]):
            above = lines[first - 1][1]
            if not any(numbers.is_number(cell) or not cell for cell in above[1:]):
                header = above  # names that we do not know: the error will list them
        lines = [line for line in lines[:first] if _is_typo(line[1])] + lines[first:]
    if header and len(lines) > 1 and not any(map(numbers.is_number, lines[0][1])):
        del lines[0]  # units
    if header and lines and re.fullmatch(r"(grand )?total|sum|average|mean", lines[-1][1][0], re.I):
        lines.pop()
    # A note below the table is one cell of words.
    while header and lines and sum(map(bool, lines[-1][1])) == 1 and " " in lines[-1][1][0]:
        lines.pop()
    if header is None and len(lines) > 1:
        indexed = lines[0][1][0] == ""  # pandas numbers unnamed columns, and by default rows too
        names = lines[0][1][indexed:]
        if len(names) >= 4 and names == [str(k) for k in range(len(names))]:
            lines = [(number, cells[indexed:]) for number, cells in lines[1:]]
    return Table(header, [cells for _, cells in lines], [number for number, _ in lines])


def _lines(text: str, separator: str | None) -> Iterator[Line]:
    stream = io.StringIO(text, newline=None)
    if separator is None:
        found = ((number, _LOOSE.findall(line)) for number, line in enumerate(stream, 1))
    else:
        reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
        found = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    for number, cells in found:
        if cells and cells[0].startswith("#"):
            cells = cells[cells[0] == "#" and separator is None :]
            if _is_header(cells):  # numpy.savetxt writes its header as a comment
                yield number, cells
            elif not numbers.is_number(cells[0].lstrip("# ") if cells else "") and _is_data(cells):
                yield number, cells  # a name that starts with #
        elif any(cells) and not cells[0].startswith("```"):
            yield number, cells


def _fitness(text: str, separator: str | None) -> tuple[bool, bool, int]:
    lines = [cells for _, cells in islice(_lines(text[:20_000], separator), 50)]
    header, data = any(map(_is_header, lines)), any(map(_is_data, lines))
    # Where no separator works, the one that splits most gives the truest error.
    return header, data, 0 if header or data else sum(map(len, lines))


def _is_header(cells: list[str]) -> bool:
    return columns.by_name(cells) is not None


def _is_data(cells: list[str]) -> bool:
    # A space inside a cell means that the real separator has not been found yet.
    return sum(numbers.is_number(cell) and " " not in cell for cell in cells) >= 4


def _is_typo(cells: list[str]) -> bool:
    """Mostly numbers, so a broken first row and not a title."""
    return 2 * sum(map(numbers.is_number, cells)) > max(sum(map(bool, cells)), 2)
