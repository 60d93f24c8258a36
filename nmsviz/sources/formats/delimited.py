"""CSV, TSV and rows that somebody typed."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from nmsviz.core.errors import InputError
from nmsviz.sources import numbers
from nmsviz.sources.formats import columns
from nmsviz.sources.formats.table import Table

_LOOSE = re.compile(r"[^\s,;()\[\]]+")
_BRACKETED = re.compile(r"[(\[]([-+.\de]+[, ]+){3}[-+.\de]+[)\]]")
Line = tuple[int, list[str]]


def parse(text: str, file: str) -> Table:
    """Find the separator and the header; pass over titles, comments and empty rows."""
    try:
        separator = max(["\t", ";", ",", "|", None], key=lambda mark: _fitness(text, mark))
        header, lines = _below_header(list(_lines(text, separator)))
    except csv.Error as error:
        raise InputError(f"not a readable table ({error}). Check its quotes.", file) from None
    lines = _without_remarks(lines) if header else lines
    rows, places = [cells for _, cells in lines], [number for number, _ in lines]
    as_saved = Table(header, rows, places, separator=separator)
    return _unindexed(as_saved) or _spread(as_saved) or as_saved


def _below_header(lines: list[Line]) -> tuple[list[str] | None, list[Line]]:
    for at, (_, cells) in enumerate(lines[:50]):
        if _is_header(cells):
            return cells, [line for line in lines[at + 1 :] if line[1] != cells]
    # Names that we do not know are still a header, so that the error can list them.
    first = next((at for at, (_, cells) in enumerate(lines[:50]) if _is_data(cells)), None)
    if first is None:
        named = len(lines) > 1 and len(lines[0][1]) > 3 and _are_names(lines[0][1])
        return (lines[0][1], lines[1:]) if named else (None, lines)
    above = lines[first - 1][1] if first else []
    header = above if len(above) == len(lines[first][1]) and _are_names(above) else None
    return header, [line for line in lines[:first] if _is_typo(line[1])] + lines[first:]


def _are_names(cells: list[str]) -> bool:
    return all(cell and not numbers.is_number(cell) for cell in cells[1:])


def _without_remarks(lines: list[Line]) -> list[Line]:
    """A row of units above the boxes; a total, or notes of one cell, below them."""
    first = lines[0][1] if len(lines) > 1 else ["0"]
    if not any(numbers.is_number(cell) or len(_LOOSE.findall(cell)) > 3 for cell in first):
        del lines[0]
    if lines and re.fullmatch(r"(grand )?total|sum|average|mean", lines[-1][1][0], re.I):
        lines.pop()
    while lines and sum(map(bool, lines[-1][1])) == 1 and " " in lines[-1][1][0]:
        lines.pop()
    return lines


def _unindexed(table: Table) -> Table | None:
    """Without the numbers that pandas gives to unnamed columns, and to rows."""
    header, rows = table.header, table.rows
    if len(rows) < 2:
        return None
    if header is None:
        indexed = rows[0][0] == ""
        if len(names := rows[0][indexed:]) >= 4 and _counts_up(names):
            return Table(None, [cells[indexed:] for cells in rows[1:]], table.places[1:])
    elif len(rows[0]) == len(header) + 1 and _counts_up([cells[0] for cells in rows]):
        return Table(header, [cells[1:] for cells in rows], table.places)
    return None


def _counts_up(cells: Sequence[str]) -> bool:
    return all(cell == str(number) for number, cell in enumerate(cells))


def _spread(table: Table) -> Table | None:
    """A box that is one cell, such as "[8, 2, 56, 36]", as four."""
    header = list(table.header or ())
    at = _list_column(header)
    if at is None or columns.by_name(header):
        return None

    def four(cell: str) -> list[str]:
        values = _LOOSE.findall(cell)
        return values if len(values) == 4 else [cell if values else ""] * 4

    rows = [[*c[:at], *four("".join(c[at : at + 1])), *c[at + 1 :]] for c in table.rows]
    header[at : at + 1] = (f"box{k}" for k in range(4))
    return Table(header, rows, table.places)


def _list_column(cells: list[str]) -> int | None:
    names = enumerate(map(columns.plain, cells))
    return next((at for at, name in names if columns.BOX_LIST.fullmatch(name)), None)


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
    if columns.by_name(cells):
        return True
    # A title may say "boxes" too, but names no image, class or score beside it.
    return _list_column(cells) is not None and bool(columns.roles_of(cells))


def _is_data(cells: list[str]) -> bool:
    if len(cells) > 1 and any(map(_BRACKETED.fullmatch, cells)):
        return True
    # A space inside a cell means that the real separator has not been found yet.
    return sum(numbers.is_number(cell) and " " not in cell for cell in cells) >= 4


def _is_typo(cells: list[str]) -> bool:
    """Mostly numbers, so a broken first row and not a title."""
    return 2 * sum(map(numbers.is_number, cells)) > max(sum(map(bool, cells)), 2)
