"""A label and a reason for every anchor of one image."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nmsviz.anchors import rules, search
from nmsviz.anchors.frame import Frame
from nmsviz.anchors.grid import Grid, grid_for
from nmsviz.anchors.presets import Preset, preset_for
from nmsviz.core.arrays import Bytes, Flags, Floats
from nmsviz.core.boxes import as_corners, require_usable


class Label(IntEnum):
    IGNORED = -1
    NEGATIVE = 0
    POSITIVE = 1


class Reason(IntEnum):
    THRESHOLD = 0  # positive: IoU reaches the positive threshold
    BEST_ANCHOR = 1  # positive only as some truth's best anchor
    SHAPE = 2  # positive: YOLO chose its shape and cell
    LOW_IOU = 3  # negative: below the negative threshold for every truth
    NOT_CHOSEN = 4  # negative: YOLO chose it for no truth
    BETWEEN = 5  # ignored: between the thresholds
    BORDER = 6  # ignored: crosses the image's border
    NOT_SAMPLED = 7  # ignored in one training step; see sample.py

    @property
    def label(self) -> Label:
        if self <= Reason.SHAPE:
            return Label.POSITIVE
        return Label.NEGATIVE if self <= Reason.NOT_CHOSEN else Label.IGNORED


_LABELS = np.array([reason.label for reason in Reason], np.int8)


@dataclass(frozen=True, eq=False)
class Assignment:
    """Arrays are `(N,)`, by level, row, column and shape, unless they say otherwise."""

    preset: Preset
    frame: Frame
    grid: Grid
    truths: Floats  # (G, 4) in the network's pixels
    reasons: Bytes  # `Reason` values
    iou: Floats  # with `truth`
    truth: NDArray[np.int32]  # the truth it is assigned to or overlaps most; -1 for none
    positives: rules.Positives

    @cached_property
    def labels(self) -> NDArray[np.int8]:
        """`Label` values."""
        return _LABELS.take(self.reasons)

    @cached_property
    def anchors(self) -> Floats:
        """`(N, 4)` corners in the network's pixels, as the implementation holds them."""
        return self.grid.boxes()

    def on_image(self, boxes: Floats) -> Floats:
        """Anchors or proposals in the image's own, continuous pixels."""
        return self.frame.to_image(boxes + np.array([0, 0, 1, 1]) * self.preset.extra)

    @property
    def inside(self) -> Flags:
        return self.grid.inside(self.frame.resized)

    @property
    def verdicts(self) -> Bytes:
        """`(G,)` `Verdict` values."""
        return self.positives.verdicts()

    @property
    def best_iou(self) -> Floats:
        """`(G,)` each truth's highest IoU with an anchor that could be positive."""
        return self.positives.best_iou

    @property
    def counts(self) -> dict[str, int]:
        return {label.name.lower(): int((self.labels == label).sum()) for label in reversed(Label)}

    @property
    def notes(self) -> list[str]:
        """Where the real implementation has a bug that is not reproduced here."""
        untouched = np.flatnonzero(self.best_iou == 0)
        if not len(untouched) or self.preset.rule != "iou":
            return []
        which = ", ".join(f"T{number + 1}" for number in untouched[:5]) + " …" * (
            len(untouched) > 5
        )
        effect = "its first anchor" if self.preset.best_anchor_takes else "every anchor"
        culprit = "py-faster-rcnn" if self.preset.grid == "caffe" else "torchvision"
        return [
            f"No usable anchor touches {which}, so it gets no positive. "
            f"{culprit} would make {effect} positive, by a tie at IoU 0."
        ]

    def __len__(self) -> int:
        return len(self.reasons)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {name}" for name, count in self.counts.items())
        return f"Assignment ({self.preset.name}) of {len(self):,} anchors: {counts}"


def assign(
    truths: ArrayLike,
    width: float,
    height: float,
    preset: str | Preset = "faster-rcnn",
    **changes: Any,
) -> Assignment:
    """Label every anchor, given `(G, 4)` truths in the pixels of a `width` × `height` image.

    `changes` replace fields of the preset, such as `positive_iou=0.5`. With no truths, every
    anchor that the border rule lets through is negative.
    """
    preset = preset_for(preset, **changes)
    corners = as_corners(truths, "truths")
    require_usable(corners, "truths")
    frame = Frame.of(width, height, preset)
    grid, scaled = grid_for(frame, preset), frame.to_network(corners)
    iou, truth = np.zeros(len(grid)), np.full(len(grid), -1, np.int32)
    search.best_truths(*grid.packed, scaled, preset.extra, rules.rounding_of(preset), iou, truth)

    reasons = np.full(
        len(grid), Reason.LOW_IOU if preset.rule == "iou" else Reason.NOT_CHOSEN, np.uint8
    )
    if preset.rule == "iou" and len(scaled):
        reasons[iou >= rules.as_compared(preset.negative_iou, preset)] = Reason.BETWEEN
    if preset.rule == "iou" and preset.ignore_border:
        reasons[~grid.inside(frame.resized)] = Reason.BORDER
    found = rules.positives(scaled, frame, grid, preset)
    main = Reason.THRESHOLD if preset.rule == "iou" else Reason.SHAPE
    reasons[found.anchor] = np.where(found.by_main_rule, main, Reason.BEST_ANCHOR)
    iou[found.anchor], truth[found.anchor] = found.iou, found.owner
    return Assignment(preset, frame, grid, scaled, reasons, iou, truth, found)
