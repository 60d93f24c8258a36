"""YOLO labels: `class cx cy w h`, normalised, with a score, a polygon or keypoints."""

import re

from nmsviz.core.dataset import Source
from nmsviz.core.errors import quoted
from nmsviz.core.layout import Layout, Order
from nmsviz.sources import numbers
from nmsviz.sources.collector import Collector, Rows
from nmsviz.sources.formats.columns import NORMALISED_MAX
from nmsviz.sources.formats.shapes import extent

LAYOUT = Layout(Order.CENTRE_SIZE, normalised=True)
CLASS = re.compile(r"-?\d{1,9}(\.0*(e\+0\d)?)?", re.ASCII)


def is_row(line: str) -> bool:
    """A class number, then normalised values."""
    cells = line.split()
    values = numbers.parse(cells[1:5])[0]
    inside = len(values) == 4 and (abs(values) <= NORMALISED_MAX).all() and (values % 1 > 0).any()
    # A sixth value that is a whole number is a class: x1 y1 x2 y2 score class.
    classed = len(cells) == 6 and cells[5].isdigit() and cells[5] != "1"
    return bool(inside and CLASS.fullmatch(cells[0]) and not classed)


def parts(values: list[str], keypoint_values: int) -> tuple[int, str | None]:
    """How many of the values after the class give the box or the polygon, and the score."""
    if keypoint_values and len(values) >= 4 + keypoint_values:
        return 4, next(iter(values[4 + keypoint_values :]), None)
    # A tracker writes a whole-number id after the score.
    if len(values) == 6 and values[5].isdecimal() and values[5].strip("0") not in ("", "1"):
        return 4, values[4]
    return len(values) & ~1, values[-1] if len(values) % 2 else None


def cells_of(line: str) -> list[str]:
    cells = line.partition("#")[0].split()
    if "," not in line:
        return cells
    separated = re.split(r"\s*,\s*", " ".join(cells))
    return separated if len(cells) < 5 or cells[0].endswith(",") else cells  # or decimal commas


def read(content: str, file: str, out: Collector, rows: Rows) -> None:
    source, names = out.begin(Source(file, "YOLO", LAYOUT)), out.names
    texts = content.splitlines()
    lines = list(map(cells_of, texts))
    first = next((cells for cells in lines if cells), [])
    scored = parts(first[1:], names.keypoint_values)[1] is not None
    image, commas = out.own_image(source, scored=scored if first else None), "," in content
    for number, cells in enumerate(lines, 1):
        if len(cells) == 5 and cells[0] in names.by_number and not commas:  # nearly every row
            rows.add(source, number, image, cells[1:], names.by_number[cells[0]])
            continue
        numbered = len(cells) >= 5 and CLASS.fullmatch(cells[0])
        if numbered or (len(cells) >= 5 and cells[0] in names.by_number.values()):
            count, score = parts(cells[1:], names.keypoint_values)
            box = cells[1:5] if count == 4 else _centred(extent(cells[1 : 1 + count]))
            label = names[f"{float(cells[0]):.0f}"] if numbered else cells[0]
            rows.add(source, number, image, box, label, score)
            if not numbered or "," in texts[number - 1].partition("#")[0]:
                words = f"reads {quoted(texts[number - 1].strip())}."
                out.remark("spelling", words, file, f"line {number}", image)
        elif any(cells):
            words = f"reads {quoted(' '.join(cells))}. Write: class cx cy w h."
            out.complain(source, number, words, image)


def _centred(box: list[float] | list[str]) -> list[float] | list[str]:
    if isinstance(box[0], str):
        return box
    x1, y1, x2, y2 = map(float, box)
    return [(x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1]
