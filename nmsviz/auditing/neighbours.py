"""Boxes that are wrong together: duplicates, and true neighbours that NMS cannot tell apart."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nmsviz.auditing.checks import Group
from nmsviz.core.arrays import STOPS, Flags, Floats, Ints, kernel
from nmsviz.core.dataset import Dataset
from nmsviz.core.overlap import FLOAT64, overlap
from nmsviz.suppression.frameworks import EXACT
from nmsviz.suppression.ranking import Ranking
from nmsviz.suppression.sweep import bits
from nmsviz.suppression.walk import walk

_SAME = 0.95


@dataclass(frozen=True, eq=False)
class Ceiling:
    """The objects that a perfect detector keeps after per-class NMS. Earlier boxes win."""

    objects: Ints  # (classes,)
    kept: Ints  # (classes, 101)

    @property
    def recall(self) -> Floats:
        """`(101,)` at NMS IoU 0.00, 0.01 … 1.00."""
        return np.asarray(
            self.kept.sum(axis=0) / self.objects.sum() if self.objects.any() else np.ones(101)
        )


class Neighbours:
    def __init__(self, dataset: Dataset, checked: Flags) -> None:
        self._dataset, boxes = dataset, dataset.boxes
        self._objects = checked & boxes.truth & ~boxes.crowd
        these = np.flatnonzero(self._objects)
        these = these[dataset.image[these].argsort(kind="stable")]
        self._twins = np.full((len(boxes), 2), -1)
        touching = np.zeros(len(boxes), bool)
        _pair_up(boxes.xyxy, boxes.classes, dataset.image, these, self._twins, touching)
        self._objects &= self._twins[:, 0] < 0
        # Only boxes that touch one of their class can lose to NMS.
        self._close = np.flatnonzero(touching & self._objects)
        keys = dataset.image[self._close] * len(boxes.names) + boxes.classes[self._close]
        groups, count = np.unique(keys, return_inverse=True)[1], len(keys)
        self._ranking = Ranking(
            np.arange(count), boxes.xyxy[self._close], np.ones(count), groups, groups, EXACT
        )

    @property
    def duplicates(self) -> Flags:
        return np.asarray(self._twins[:, 0] >= 0)

    def groups(self, nms_iou: float) -> Iterator[Group]:
        for check, twins in zip(("duplicate", "two-classes"), self._twins.T, strict=True):
            these = np.flatnonzero(twins >= 0)
            yield self._group(check, these, twins[these])
        _, remover, amount = walk(self._ranking, len(self._close), (nms_iou,), "iou")
        lost = np.flatnonzero(remover >= 0)
        lost = lost[(-amount[lost]).argsort(kind="stable")]
        yield self._group(
            "crowded", self._close[lost], self._close[remover[lost]], f", above NMS IoU {nms_iou:g}"
        )

    def _group(self, check: str, these: Ints, others: Ints, ending: str = "") -> Group:
        dataset, boxes = self._dataset, self._dataset.boxes

        def message(k: int) -> str:
            a, b = these[k], others[k]
            own, theirs = (boxes.label(box) or "box" for box in (a, b))
            iou = overlap(tuple(boxes.xyxy[a]), tuple(boxes.xyxy[b]), 0.0, FLOAT64, False)
            return f"{own} overlaps the {theirs} of {dataset.place(b)[1]} at IoU {iou:.2f}{ending}."

        return Group.of_boxes(check, dataset, these, message, others)

    def ceiling(self) -> Ceiling:
        boxes = self._dataset.boxes
        masks, _, _ = walk(self._ranking, len(self._close), tuple(STOPS.tolist()), "iou")
        objects = np.bincount(boxes.classes[self._objects], minlength=len(boxes.names))
        classes, lost = boxes.classes[self._close], ~bits(masks)
        lost_by_class = [np.bincount(classes[column], minlength=len(objects)) for column in lost.T]
        return Ceiling(objects, objects[:, None] - np.stack(lost_by_class, 1))


@kernel
def _pair_up(
    xyxy: Floats, classes: Ints, image: Ints, order: Ints, twins: Ints, touching: Flags
) -> None:
    """For each box, an earlier one at IoU 0.95 or more: of its own class, and of another."""
    start = 0
    while start < len(order):
        end = start + 1
        while end < len(order) and image[order[end]] == image[order[start]]:
            end += 1
        these, crowded = order[start:end], end - start > 200
        if crowded:  # from left to right, so that the search can stop early
            these = _by_left_edge(xyxy, these)
        for p in range(len(these)):
            i = these[p]
            a = (xyxy[i, 0], xyxy[i, 1], xyxy[i, 2], xyxy[i, 3])
            touching[i] |= crowded
            for q in range(p + 1, len(these)):
                j = these[q]
                if crowded and (twins[i, 0] >= 0 or xyxy[j, 0] > a[0] + 0.06 * (a[2] - a[0])):
                    break
                value = overlap(
                    a, (xyxy[j, 0], xyxy[j, 1], xyxy[j, 2], xyxy[j, 3]), 0.0, FLOAT64, False
                )
                if value > 0 and classes[i] == classes[j]:
                    touching[i] = touching[j] = True
                if value >= _SAME and twins[max(i, j), int(classes[i] != classes[j])] < 0:
                    twins[max(i, j), int(classes[i] != classes[j])] = min(i, j)
        start = end


@kernel
def _by_left_edge(xyxy: Floats, these: Ints) -> Ints:
    """A Shell sort, which compiles in a fraction of the time that Numba's argsort takes."""
    these, gap = these.copy(), len(these)
    while gap > 1:
        gap = max(int(gap / 2.3), 1)
        for p in range(gap, len(these)):
            i, q = these[p], p
            while q >= gap and (xyxy[these[q - gap], 0], these[q - gap]) > (xyxy[i, 0], i):
                these[q] = these[q - gap]
                q -= gap
            these[q] = i
    return these
