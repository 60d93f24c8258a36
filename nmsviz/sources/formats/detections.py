"""A text file for each image, as mAP scripts want it: `class [score] left top right bottom`."""

from nmsviz.core.dataset import Source
from nmsviz.core.errors import quoted
from nmsviz.sources import numbers
from nmsviz.sources.collector import Collector, Rows

TITLE = "text rows"


def _is_fraction(cell: str) -> bool:
    return cell.replace(",", ".").startswith(("0.", "1.0", ".")) or "e-" in cell


def _split(line: str) -> tuple[str, list[str]]:
    """The class, which may hold spaces, and the numbers."""
    cells = line.split()
    words = next((k for k in range(1, len(cells)) if numbers.is_number(cells[k])), len(cells))
    return " ".join(cells[:words]), cells[words:]


def is_row(line: str) -> bool:
    name, values = _split(line)
    if len(values) not in (4, 5) or not all(map(numbers.is_number, values)) or "," in name:
        return False
    # With a number first, "x1 y1 x2 y2 score [class]" must be ruled out.
    return not numbers.is_number(name) or (name.isdigit() and not _is_fraction(values[3]))


def read(content: str, file: str, out: Collector, rows: Rows) -> None:
    source = out.begin(Source(file, TITLE, assumed=True))
    lines = [(n, *_split(line)) for n, line in enumerate(content.splitlines(), 1) if line.strip()]
    image = out.own_image(source, scored=len(lines[0][2]) == 5 if lines else None)
    scored = [values for _, _, values in lines if len(values) == 5]
    last = sum(_is_fraction(v[4]) - _is_fraction(v[0]) for v in scored) > 0
    for number, name, values in lines:
        if len(values) not in (4, 5):
            words = f"reads {quoted(' '.join([name, *values]))}. Write: class [score] x1 y1 x2 y2."
            out.complain(source, number, words, image)
            continue
        score = values.pop(4 if last else 0) if len(values) == 5 else None
        rows.add(source, number, image, values, out.names[name], score)
