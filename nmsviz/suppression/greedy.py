"""NMS at one threshold."""

from typing import Unpack

from numpy.typing import ArrayLike

from nmsviz.core.arrays import Ints
from nmsviz.suppression.piles import contenders
from nmsviz.suppression.ranking import Ranking, rank, unranked, within_cap
from nmsviz.suppression.settings import Options, Settings
from nmsviz.suppression.trace import Trace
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
    input order. `options` are `like`, `score`, `cap`, `cap_per_class`, `agnostic`, `groups`,
    `overlap`, `method` and `sigma`; `trace` gives the scores and boxes that other methods make.
    The result is empty when nothing survives.
    """
    settings = Settings(iou, **options)
    if settings.method != "greedy":
        return Trace.of(rank(boxes, scores, classes, settings), settings).kept
    checked = unranked(boxes, scores, classes, settings)
    ranking = Ranking(contenders(checked, settings), *checked[1:])
    count = ranking.passing(settings.score)
    _, remover, _ = walk(ranking, count, (float(iou),), settings.overlap)
    return within_cap(ranking.order[:count][remover < 0], ranking, settings)
