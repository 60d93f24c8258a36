"""A Dataset in another format, with a list of what that format cannot hold."""

import numpy as np

from nmsviz.core.arrays import Flags
from nmsviz.core.dataset import Dataset
from nmsviz.core.errors import InputError, quoted
from nmsviz.sources.files import base_name
from nmsviz.sources.naming import stem
from nmsviz.sources.writers import coco, table, voc, yolo
from nmsviz.sources.writers.common import Output, lost

BY_EXTENSION = {".json": "coco", ".csv": "csv"}
_WRITERS = {"coco": coco.write, "yolo": yolo.write, "voc": voc.write, "csv": table.write}


def convert(dataset: Dataset, to: str) -> Output:
    if to.lower() not in _WRITERS:
        raise InputError(f"Cannot write {quoted(to)}. Choose from {', '.join(_WRITERS)}.")
    unknown = _with_unreadable_labels(dataset)
    content, losses = _WRITERS[to.lower()](dataset.without_images(unknown))
    losses += lost(unknown, "Images whose label file cannot be read are left out ({}).")
    if to.lower() != "voc":
        losses += lost(dataset.boxes.difficult, 'Objects marked "difficult" lose that mark ({}).')
    if set(dataset.formats) - {"table", "keras-yolo3", "text rows"}:
        losses.append(
            "Only boxes are converted: any polygons, keypoints or other attributes are not."
        )
    if problems := dataset.problems:
        losses.append(
            f"Unreadable rows and files are left out ({len(problems):,}), first {problems[0]}"
        )
    return Output(content, losses)


def _with_unreadable_labels(dataset: Dataset) -> Flags:
    """Written out, these images would pass for background."""
    files = (base_name(problem.file) for problem in dataset.problems if problem.row < 0)
    broken = {stem(name.rpartition(".")[0]) for name in files}
    rows = zip(dataset.images.names, dataset.images.labels, strict=True)
    return np.array([not labels and stem(name) in broken for name, labels in rows], bool)
