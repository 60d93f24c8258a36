"""keras-yolo3: a line for each image, `path x1,y1,x2,y2,class …`."""

import re

from nmsviz.core.dataset import Source
from nmsviz.core.errors import quoted
from nmsviz.sources.collector import Collector, Rows
from nmsviz.sources.pictures import SUFFIXES

_PATH = re.compile(rf"(.*?(?:{'|'.join(map(re.escape, SUFFIXES))}))(?:\s+|$)", re.IGNORECASE)


def is_row(line: str) -> bool:
    path = _PATH.match(line)
    return bool(path and line[path.end() :].partition(" ")[0].count(",") == 4)


def read(content: str, file: str, out: Collector, rows: Rows) -> None:
    source = out.begin(Source(file, "keras-yolo3"))
    for number, line in enumerate(map(str.strip, content.splitlines()), 1):
        if not (path := _PATH.match(line)):
            if line:
                out.complain(source, number, f"reads {quoted(line)}. Start with a picture's path.")
            continue
        image = out.image(path[1], source)
        for box in line[path.end() :].split():
            if len(cells := box.split(",")) == 5:
                rows.add(source, number, image, cells[:4], out.names[cells[4]])
            else:
                out.complain(source, number, f"has {quoted(box)}. Write: x1,y1,x2,y2,class.", image)
