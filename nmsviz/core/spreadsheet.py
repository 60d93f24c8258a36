"""CSV that spreadsheets open as it was meant."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """With the byte-order mark that Excel needs, and text that it would run kept as text."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(header)
    writer.writerows([guarded(c) if isinstance(c, str) else c for c in row] for row in rows)
    return buffer.getvalue().encode("utf-8-sig", "replace")


def guarded(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """Without the apostrophe that `guarded` puts before a formula."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
