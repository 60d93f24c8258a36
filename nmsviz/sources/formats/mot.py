"""MOTChallenge: frame, id, left, top, width, height, confidence, then two or three more values."""

import re

from nmsviz.core.dataset import Source
from nmsviz.core.errors import quoted
from nmsviz.core.layout import Layout, Order
from nmsviz.sources import numbers
from nmsviz.sources.collector import Collector, Rows


def _cells(line: str) -> list[str]:
    cells = re.split(r"\s*[,;\t]\s*", line.replace('"', "").replace("−", "-").strip(" ,;\t"))
    return [cell.removesuffix(".0") for cell in cells]


def is_row(line: str) -> bool:
    cells = _cells(line)
    counts = len(cells) in (7, 9, 10) and cells[0].isdecimal() and cells[1].lstrip("-").isdecimal()
    return counts and all(map(numbers.is_number, cells))


def read(content: str, file: str, out: Collector, rows: Rows) -> None:
    source = out.begin(Source(file, "MOT", Layout(Order.CORNER_SIZE)))
    lines = [(n, _cells(line)) for n, line in enumerate(content.splitlines(), 1)]
    lines = [(n, c) for n, c in lines if any(map(numbers.is_number, c))]  # not titles or empty rows
    *folders, name = file.removesuffix(".gz").rsplit(".", 1)[0].split("/")
    # In the truth, the seventh value is a flag: 0 means that the box does not count.
    flags = all(c[6] in ("0", "1") and c[1] != "-1" for _, c in lines if len(c) > 6)
    truth = name == "gt" or (name != "det" and flags)
    sequence = name  # a tracker's results; the others lie in SEQUENCE/gt/ and SEQUENCE/det/
    if name in ("gt", "det"):
        sequence = "".join(folders[-2:-1]) if folders[-1:] == [name] else ""
    frames: dict[str, int] = {}
    for number, cells in lines:
        if len(cells) < 7 or not (cells[0].isdecimal() and len(cells[0]) < 10):
            words = f"reads {quoted(','.join(cells))}. Write: frame,id,left,top,width,height,conf."
            out.complain(source, number, words)
            continue
        if cells[0] not in frames:
            frame = f"{sequence}/{int(cells[0]):06}.jpg".lstrip("/")
            frames[cells[0]] = out.image(frame, source, scope=sequence)
        label = out.names[cells[7]] if truth and len(cells) == 9 else ""
        score, ignored = None if truth else cells[6], truth and cells[6] == "0"
        rows.add(source, number, frames[cells[0]], cells[2:6], label, score, ignored)
