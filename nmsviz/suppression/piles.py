"""A short cut for `nms` on a few tall piles: what the best box removes need not even be sorted."""

import numpy as np

from nmsviz.core.arrays import Flags, Floats, Ints, kernel
from nmsviz.core.overlap import overlap
from nmsviz.suppression.ranking import Ranking, best_first
from nmsviz.suppression.settings import Settings
from nmsviz.suppression.walk import bars_for

# A pass pays while the best box removes this many of a sample.
_FEWEST_BOXES, _SAMPLE, _ENOUGH = 400, 64, 6


def contenders(ranking: Ranking, settings: Settings) -> Ints:
    """Input indices, best first. The boxes left out are removed, and so remove nothing."""
    rules, xyxy, scores, groups = ranking.rules, ranking.xyxy, ranking.scores, ranking.groups
    if len(scores) < _FEWEST_BOXES or settings.overlap == "diou":
        return best_first(scores)
    bar = bars_for((float(settings.iou),), rules.float32_threshold, rules.removes_equal)[0]
    test = bar, rules.extra, rules.rounding, settings.overlap == "ios"
    picked, left = [], np.arange(len(scores))
    while len(left) >= _FEWEST_BOXES:
        best = int(scores.argmax())
        if not _heads_a_pile(xyxy, groups, best, *test):
            break
        stay = _spared(xyxy.reshape(-1), groups, best, *test).nonzero()[0]
        picked.append(left[best])
        left, xyxy, scores = left[stay], xyxy.take(stay, 0), scores[stay]
        groups = groups[stay] if len(groups) else groups
    order = best_first(scores)
    return np.concatenate((picked, left[order])) if picked else order


@kernel
def _heads_a_pile(
    xyxy: Floats, groups: Ints, best: int,
    bar: float, extra: float, rounding: int, over_smaller: bool,
) -> bool:  # fmt: skip
    a, removed = (xyxy[best, 0], xyxy[best, 1], xyxy[best, 2], xyxy[best, 3]), 0
    for i in range(0, len(xyxy), len(xyxy) // _SAMPLE):
        if len(groups) == 0 or groups[i] == groups[best]:
            b = (xyxy[i, 0], xyxy[i, 1], xyxy[i, 2], xyxy[i, 3])
            removed += overlap(a, b, extra, rounding, over_smaller) > bar
    return removed >= _ENOUGH


@kernel
def _spared(
    flat: Floats, groups: Ints, best: int,
    bar: float, extra: float, rounding: int, over_smaller: bool,
) -> Flags:  # fmt: skip
    """The others that `best` does not remove. Corners are flat, so that the loop vectorises."""
    a = (flat[4 * best], flat[4 * best + 1], flat[4 * best + 2], flat[4 * best + 3])
    spared = np.empty(len(flat) // 4, np.bool_)
    for i in range(len(spared)):
        b = (flat[4 * i], flat[4 * i + 1], flat[4 * i + 2], flat[4 * i + 3])
        spared[i] = overlap(a, b, extra, rounding, over_smaller) <= bar
    group = groups[best] if len(groups) else 0
    for i in range(len(groups)):
        spared[i] |= groups[i] != group
    spared[best] = False
    return spared
