"""A dataset as one COCO file."""

from math import isnan
from typing import Any

import msgspec
import numpy as np

from nmsviz.core.arrays import Flags
from nmsviz.core.dataset import Dataset
from nmsviz.core.layout import corner_and_size
from nmsviz.sources.writers.common import Output, class_order, lost, plain, unique_names


def write(dataset: Dataset) -> Output:
    images, names = dataset.images, class_order(dataset)
    declared = dataset.classes if "COCO" in dataset.formats else {}
    categories = dict(zip(names, _ids([declared.get(name, name) for name in names]), strict=True))
    image_ids = _ids(list(images.ids))
    unscaled = np.isin(np.arange(len(images)), dataset.image[dataset.unscaled])
    description = "Simulated boxes." if dataset.boxes.simulated.any() else "Written by nmsviz."
    content = {
        "info": {"description": description},
        "licenses": [],
        "images": _images(dataset, image_ids, unscaled),
        "categories": [{"id": number, "name": name} for name, number in categories.items()],
        "annotations": _annotations(dataset, image_ids, categories),
    }
    words = (
        "{} images have no known size, "
        'so their boxes stay between 0 and 1 and they are marked "normalised".'
    )
    return Output(msgspec.json.encode(content), lost(unscaled, words))


def _ids(own: list[str]) -> list[int]:
    """The ids that things have, if all are different whole numbers; else a count from 1."""
    numbers = [int(key) for key in own if key.isdecimal() and len(key) < 16]
    return numbers if len(set(numbers)) == len(own) else list(range(1, len(own) + 1))


def _images(dataset: Dataset, ids: list[int], unscaled: Flags) -> list[dict[str, Any]]:
    images, names, entries = dataset.images, unique_names(dataset), []
    for at, (width, height) in enumerate(images.sizes.tolist()):
        entry: dict[str, Any] = {"id": ids[at], "file_name": names[at]}
        if not isnan(width):
            entry |= {"width": plain(width), "height": plain(height)}
        if images.splits[at]:
            entry["split"] = images.splits[at]
        if unscaled[at]:
            entry["normalised"] = True
        entries.append(entry)
    return entries


def _annotations(
    dataset: Dataset, image_ids: list[int], categories: dict[str, int]
) -> list[dict[str, Any]]:
    boxes = dataset.boxes
    xywh = corner_and_size(boxes.xyxy).round(10)
    areas = np.where(np.isnan(boxes.areas), np.abs(xywh[:, 2] * xywh[:, 3]).round(10), boxes.areas)
    columns = (dataset.image, boxes.labels, xywh, areas, boxes.crowd.astype(int))
    rows = zip(*(column.tolist() for column in columns), strict=True)
    annotations = [
        {"id": number, "image_id": image_ids[image], "category_id": categories[label],
         "bbox": box, "area": area, "iscrowd": crowd}
        for number, (image, label, box, area, crowd) in enumerate(rows, 1)
    ]  # fmt: skip
    for at in np.flatnonzero(~boxes.truth).tolist():
        annotations[at]["score"] = float(boxes.scores[at])
    return annotations
