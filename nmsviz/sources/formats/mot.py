"""MOTChallenge: frame, id, left, top, width, height, confidence, then two or three more values."""

from nmsviz.core.dataset import Source
from nmsviz.core.errors import quoted
from nmsviz.core.layout import Layout, Order
from nmsviz.sources import numbers
from nmsviz.sources.collector import Collector, Rows


def _cells(line: str) -> list[str]:
    return line.replace(",", " ").split()


def is_row(line: str) -> bool:
    cells = _cells(line)
    counts = len(cells) in (7, 9, 10) and cells[0].isdecimal() and cells[1].lstrip("-").isdecimal()
    return counts and line.count(",") >= 6 and all(map(numbers.is_number, cells))


def read(content: str, file: str, out: Collector, rows: Rows) -> None:
    source = out.begin(Source(file, "MOT", Layout(Order.CORNER_SIZE)))
    lines = [
        (n, cells) for n, line in enumerate(content.splitlines(), 1) if (cells := _cells(line))
    ]
    *folders, name = file.removesuffix(".gz").rsplit(".", 1)[0].split("/")
    # In the truth, the seventh value is a flag: 0 means that the box does not count.
    flags = all(c[6:7] in (["0"], ["1"]) and c[1] != "-1" for _, c in lines if len(c) > 6)
    truth = name == "gt" or (name != "det" and flags)
    sequence = "".join([f for f in folders if f != name][-1:]) if name in ("gt", "det") else name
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
