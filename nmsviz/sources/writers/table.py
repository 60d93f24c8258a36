"""A dataset as CSV: a row for each box, then one for each image that has none."""

from math import isnan
from typing import Any

import numpy as np

from nmsviz.core.dataset import Dataset
from nmsviz.core.spreadsheet import to_csv
from nmsviz.sources.formats.voc import CORNERS
from nmsviz.sources.writers.common import Output, normalised_corners, plain, unique_names


def write(dataset: Dataset) -> Output:
    boxes, images = dataset.boxes, dataset.images
    xyxy, losses = boxes.xyxy, []
    if dataset.unscaled.any():
        xyxy = normalised_corners(dataset, "A table of normalised boxes")
        losses.append("Some image sizes are unknown, so all boxes are written between 0 and 1.")

    of_boxes: dict[str, list[Any]] = {"class": boxes.labels.tolist()}
    for name, column in zip(CORNERS, xyxy.round(10).T.tolist(), strict=True):
        of_boxes[name] = list(map(plain, column))
    if not boxes.truth.all():
        scores = zip(boxes.truth.tolist(), boxes.scores.tolist(), strict=True)
        of_boxes["score"] = ["" if truth else score for truth, score in scores]
        if boxes.truth.any():
            of_boxes["kind"] = np.where(boxes.truth, "truth", "candidate").tolist()
    for name, flags in (("iscrowd", boxes.crowd), ("simulated", boxes.simulated)):
        if flags.any():
            of_boxes[name] = flags.astype(int).tolist()

    empty = np.setdiff1d(np.arange(len(images)), dataset.image).tolist()
    image, names = [*dataset.image.tolist(), *empty], unique_names(dataset)
    table: dict[str, list[Any]] = {"filename": [names[at] for at in image]}
    for name, sides in zip(("width", "height"), images.sizes.T.tolist(), strict=True):
        table[name] = ["" if isnan(sides[at]) else plain(sides[at]) for at in image]
    table |= {name: column + [""] * len(empty) for name, column in of_boxes.items()}
    if any(images.splits):
        table["split"] = [images.splits[at] for at in image]
    return Output(to_csv(list(table), zip(*table.values(), strict=True)), losses)
