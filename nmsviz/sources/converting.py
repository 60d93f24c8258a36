"""A Dataset in another format, with a list of what that format cannot hold."""

from nmsviz.core.dataset import Dataset
from nmsviz.core.errors import InputError, quoted
from nmsviz.sources.writers import coco, table, voc, yolo
from nmsviz.sources.writers.common import Output

BY_EXTENSION = {".json": "coco", ".csv": "csv"}
_WRITERS = {"coco": coco.write, "yolo": yolo.write, "voc": voc.write, "csv": table.write}


def convert(dataset: Dataset, to: str) -> Output:
    if to.lower() not in _WRITERS:
        raise InputError(f"Cannot write {quoted(to)}. Choose from {', '.join(_WRITERS)}.")
    content, losses = _WRITERS[to.lower()](dataset)
    if set(dataset.formats) - {"table", "keras-yolo3", "text rows"}:
        losses.append(
            "Only boxes are converted: any polygons, keypoints or other attributes are not."
        )
    if problems := dataset.problems:
        losses.append(
            f"{len(problems):,} unreadable rows or files are left out, first {problems[0]}"
        )
    return Output(content, losses)
