"""Weighted boxes fusion (Solovyev et al. 2021) of one model's boxes.

Unlike ensemble-boxes it works in pixels, clips nothing, and leaves a zero-area box as it is.
"""

from typing import NamedTuple

import numpy as np

from nmsviz.core.arrays import Floats, Ints, kernel
from nmsviz.core.overlap import FLOAT64, distance_penalty, overlap
from nmsviz.suppression.ranking import Ranking
from nmsviz.suppression.settings import Settings


class Fused(NamedTuple):
    """In input order. A cluster is named after its first, and so best, box."""

    leader: Ints  # the cluster that a box joined; -1 if it began one
    overlap: Floats  # with that cluster's fused box, as it then was
    scores: Floats  # for a first box, its cluster's mean
    boxes: Floats  # for a first box, the fused box; for a member, that box just after it joined


def fuse(ranking: Ranking, count: int, settings: Settings) -> Fused:
    """Among the best `count` boxes."""
    total, order = len(ranking.order), ranking.order[:count]
    groups = ranking.groups if len(ranking.groups) else np.zeros(total, np.int64)
    result = Fused(np.full(total, -1), np.zeros(total), ranking.scores.copy(), ranking.xyxy.copy())
    _fuse(
        order[groups[order].argsort(kind="stable")], groups, float(settings.iou),
        ranking.rules.extra, settings.overlap == "ios", settings.overlap == "diou", *result,
    )  # fmt: skip
    return result


@kernel
def _fuse(
    order: Ints, groups: Ints, threshold: float, extra: float, over_smaller: bool, distance: bool,
    leader: Ints, amount: Floats, scores: Floats, boxes: Floats,
) -> None:  # fmt: skip
    n = len(order)
    fused, weights, values = np.empty((4, n)), np.empty(n), np.empty(n)
    members, firsts, clusters = np.empty(n, np.int64), np.empty(n, np.int64), 0
    for k in range(n):
        i = order[k]
        if k and groups[i] != groups[order[k - 1]]:
            clusters = 0
        a = (boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3])
        for u in range(np.uint64(clusters)):
            values[u] = overlap(
                a,
                (fused[0, u], fused[1, u], fused[2, u], fused[3, u]),
                extra,
                FLOAT64,
                over_smaller,
            )
        home, best = clusters, threshold
        for c in range(clusters):
            value = values[c]
            if value > best:
                if distance:
                    value -= distance_penalty(
                        a, (fused[0, c], fused[1, c], fused[2, c], fused[3, c])
                    )
                if value > best:
                    home, best = c, value
        if home == clusters:
            weights[home], members[home], firsts[home], clusters = 0.0, 0, i, clusters + 1
            for axis in range(4):
                fused[axis, home] = a[axis]
        else:
            leader[i], amount[i] = firsts[home], best
        weights[home] += scores[i]
        members[home] += 1
        share = scores[i] / weights[home] if weights[home] else 0.0
        for axis in range(4):
            fused[axis, home] += share * (a[axis] - fused[axis, home])
            boxes[i, axis] = boxes[firsts[home], axis] = fused[axis, home]
        scores[firsts[home]] = weights[home] / members[home]
