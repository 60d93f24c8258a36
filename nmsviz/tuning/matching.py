"""COCO's matching of detections to truths, at all 101 NMS thresholds in one pass."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmsviz.core.arrays import Flags, Floats, Ints, Masks, kernel
from nmsviz.tuning.masks import lowest


class Side(NamedTuple):
    """Boxes in ascending order of their keys; only boxes with equal keys are compared."""

    xyxy: Floats
    areas: Floats  # width times height as written, which can differ from the corners' by a bit
    keys: Ints

    def part(self, these: slice | Ints) -> "Side":
        return Side(self.xyxy[these], self.areas[these], self.keys[these])


class Matches(NamedTuple):
    slots: Ints  # each detection's row in `hits`; -1 if it never matches a truth
    hits: Masks  # (S, levels, 2) the thresholds at which it does
    crowded: Ints  # the number of levels at which it may fall on a crowd, and count neither way
    finders: NDArray[np.int32]  # (truths, 101) who matches each at the first level, or -1

    def outcomes(self, masks: Masks) -> tuple[Masks, Masks]:
        """At the first level: where each detection is correct, and where it is false."""
        correct = np.vstack([self.hits[:, 0], np.zeros((1, 2), np.uint64)])[self.slots]
        return correct, np.where(self.crowded[:, None] > 0, np.uint64(0), masks & ~correct)


def match(
    found: Side, masks: Masks, truths: Side, crowd: Flags, levels: Floats, finders: bool = False
) -> Matches:
    """Within a key, detections are best first and truths in file order. `levels` ascend."""
    who = np.full((len(crowd) * finders, 101), -1, np.int32)
    slots, hits, crowded = _match(*found, masks, *truths, crowd, np.minimum(levels, 1 - 1e-10), who)
    return Matches(slots, hits.copy(), crowded, who)


@kernel
def _iou(a: Floats, i: int, area: float, b: Floats, j: int, other: float, crowd: bool) -> float:
    width = min(a[i, 2], b[j, 2]) - max(a[i, 0], b[j, 0])
    height = min(a[i, 3], b[j, 3]) - max(a[i, 1], b[j, 1])
    if width <= 0 or height <= 0:
        return 0.0
    return float(width * height / (area if crowd else area + other - width * height))


@kernel
def _match(
    xyxy: Floats, areas: Floats, keys: Ints, masks: Masks,
    truths: Floats, truth_areas: Floats, truth_keys: Ints, crowd: Flags,
    levels: Floats, finders: NDArray[np.int32],
) -> tuple[Ints, Masks, Ints]:  # fmt: skip
    slots, crowded = np.empty(len(xyxy), np.int64), np.empty(len(xyxy), np.int64)
    hits = np.empty((len(xyxy), len(levels), 2), np.uint64)
    taken = np.zeros((len(truths), len(levels), 2), np.uint64)
    near, ious = np.empty(len(truths), np.int64), np.empty(len(truths))
    first = used = 0
    for d in range(len(xyxy)):
        slots[d], crowded[d] = -1, 0
        while first < len(truths) and truth_keys[first] < keys[d]:
            first += 1
        count, g = 0, first
        while g < len(truths) and truth_keys[g] == keys[d]:
            iou = _iou(xyxy, d, areas[d], truths, g, truth_areas[g], crowd[g])
            if crowd[g]:
                while crowded[d] < len(levels) and iou >= levels[crowded[d]]:
                    crowded[d] += 1
            elif iou >= levels[0]:  # keep the best first; the later truth wins a tie
                k, count = count, count + 1
                while k and ious[k - 1] <= iou:
                    near[k], ious[k] = near[k - 1], ious[k - 1]
                    k -= 1
                near[k], ious[k] = g, iou
            g += 1
        for level in range(len(levels) if count else 0):
            for word in range(2):
                free = masks[d, word]
                for k in range(count):
                    if ious[k] < levels[level]:
                        break
                    won = free & ~taken[near[k], level, word]
                    taken[near[k], level, word] |= won
                    free &= ~won
                    while won and level == 0 and len(finders):
                        t, won = lowest(won)
                        finders[near[k], 64 * word + t] = d
                hits[used, level, word] = masks[d, word] & ~free
                if free != masks[d, word]:
                    slots[d] = used
        used += slots[d] >= 0
    return slots, hits[:used], crowded


def nearest(found: Side, truths: Side) -> tuple[Ints, Floats]:
    """For each detection, the truth of its key that it overlaps most (-1 for none), and the IoU."""
    return _nearest(*found, *truths)


@kernel
def _nearest(
    xyxy: Floats, areas: Floats, keys: Ints, truths: Floats, truth_areas: Floats, truth_keys: Ints
) -> tuple[Ints, Floats]:
    which, best, first = np.empty(len(xyxy), np.int64), np.empty(len(xyxy)), 0
    for d in range(len(xyxy)):
        which[d], best[d] = -1, 0.0
        while first < len(truths) and truth_keys[first] < keys[d]:
            first += 1
        g = first
        while g < len(truths) and truth_keys[g] == keys[d]:
            iou = _iou(xyxy, d, areas[d], truths, g, truth_areas[g], False)
            if iou > best[d]:
                which[d], best[d] = g, iou
            g += 1
    return which, best


def side(xyxy: Floats, keys: Ints) -> Side:
    return Side(xyxy, (xyxy[:, 2] - xyxy[:, 0]) * (xyxy[:, 3] - xyxy[:, 1]), keys)
