"""Image sizes that the labels do not state."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from nmsviz.core.arrays import Flags, Ints
from nmsviz.core.dataset import Dataset, Images
from nmsviz.core.errors import InputError
from nmsviz.core.progress import Progress, silent
from nmsviz.sources.pictures import header_of


def measured(
    dataset: Dataset,
    fallback: tuple[float, float] | None = None,
    only: Ints | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Fill in unknown sizes from the pictures' headers, else with `fallback` if it is given."""
    unknown = np.flatnonzero(np.isnan(dataset.images.sizes[:, 0])) if only is None else only
    if not len(unknown):
        return dataset
    if fallback is not None and not (
        len(fallback) == 2 and all(0 < side < 1e9 for side in fallback)
    ):
        raise InputError(f"The image size is {fallback}; give a width and a height in pixels.")
    sizes = dataset.images.sizes.copy()
    sizes[unknown] = fallback or np.nan
    for done, image in enumerate(unknown.tolist()):
        if file := dataset.images.files[image]:
            if done % 500 == 0:
                progress("Measuring pictures", done, len(unknown))
            with suppress(InputError):  # the audit reports damaged pictures
                sizes[image] = header_of(file).size
    scale = np.where(dataset.unscaled[:, None], np.nan_to_num(sizes[dataset.image], nan=1), 1)
    boxes = replace(dataset.boxes, xyxy=dataset.boxes.xyxy * np.tile(scale, 2))
    return replace(dataset, boxes=boxes, images=replace(dataset.images, sizes=sizes))


def misdeclared(images: Images, among: Ints) -> Flags:
    """For each image, whether it is one of `among` and its picture has another size than stated."""
    wrong = np.zeros(len(images), bool)
    for image in among[images.declared[among]].tolist():
        if file := images.files[image]:
            with suppress(InputError):
                picture, stated = header_of(file), tuple(images.sizes[image])
                wrong[image] = stated != picture.size and not picture.is_turned_from(stated)
    return wrong
