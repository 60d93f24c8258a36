"""KITTI: type, truncated, occluded, alpha, the corners, seven 3D values, perhaps a score."""

from nmsviz.core.dataset import Source
from nmsviz.sources import numbers
from nmsviz.sources.collector import Collector, Rows


def is_row(line: str) -> bool:
    cells = line.split()
    return len(cells) in (15, 16) and [*map(numbers.is_number, cells)] == [False] + [True] * len(
        cells[1:]
    )


def read(content: str, file: str, out: Collector, rows: Rows) -> None:
    source = out.begin(Source(file, "KITTI"))
    lines = [
        (n, cells) for n, line in enumerate(content.splitlines(), 1) if (cells := line.split())
    ]
    image = out.own_image(source, scored=len(lines[0][1]) == 16 if lines else None)
    for number, cells in lines:
        if len(cells) not in (15, 16):
            words = f"has {len(cells)} values; KITTI rows have 15, or 16 with a score."
            out.complain(source, number, words, image)
            continue
        score = cells[15] if len(cells) == 16 else None
        # Like a crowd, a DontCare region is no object to find.
        rows.add(source, number, image, cells[4:8], cells[0], score, cells[0] == "DontCare")
