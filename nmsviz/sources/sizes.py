"""Image sizes that the labels do not state."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from nmsviz.core.dataset import Dataset
from nmsviz.core.errors import InputError
from nmsviz.sources.pictures import Picture


def measured(dataset: Dataset, fallback: tuple[float, float] | None = None) -> Dataset:
    """Fill in unknown sizes from the pictures' headers, else with `fallback` if it is given."""
    unknown = np.flatnonzero(np.isnan(dataset.images.sizes[:, 0]))
    if not len(unknown):
        return dataset
    if fallback is not None and not (
        len(fallback) == 2 and all(0 < side < 1e9 for side in fallback)
    ):
        raise InputError(f"The image size is {fallback}; give a width and a height in pixels.")
    sizes = dataset.images.sizes.copy()
    sizes[unknown] = fallback or np.nan
    for image in unknown.tolist():
        if file := dataset.images.files[image]:
            with suppress(InputError):  # the audit reports damaged pictures
                picture = Picture.of(file)
                sizes[image] = picture.width, picture.height
    scale = np.where(dataset.unscaled[:, None], np.nan_to_num(sizes[dataset.image], nan=1), 1)
    boxes = replace(dataset.boxes, xyxy=dataset.boxes.xyxy * np.tile(scale, 2))
    return replace(dataset, boxes=boxes, images=replace(dataset.images, sizes=sizes))
