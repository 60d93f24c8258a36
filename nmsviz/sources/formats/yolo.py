"""YOLO labels: `class cx cy w h`, normalised, with a score, a polygon or keypoints."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import yaml

from nmsviz.core.dataset import File, Source
from nmsviz.core.errors import InputError, quoted
from nmsviz.core.layout import Layout, Order
from nmsviz.sources import numbers
from nmsviz.sources.collector import Collector, Rows
from nmsviz.sources.files import base_name, suffix, text
from nmsviz.sources.formats.columns import NORMALISED_MAX
from nmsviz.sources.formats.table import image_name

LAYOUT = Layout(Order.CENTRE_SIZE, normalised=True)
_NAMES_FILE = re.compile(r".*\.(names|ya?ml|labels)|.*(classes|labels|names)\.txt", re.IGNORECASE)
_CLASS = re.compile(r"\d+(\.0*(e\+\d+)?)?", re.ASCII)


@dataclass(frozen=True)
class Names:
    by_number: dict[str, str]
    keypoint_values: int = 0

    def __getitem__(self, number: str) -> str:
        return self.by_number.get(number, number)


def is_names_file(file: File) -> bool:
    if not _NAMES_FILE.fullmatch(base_name(file.name)):
        return False
    # "labels.txt" may as well hold boxes.
    return suffix(file.name) != ".txt" or not re.search(
        r"(\d[\s,;]+[-\d.]+.*){2}", text(file)[:2000]
    )


def read_names(files: Iterable[File]) -> Names:
    """The class names; where several files give some, `data.yaml` wins."""
    for file in sorted(files, key=lambda f: (base_name(f.name) != "data.yaml", f.name.count("/"))):
        if suffix(file.name) not in (".yaml", ".yml"):
            lines = text(file).strip().splitlines()
            return Names({str(number): line.strip() for number, line in enumerate(lines)})
        try:
            # Everything stays text: the classes "no" and "010" are not False and 8.
            config = yaml.load(text(file), yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            place = f"line {mark.line + 1}" if mark else ""
            raise InputError("not valid YAML. Correct it.", file.name, place) from None
        names = config.get("names") if isinstance(config, dict) else None
        if isinstance(names, list | dict):
            pairs = names.items() if isinstance(names, dict) else enumerate(names)
            shape = [int(n) for n in config.get("kpt_shape", ()) if str(n).isdecimal()]
            by_number = {str(number): name for number, name in pairs if isinstance(name, str)}
            return Names(by_number, shape[0] * shape[1] if len(shape) == 2 else 0)
    return Names({})


def is_labels(content: str) -> bool:
    """Whether most of the first rows are a class number and then normalised values."""
    rows = [cells for line in content[:4000].splitlines() if (cells := line.split())][:9]
    rows = [cells for cells in rows if not cells[0].startswith("#")]
    return 2 * sum(map(_is_row, rows)) >= len(rows)


def _is_row(cells: list[str]) -> bool:
    values = numbers.parse(cells[1:5])[0]
    inside = (
        len(values) == 4 and not (abs(values) > NORMALISED_MAX).any() and (values % 1 > 0).any()
    )
    # A sixth value that is a whole number is a class: x1 y1 x2 y2 score class.
    return bool(
        inside
        and _CLASS.fullmatch(cells[0])
        and not (len(cells) == 6 and cells[5].isdigit() and cells[5] != "1")
    )


def read(content: str, file: str, names: Names, out: Collector, rows: Rows) -> None:
    source = out.begin(Source(file, "YOLO", LAYOUT))
    image = out.image(image_name(file, out), source)
    for number, line in enumerate(content.splitlines(), 1):
        cells = line.partition("#")[0].split()
        if not cells:
            continue
        if len(cells) < 5 or not _CLASS.fullmatch(cells[0]):
            out.complain(source, number, f"reads {quoted(line)}. Write: class cx cy w h.")
            continue
        label = names[cells[0] if cells[0].isdigit() else f"{float(cells[0]):.0f}"]
        values = cells[1:]
        if names.keypoint_values and len(values) >= 4 + names.keypoint_values:
            del values[4 : 4 + names.keypoint_values]
        # A tracker writes a whole-number id after the score.
        if len(values) == 6 and values[5].isdigit() and int(values[5]) > 1:
            values.pop()
        score = values.pop() if len(values) % 2 else None
        rows.add(
            source, number, image, values if len(values) == 4 else _extent(values), label, score
        )


def _extent(polygon: list[str]) -> list[float] | list[str]:
    values, reasons = numbers.parse(polygon)
    if reasons:
        return [polygon[min(reasons)]] * 4  # the row check will name it
    low, high = values.reshape(-1, 2).min(axis=0), values.reshape(-1, 2).max(axis=0)
    return [*(low + high) / 2, *(high - low)]
