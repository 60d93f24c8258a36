"""Greedy NMS at one threshold."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from nmsviz.core.arrays import Ints
from nmsviz.suppression.ranking import Ranking, rank
from nmsviz.suppression.settings import Options, Settings
from nmsviz.suppression.walk import walk


def nms(
    boxes: ArrayLike,
    scores: ArrayLike,
    iou: float = 0.5,
    *,
    classes: ArrayLike | None = None,
    **options: Unpack[Options],
) -> Ints:
    """`(N, 4)` corners in pixels; returns `(K,)` input indices, best score first.

    A box goes when a better, kept box of its class overlaps it by more than `iou`. Ties keep
    input order. `options` are `like`, `score`, `cap`, `cap_per_class`, `agnostic`, `groups` and
    `overlap`. The result is empty when nothing survives.
    """
    settings = Settings(iou, **options)
    ranking = rank(boxes, scores, classes, settings)
    count = ranking.passing(settings.score)
    _, remover, _ = walk(ranking, count, (float(iou),), settings.overlap)
    return within_cap(ranking.order[:count][remover < 0], ranking, settings)


def within_cap(survivors: Ints, ranking: Ranking, settings: Settings) -> Ints:
    """The survivors (input indices, best first) that the cap lets through."""
    if settings.cap is None:
        return survivors
    if not (settings.cap_per_class and len(ranking.classes)):
        return survivors[: settings.cap]
    classes = ranking.classes[survivors]
    by_class = classes.argsort(kind="stable")
    place = np.arange(len(classes)) - np.searchsorted(classes[by_class], classes[by_class])
    return survivors[np.sort(by_class[place < settings.cap])]
