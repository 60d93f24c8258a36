"""A dataset as a YOLO folder, with its `data.yaml`."""

from math import isnan

import numpy as np
import yaml

from nmsviz.core.arrays import Floats
from nmsviz.core.dataset import Dataset
from nmsviz.sources.sizes import misdeclared
from nmsviz.sources.writers import common
from nmsviz.sources.writing import safe


def cells(number: int | str, box: Floats, score: float = np.nan) -> list[str]:
    """One row. `box` is normalised corners."""
    values = [*(box[:2] + box[2:]) / 2, *(box[2:] - box[:2])]
    row = [str(number), *(f"{value:.9g}" for value in values)]
    return row if isnan(score) else [*row, repr(float(score))]


def write(dataset: Dataset) -> common.Output:
    boxes, images, names = dataset.boxes, dataset.images, _names(dataset)
    number, labels = {name: k for k, name in enumerate(names)}, boxes.labels
    corners = common.normalised_corners(dataset, "YOLO")
    scores = np.where(boxes.truth, np.nan, boxes.scores)
    stems, losses = common.file_stems(dataset)
    tree = common.picture_files(dataset, "images", stems)
    for at, stem in enumerate(stems):
        these = dataset.on_image(at)
        if images.labels[at] or len(these):
            rows = (cells(number[labels[box]], corners[box], scores[box]) for box in these)
            tree[f"labels/{stem}.txt"] = "".join(" ".join(row) + "\n" for row in rows).encode()
    splits = {split: f"images/{safe(split)}" for split in dict.fromkeys(images.splits) if split}
    config = (splits or {"train": "images", "val": "images"}) | {"names": dict(enumerate(names))}
    spelled = yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
    tree["data.yaml"] = spelled.encode("utf-8", "replace")
    missing = np.array([file is None for file in images.files], bool)
    losses += common.lost(
        boxes.crowd, "YOLO has no crowd flag: {} crowd regions became ordinary boxes."
    )
    losses += common.lost(
        missing & ~np.isnan(images.sizes[:, 0]),
        "YOLO takes sizes from the pictures, and {} are missing. Put them in images/.",
    )
    losses += common.lost(
        misdeclared(images, np.unique(dataset.image)),
        "Some pictures ({}) do not have the size that their labels declare, and the boxes were "
        "divided by the declared one. nmsviz audit lists them.",
    )
    return common.Output(tree, losses)


def _names(dataset: Dataset) -> list[str]:
    """By class number. Classes that are only numbers keep them."""
    names = common.class_order(dataset)
    numbers = all(name.isdecimal() and len(name) < 5 and name == str(int(name)) for name in names)
    if names and numbers and not dataset.classes:
        return [str(number) for number in range(int(names[-1]) + 1)]
    return names
