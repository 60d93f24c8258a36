"""Soft-NMS (Bodla et al. 2017): a rival's score decays instead of being removed.

As in OpenCV, linear decay needs an overlap above the threshold; the paper writes "at or above".
"""

from typing import NamedTuple

import numpy as np

from nmsviz.core.arrays import Floats, Ints, kernel
from nmsviz.core.overlap import FLOAT64, distance_penalty, overlap
from nmsviz.suppression.ranking import Ranking
from nmsviz.suppression.settings import Settings

_BLOCK = 32


class Decayed(NamedTuple):
    """In input order. Scores are right down to the cut; those under it may lack later decays."""

    scores: Floats
    culprit: Ints  # the box that took the largest share of this one's score, or -1
    overlap: Floats  # with that box
    events: Floats  # (E, 4) in order: the picked box, a rival, their overlap, the rival's new score


def decay(ranking: Ranking, settings: Settings, cut: float, most_events: int = 0) -> Decayed:
    """Recording stops at `most_events`, because there can be far more of them than boxes."""
    count = len(ranking.order)
    groups = ranking.groups if len(ranking.groups) else np.zeros(count, np.int64)
    these = np.flatnonzero(ranking.scores >= cut)
    these = these[np.lexsort((ranking.xyxy[these, 0], groups[these]))]
    result = Decayed(
        ranking.scores.copy(), np.full(count, -1), np.zeros(count), np.empty((most_events, 4))
    )
    recorded = _decay(
        np.ascontiguousarray(ranking.xyxy[these].T), groups[these], these, ranking.scores[these],
        float(cut), float(settings.iou), float(settings.sigma) * (settings.method == "soft-gaussian"),
        ranking.rules.extra, settings.overlap == "ios", settings.overlap == "diou", *result,
    )  # fmt: skip
    return result._replace(events=result.events[:recorded])


@kernel
def _best(current: Floats, inputs: Ints, among: Ints, start: int, end: int) -> int:
    """Of the places `among[start:end]`, the one with the highest score; earlier input wins a tie."""
    best = among[start]
    for k in range(start + 1, end):
        p = among[k]
        if current[p] > current[best] or (current[p] == current[best] and inputs[p] < inputs[best]):
            best = p
    return int(best)


@kernel
def _first_from(boxes: Floats, groups: Ints, group: int, left: float) -> int:
    low, high = 0, len(groups)
    while low < high:
        middle = (low + high) // 2
        if (groups[middle], boxes[0, middle]) < (group, left):
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _decay(
    boxes: Floats, groups: Ints, inputs: Ints, current: Floats, cut: float, threshold: float,
    sigma: float, extra: float, over_smaller: bool, distance: bool,
    scores: Floats, culprit: Ints, amount: Floats, events: Floats,
) -> int:  # fmt: skip
    """Boxes are by group and left edge, so rivals are a run; each block remembers its best box."""
    n, recorded, widest = len(groups), 0, 0.0
    places, leaders, values = np.arange(n), np.arange(0, n, _BLOCK), np.empty(n)
    for p in range(n):
        widest = max(widest, boxes[2, p] - boxes[0, p])
    stale = np.ones(len(leaders), np.bool_)
    for _ in range(n):
        for block in range(len(leaders)):
            if stale[block]:
                leaders[block] = _best(
                    current, inputs, places, block * _BLOCK, min(n, (block + 1) * _BLOCK)
                )
                stale[block] = False
        p = _best(current, inputs, leaders, 0, len(leaders))
        if current[p] < cut:
            break
        current[p], stale[p // _BLOCK] = -1.0, True
        a = (boxes[0, p], boxes[1, p], boxes[2, p], boxes[3, p])
        begin = _first_from(boxes, groups, groups[p], a[0] - widest - extra)
        end = _first_from(boxes, groups, groups[p], a[2] + extra)
        for q in range(np.uint64(begin), np.uint64(max(end, begin))):
            shared = overlap(
                a,
                (boxes[0, q], boxes[1, q], boxes[2, q], boxes[3, q]),
                extra,
                FLOAT64,
                over_smaller,
            )
            values[q] = shared if current[q] >= cut else 0.0
        for r in range(begin, end):
            value = values[r]
            if value <= 0:
                continue
            if distance:
                value -= distance_penalty(a, (boxes[0, r], boxes[1, r], boxes[2, r], boxes[3, r]))
            if value <= (0 if sigma else threshold):
                continue
            factor = np.exp(-value * value / sigma) if sigma else 1 - value
            current[r] *= factor
            i = inputs[r]
            scores[i] = current[r]
            stale[r // _BLOCK] |= leaders[r // _BLOCK] == r
            if value > amount[i]:
                culprit[i], amount[i] = inputs[p], value
            if recorded < len(events):
                events[recorded, 0], events[recorded, 1] = inputs[p], i
                events[recorded, 2], events[recorded, 3] = value, current[r]
                recorded += 1
    return recorded
