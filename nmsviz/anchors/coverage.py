"""Which of a dataset's objects a detector's anchors can learn, and what holds the others back."""

from collections import defaultdict
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np

from nmsviz.anchors import rules
from nmsviz.anchors.assign import Assignment
from nmsviz.anchors.frame import Frame
from nmsviz.anchors.grid import Grid, grid_for
from nmsviz.anchors.presets import Preset, preset_for
from nmsviz.anchors.rules import Verdict
from nmsviz.core.arrays import Bytes, Flags, Floats, Ints
from nmsviz.core.dataset import Dataset
from nmsviz.core.errors import InputError
from nmsviz.sources.load import DatasetOrPath, as_dataset
from nmsviz.sources.sizes import measured
from nmsviz.sources.truths import as_truths, scored_labels


class Limit(IntEnum):
    NONE = 0  # matched
    SIZE = 1  # no anchor has a similar area
    SHAPE = 2  # no anchor has a similar ratio of height to width
    STRIDE = 3  # an anchor would fit, but none of its cells lies near enough, or is free
    BORDER = 4  # the anchors that fit cross the border, or the object is off the image


@dataclass(frozen=True, eq=False)
class Coverage:
    """A row for each object: every truth that is not a crowd region."""

    dataset: Dataset
    preset: Preset
    objects: Ints  # positions in `dataset.boxes`
    verdicts: Bytes  # `Verdict` values
    best_iou: Floats
    limits: Bytes  # `Limit` values
    boxes: Floats  # (K, 4) in the network's pixels
    extents: Floats  # (K, 2) the size of the object's image there
    skipped: int  # objects on images of unknown size

    @property
    def sizes(self) -> Floats:
        return self.boxes[:, 2:] - self.boxes[:, :2] + self.preset.extra

    @property
    def counts(self) -> dict[str, int]:
        return {v.name.lower(): int((self.verdicts == v).sum()) for v in Verdict}

    @property
    def taken(self) -> Flags:
        """Unmatched though anchors suit it: a neighbour has them. Other unmatched ones have none."""
        return _taken(self.verdicts, self.best_iou, self.limits, self.preset)

    def worst_first(self) -> Ints:
        """Row numbers."""
        return np.lexsort((self.best_iou, -self.verdicts.astype(int)))

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {name}" for name, count in self.counts.items())
        return f"Coverage ({self.preset.name}) of {len(self.objects):,} objects: {counts}"


def coverage(
    dataset: DatasetOrPath,
    preset: str | Preset = "faster-rcnn-fpn",
    *,
    size: tuple[float, float] | None = None,
    **changes: Any,
) -> Coverage:
    """A verdict for each object. `size` is the width and height of images that state none.

    `changes` replace fields of the preset, as in `assign`.
    """
    preset, dataset = preset_for(preset, **changes), measured(as_dataset(dataset), size)
    dataset = as_truths(dataset, scored_labels(dataset))
    wanted = dataset.boxes.truth & ~dataset.boxes.crowd
    objects = np.flatnonzero(wanted & ~np.isnan(dataset.images.sizes[dataset.image, 0]))
    if wanted.any() and not len(objects):
        raise InputError(
            "Anchors depend on the image's size, and these labels state none. "
            "Open the pictures with them, or give --size.",
            dataset.sources[0].file,
        )
    count, image = len(objects), dataset.image[objects]
    verdicts, limits, best = np.empty(count, np.uint8), np.empty(count, np.uint8), np.empty(count)
    boxes, extents = np.empty((count, 4)), np.empty((count, 2))
    for frames, which, rows in _batches(dataset.images.sizes, image, preset):
        scaled = Frame.scale_all(dataset.boxes.xyxy[objects[rows]], frames, which)
        frame, grid = frames[0], grid_for(frames[0], preset)
        found = rules.positives(scaled, frame, grid, preset, image[rows])
        verdicts[rows], best[rows], boxes[rows] = found.verdicts(), found.best_iou, scaled
        extents[rows] = np.array([each.resized for each in frames])[which]
        limits[rows] = Limit.NONE
        short = verdicts[rows] != Verdict.MATCHED
        limits[rows[short]] = _limits(scaled[short], found.best_iou[short], frame, grid, preset)
    skipped = int(wanted.sum()) - count
    return Coverage(dataset, preset, objects, verdicts, best, limits, boxes, extents, skipped)


