"""One scene's kept boxes against its truths, at every threshold."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmsviz.core.arrays import Ints, Masks
from nmsviz.core.boxes import Boxes
from nmsviz.tuning.matching import match, side

MATCH_IOU = 0.5


class Judgement(NamedTuple):
    correct: Masks  # like the masks given
    false: Masks
    finders: NDArray[np.int32]  # (truths, 101) the rank that finds each, from 0; -1 for none
    by_class: bool


def judge(found: Boxes, masks: Masks, truths: Boxes) -> Judgement:
    """`found` is best first. Classes are left aside if the two share none."""
    by_class = bool(np.isin(found.classes, truths.classes).any())
    keys: list[Ints] = [boxes.classes * by_class for boxes in (found, truths)]
    mine, theirs = (each.argsort(kind="stable") for each in keys)
    matches = match(
        side(found.xyxy, keys[0]).part(mine), masks[mine],
        side(truths.xyxy, keys[1]).part(theirs), truths.crowd[theirs], np.array([MATCH_IOU]), True,
    )  # fmt: skip
    correct, false = (part[mine.argsort()] for part in matches.outcomes(masks[mine]))
    finders = np.append(mine, -1)[matches.finders[theirs.argsort()]].astype(np.int32)
    return Judgement(correct, false, finders, by_class)
