"""Rows of cells, from any kind of file, to boxes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nmsviz.core.dataset import Source
from nmsviz.core.errors import InputError, NoBoxes
from nmsviz.core.layout import Layout
from nmsviz.core.spreadsheet import unguarded
from nmsviz.sources import numbers
from nmsviz.sources.collector import Collector, Rows
from nmsviz.sources.formats import columns
from nmsviz.sources.pictures import SUFFIXES

_NEEDED = {"label": "class", "image": "image"}
# Row numbers, a class's number beside its name, and what nmsviz's own exports add.
_HARMLESS = re.compile(
    "|id|index|area|class|rank|simulated|fate|round|overlap|finalscore|removedby.*"
)


@dataclass(frozen=True)
class Table:
    header: Sequence[Any] | None
    rows: Sequence[Sequence[Any]]
    places: Sequence[int]
    unit: str = "line"
    separator: str | None = None  # if the rows are just what splitting at it gives


def label_text(cell: object) -> str:
    """A class as text: 3.0 from an array is class "3"."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else unguarded(str(cell).strip())


def read(table: Table, file: str, kind: str, out: Collector) -> None:
    if not table.rows:
        out.own_image(out.begin(Source(file, kind, unit=table.unit)), scored=None)
        return
    found, width = columns_of(table, file)
    source = out.begin(Source(file, kind, unit=table.unit))
    _note_unused(table, found, file, out)
    rows, images = Rows(), dict[tuple[str, str], int]()
    for place, cells in zip(table.places, unmerged(table, found), strict=True):
        too_long = not all(map(numbers.is_blank, cells[width:]))
        if too_long or len(cells) < (max(found.box) + 1 if table.header else width):
            message = f"has {len(cells)} values where the other rows have {width}. Correct the row."
            out.complain(source, place, message)
            continue
        row = {role: cells[at] if at < len(cells) else "" for role, at in found.roles.items()}
        name, split = key = _image_name(row), label_text(row.get("split"))
        if "image" in row and not name:
            out.complain(source, place, "names no image. Fill it in.")
            continue
        if key not in images:
            size = row.get("width"), row.get("height")
            if name:
                images[key] = out.image(name, source, *size, split)
            else:
                images[key] = out.own_image(source, "", *size, scored=None)
        box = [cells[at] for at in found.box]
        if name and all(map(numbers.is_blank, [*box, row.get("label"), row.get("score")])):
            continue  # an image with no boxes
        scored = "score" in row and columns.plain(row.get("kind")) != "truth"
        score = ("" if row["score"] is None else row["score"]) if scored else None
        crowd = columns.plain(label_text(row.get("crowd"))) in ("1", "true")
        label = out.names[label_text(row.get("label"))]
        rows.add(source, place, images[key], box, label, score, crowd)

    written = out.take(rows).written
    layout = Layout(found.order or columns.likely_order(written), columns.looks_normalised(written))
    out.revise(source, layout=layout, assumed=found.assumed)


def unmerged(table: Table, found: columns.Columns) -> Sequence[Sequence[Any]]:
    """The rows, with the blanks that merged cells leave: each image is then named just once."""
    at = found.roles.get("image")
    names = [] if at is None else [str(cell or "") for cell in _column(table, at)]
    if at is None or all(names) or len(given := [*filter(None, names)]) > len(set(given)):
        return table.rows
    rows, above = [list(row) for row in table.rows], ""
    for row in rows:
        if at < len(row):
            above = row[at] = above if numbers.is_blank(row[at]) else row[at]
    return rows


def _image_name(row: dict[str, Any]) -> str:
    """A frame's number means nothing without its video."""
    name, video = label_text(row.get("image")), label_text(row.get("video"))
    return f"{video}/{name}" if video and name.isdecimal() else name


def columns_of(table: Table, file: str) -> tuple[columns.Columns, int]:
    """What the columns mean, and how many there are."""
    if not table.header:
        width = Counter(map(len, table.rows)).most_common(1)[0][0]
        try:
            return columns.by_value([row for row in table.rows if len(row) == width]), width
        except InputError as error:
            raise NoBoxes(error.message, file, f"{table.unit} {table.places[0]}") from None
    if not (found := columns.by_name(table.header)):
        raise NoBoxes(
            f"found no box among the columns {_listed(table.header)}. "
            "Name them x1,y1,x2,y2 or x,y,w,h or cx,cy,w,h.",
            file,
        )
    roles = dict(found.roles)
    if "score" in roles and not _has_scores(table, roles["score"]):
        del roles["score"]
    if "image" in roles and all(map(numbers.is_blank, _column(table, roles["image"]))):
        del roles["image"]
    names = list(map(columns.plain, table.header))
    if (
        "name" in names
        and "label" in roles
        and all(map(numbers.is_number, _column(table, roles["label"])))
    ):
        first = str(next(_column(table, names.index("name")), ""))
        if not first.lower().endswith(SUFFIXES):  # a class's number, and its name beside it
            roles["label"] = names.index("name")
    for at in range(len(table.header)):  # file names give themselves away
        if "image" not in roles and str(next(_column(table, at), "")).lower().endswith(SUFFIXES):
            roles = {role: k for role, k in roles.items() if k != at} | {"image": at}
    return replace(found, roles=roles), len(table.header)


def _note_unused(table: Table, found: columns.Columns, file: str, out: Collector) -> None:
    """Where the class or the image is unknown, a column that was passed over may have held it."""
    used = {*found.box, *found.roles.values()}
    unused = [
        name
        for at, name in enumerate(table.header or ())
        if at not in used and not _HARMLESS.fullmatch(columns.plain(name))
    ]
    lacking = [name for role, name in _NEEDED.items() if role not in found.roles]
    if unused and lacking:
        words = (
            f"no column is known to give the {' or the '.join(lacking)}. Not used: "
            f"{_listed(unused)}. If one does, call it {' or '.join(lacking)}."
        )
        out.remark("unused-columns", words, file)


def _listed(names: Sequence[Any]) -> str:
    return ", ".join(str(name)[:20] for name in names[:12])


def _column(table: Table, at: int) -> Iterator[Any]:
    return (row[at] for row in table.rows if at < len(row))


def _has_scores(table: Table, at: int) -> bool:
    """Open Images gives its annotations a confidence of 1, which is no detector's score."""
    open_images = "isgroupof" in map(columns.plain, table.header or ())
    cells = _column(table, at)
    return not all(numbers.is_blank(cell) or (open_images and cell == "1") for cell in cells)
