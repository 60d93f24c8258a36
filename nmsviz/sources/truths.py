"""Labels that carry a score, as in a dataset that a model helped to label."""

from dataclasses import replace

import numpy as np

from nmsviz.core.arrays import Flags, Floats, Ints, kernel
from nmsviz.core.dataset import Dataset
from nmsviz.core.overlap import FLOAT64, overlap
from nmsviz.sources.naming import folder

_SAMPLE = 300
_A_FILE_AN_IMAGE = ("YOLO", "Pascal VOC", "LabelMe", "KITTI")


def scored_labels(dataset: Dataset) -> Flags:
    """Scored boxes that are filed among the truths, and lie on hardly any of them.

    A detector's candidates would lie on most.
    """
    boxes, nothing = dataset.boxes, np.zeros(len(dataset.boxes), bool)
    if boxes.truth.all() or not boxes.truth.any() or dataset.saved is not None:
        return nothing
    shelves = [
        (source.format, folder(source.file) if source.format in _A_FILE_AN_IMAGE else source.file)
        for source in dataset.sources
    ]
    codes = {shelf: code for code, shelf in enumerate(dict.fromkeys(shelves))}
    shelf = np.array([*map(codes.__getitem__, shelves), -1])[boxes.source]
    among_truths = np.bincount(shelf[boxes.truth] + 1, minlength=len(codes) + 1)[1:] > 0
    suspects = np.append(among_truths, False)[shelf] & ~boxes.truth & ~boxes.simulated
    # A table's column and Label Studio's keys say which boxes are predictions.
    stated = [source.format in ("table", "JSON rows", "Label Studio") for source in dataset.sources]
    suspects &= ~np.array([*stated, True])[boxes.source]
    if not suspects.any():
        return nothing
    truths = np.flatnonzero(boxes.truth & np.isin(dataset.image, dataset.image[suspects]))
    sample = truths[:: len(truths) // _SAMPLE + 1].tolist()
    covered = sum(
        _covered(boxes.xyxy, truth, dataset.on_image(dataset.image[truth]), suspects)
        for truth in sample
    )
    return suspects if 5 * covered <= len(sample) else nothing


def as_truths(dataset: Dataset, these: Flags) -> Dataset:
    if not these.any():
        return dataset
    return replace(dataset, boxes=replace(dataset.boxes, truth=dataset.boxes.truth | these))


@kernel
def _covered(xyxy: Floats, truth: int, others: Ints, suspects: Flags) -> bool:
    a = (xyxy[truth, 0], xyxy[truth, 1], xyxy[truth, 2], xyxy[truth, 3])
    for i in others:
        b = (xyxy[i, 0], xyxy[i, 1], xyxy[i, 2], xyxy[i, 3])
        if suspects[i] and overlap(a, b, 0.0, FLOAT64, False) >= 0.5:
            return True
    return False
