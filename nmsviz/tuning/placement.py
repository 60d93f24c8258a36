"""Noticing candidates that lie on the truths only when their numbers are read another way."""

from collections.abc import Iterator

import numpy as np

from nmsviz.core.arrays import Floats, Ints
from nmsviz.core.dataset import Dataset
from nmsviz.core.errors import InputError
from nmsviz.core.layout import Layout, Order
from nmsviz.tuning.matching import nearest, side

_INPUT_SIDES = (300, 320, 416, 512, 608, 640, 800, 1024, 1280)
_ENOUGH, _CLOSE = 0.25, 0.7  # a share of the confident candidates, and the IoU at which they fit


class LayoutMismatch(InputError):
    """`layout` is how to read the candidates."""

    def __init__(self, problem: str, layout: Layout) -> None:
        super().__init__(f"{problem} Add --layout {layout.order} to read them that way.")
        self.problem, self.layout = problem, layout


def confident(dataset: Dataset, each: int) -> tuple[Ints, Ints]:
    """The best candidates, about `each` for every truth, and the truths: by image, best first."""
    boxes = dataset.boxes
    truths, found = np.flatnonzero(boxes.truth & ~boxes.crowd), np.flatnonzero(~boxes.truth)
    if len(found) > (enough := each * len(truths) + 100):
        found = found[np.argpartition(-boxes.scores[found], enough)[:enough]]
    found = found[np.lexsort((-boxes.scores[found], dataset.image[found]))]
    return found, truths[dataset.image[truths].argsort(kind="stable")]


def check_placement(dataset: Dataset, found: Ints, truths: Ints) -> list[str]:
    """Refuses if another reading fits far better; gives a note if none fits."""
    boxes, image = dataset.boxes, dataset.image
    found = found[np.isin(image[found], image[truths])]
    found = found[:: len(found) // 3000 + 1]
    if not len(found):
        return []
    targets = side(boxes.xyxy[truths], image[truths])

    def fitting(xyxy: Floats) -> int:
        return int((nearest(side(xyxy, image[found]), targets)[1] >= _CLOSE).sum())

    now = fitting(boxes.xyxy[found])
    if now >= _ENOUGH * len(found):
        return []
    fits, way = max(
        ((fitting(xyxy), way) for way, xyxy in _readings(dataset, found)), key=lambda pair: pair[0]
    )
    if fits >= 2 * now + 3 * now**0.5 + 4:
        counts = f"of {len(found):,} confident ones, {fits:,} then lie on a truth, and {now:,} now."
        if isinstance(way, Layout):
            raise LayoutMismatch(f"The candidates seem to be written as {way}: {counts}", way)
        raise InputError(
            f"The candidates seem to be in the pixels of the network's input, {way}: {counts} "
            "Save them in each picture's own pixels.",
            dataset.place(found[0])[0],
        )
    doubt = "Almost no candidate lies on a truth. Is one of the files in another layout or scale?"
    return [doubt] if len(found) >= 20 and 50 * now < len(found) else []


def _readings(dataset: Dataset, found: Ints) -> Iterator[tuple[Layout | str, Floats]]:
    boxes, sizes = dataset.boxes[found], dataset.images.sizes[dataset.image[found]]
    normalised = boxes.source[0] >= 0 and dataset.sources[boxes.source[0]].layout.normalised
    for order in Order:
        layout = Layout(order, bool(normalised))
        yield layout, layout.corners(boxes.written, np.nan_to_num(sizes, nan=1))
    sizes, longest = np.tile(sizes, 2), sizes.max(axis=1, keepdims=True)
    for length in _INPUT_SIDES:
        yield f"stretched to {length}×{length}", boxes.xyxy * sizes / length
        yield f"resized to a long side of {length}", boxes.xyxy * longest / length
        yield (
            f"letterboxed to {length}×{length}",
            boxes.xyxy * longest / length - (longest - sizes) / 2,
        )