def shortfalls(found: Assignment) -> tuple[Ints, Flags]:
    """For one image's truths: what would limit each, and whether a neighbour took its anchors."""
    limits = _limits(found.truths, found.best_iou, found.frame, found.grid, found.preset)
    return limits, _taken(found.verdicts, found.best_iou, limits, found.preset)


def _taken(verdicts: Bytes, best_iou: Floats, limits: Bytes | Ints, preset: Preset) -> Flags:
    if preset.rule != "iou":
        suited = limits == Limit.STRIDE
    else:
        suited = best_iou > 0 if preset.best_anchor_rule else best_iou >= preset.positive_iou
    return np.asarray((verdicts == Verdict.UNMATCHED) & suited)


def _batches(sizes: Floats, image: Ints, preset: Preset) -> list[tuple[list[Frame], Ints, Ints]]:
    """Objects whose images share one grid: the frames, each object's frame, and its row."""
    used, slot = np.unique(image, return_inverse=True)
    distinct, kind = np.unique(sizes[used].view(np.complex128)[:, 0], return_inverse=True)
    groups: dict[tuple[int, int], list[Frame]] = defaultdict(list)
    numbers: dict[tuple[int, int], int] = {}
    places = np.empty((len(distinct), 2), np.int64)
    for at, size in enumerate(distinct.tolist()):
        frame = Frame.of(size.real, size.imag, preset)
        key = frame.resized if preset.ignore_border else frame.padded
        places[at] = numbers.setdefault(key, len(numbers)), len(groups[key])
        groups[key].append(frame)
    group, which = places[kind[slot]].T
    order = np.lexsort((image, group))
    parts = np.split(order, np.searchsorted(group[order], np.arange(1, len(groups))))
    return [
        (frames, which[rows], rows) for frames, rows in zip(groups.values(), parts, strict=False)
    ]


def _limits(boxes: Floats, best: Floats, frame: Frame, grid: Grid, preset: Preset) -> Ints:
    sizes, shapes = np.maximum(boxes[:, 2:] - boxes[:, :2] + preset.extra, 1e-9), grid.sizes
    if preset.rule == "shape-ratio":
        fits = rules.shape_mismatch(sizes, shapes).min(axis=1) < preset.shape_limit
    else:
        needed = preset.positive_iou if preset.rule == "iou" else 1e-9
        fits = rules.aligned_iou(sizes, shapes).max(axis=1) >= needed
    # The IoU that would be left if only the area were wrong, and if only the ratio were.
    own, theirs = np.log(sizes), np.log(shapes)
    by_size = np.exp(-np.abs(own.sum(axis=1)[:, None] - theirs.sum(axis=1)).min(axis=1))
    by_shape = 1 / (2 * np.exp(np.abs(np.diff(own) - np.diff(theirs).T).min(axis=1) / 2) - 1)
    limits = np.where(fits, Limit.STRIDE, np.where(by_size <= by_shape, Limit.SIZE, Limit.SHAPE))
    border = (best == 0) & (sizes.min(axis=1) > 1e-9) & fits
    if preset.rule == "iou" and preset.ignore_border:
        free = rules.positives(
            boxes, frame, grid, replace(preset, ignore_border=False), np.arange(len(boxes))
        )
        border |= (free.best_iou >= preset.positive_iou) & (best < preset.positive_iou)
    return np.where(border, Limit.BORDER, limits)
