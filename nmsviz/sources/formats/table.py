"""Rows of cells, from any kind of file, to boxes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nmsviz.core.dataset import Source
from nmsviz.core.errors import InputError, NoBoxes
from nmsviz.core.layout import Layout
from nmsviz.core.spreadsheet import unguarded
from nmsviz.sources import numbers
from nmsviz.sources.collector import Collector, Rows
from nmsviz.sources.formats import columns


@dataclass(frozen=True)
class Table:
    header: Sequence[Any] | None
    rows: Sequence[Sequence[Any]]
    places: Sequence[int]
    unit: str = "line"


def label_text(cell: object) -> str:
    """A class as text: 3.0 from an array is class "3"."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else unguarded(str(cell).strip())


def read(table: Table, file: str, kind: str, out: Collector) -> None:
    if not table.rows:
        out.own_image(out.begin(Source(file, kind, unit=table.unit)), scored=None)
        return
    found, width = _columns(table, file)
    source = out.begin(Source(file, kind, unit=table.unit))
    roles = dict(found.roles)
    if "score" in roles and not _has_scores(table, roles["score"]):
        del roles["score"]

    rows, images = Rows(), dict[tuple[str, str], int]()
    for place, cells in zip(table.places, table.rows, strict=True):
        too_long = not all(map(numbers.is_blank, cells[width:]))
        if too_long or len(cells) < (max(found.box) + 1 if table.header else width):
            message = f"has {len(cells)} values where the other rows have {width}. Correct the row."
            out.complain(source, place, message)
            continue
        row = {role: cells[at] if at < len(cells) else "" for role, at in roles.items()}
        name = label_text(row.get("image")), label_text(row.get("split"))
        if name not in images:
            size = row.get("width"), row.get("height")
            images[name] = (
                out.image(name[0], source, *size, name[1])
                if name[0]
                else out.own_image(source, "", *size, scored=None)
            )
        box = [cells[at] for at in found.box]
        if "image" in roles and all(
            map(numbers.is_blank, [*box, row.get("label"), row.get("score")])
        ):
            continue  # an image with no boxes
        scored = "score" in row and columns.plain(row.get("kind")) != "truth"
        score = ("" if row["score"] is None else row["score"]) if scored else None
        crowd = columns.plain(label_text(row.get("crowd"))) in ("1", "true")
        rows.add(
            source, place, images[name], box, out.names[label_text(row.get("label"))], score, crowd
        )

    written = out.take(rows).written
    layout = Layout(found.order or columns.likely_order(written), columns.looks_normalised(written))
    out.revise(source, layout=layout, assumed=found.assumed)


def _columns(table: Table, file: str) -> tuple[columns.Columns, int]:
    if table.header:
        if found := columns.by_name(table.header):
            return found, len(table.header)
        names = ", ".join(str(name)[:20] for name in table.header[:12])
        raise NoBoxes(
            f"found no box among the columns {names}. "
            "Name them x1,y1,x2,y2 or x,y,w,h or cx,cy,w,h.",
            file,
        )
    width = Counter(map(len, table.rows)).most_common(1)[0][0]
    try:
        return columns.by_value([row for row in table.rows if len(row) == width]), width
    except InputError as error:
        raise NoBoxes(error.message, file, f"{table.unit} {table.places[0]}") from None


def _has_scores(table: Table, at: int) -> bool:
    """Open Images gives its annotations a confidence of 1, which is no detector's score."""
    open_images = "isgroupof" in map(columns.plain, table.header or ())
    cells = (row[at] for row in table.rows if at < len(row))
    return not all(numbers.is_blank(cell) or (open_images and cell == "1") for cell in cells)
