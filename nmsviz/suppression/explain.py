"""Why two boxes both survived, and what is odd about a set of boxes."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from math import ceil, log10

import numpy as np
from numpy.typing import ArrayLike

from nmsviz.core.arrays import STOPS, Floats
from nmsviz.core.overlap import distance_penalty, overlap
from nmsviz.suppression.greedy import nms
from nmsviz.suppression.ranking import Ranking, rank
from nmsviz.suppression.settings import Settings
from nmsviz.suppression.sweep import Sweep
from nmsviz.suppression.trace import Trace

# The share of the smaller box that must lie inside the larger for the pair to count as nested.
_NESTED = 0.9


class Why(StrEnum):
    CLASSES = "classes"
    NESTED = "nested"
    LITTLE = "little"
    APART = "apart"


@dataclass(frozen=True)
class Remedy:
    """Settings under which exactly one of the pair is kept."""

    settings: Settings
    others: int  # other boxes that are gained or lost


@dataclass(frozen=True)
class Pair:
    why: Why
    overlap: float
    contained: float  # intersection over the smaller box
    remedies: list[Remedy]  # least disturbing first


def explain_pair(
    boxes: Floats, scores: Floats, classes: ArrayLike, settings: Settings, a: int, b: int
) -> Pair:
    """Why the kept boxes `a` and `b` both stayed, and the smallest changes that leave one."""
    ranking = rank(boxes, scores, classes, settings)
    amount = _overlap(ranking, a, b, settings.overlap == "ios")
    if settings.overlap == "diou":
        amount -= distance_penalty(tuple(ranking.xyxy[a]), tuple(ranking.xyxy[b]))
    contained = _overlap(ranking, a, b, True)
    rivals = not len(ranking.groups) or ranking.groups[a] == ranking.groups[b]
    if contained == 0:
        why = Why.APART
    elif not rivals:
        why = Why.CLASSES
    else:
        why = Why.NESTED if contained >= _NESTED and settings.overlap == "iou" else Why.LITTLE

    trials = []
    if why is Why.APART:  # no overlap test can part them
        lower, higher = sorted((scores[a], scores[b]))
        cuts = score_stops(scores)
        trials += [
            settings._replace(score=float(c)) for c in cuts[(cuts > lower) & (cuts <= higher)][:1]
        ]
    else:
        names: list[Hashable] = np.asarray(classes)[[a, b]].tolist()
        base = settings if rivals else settings._replace(groups=(*settings.groups, tuple(names)))
        trials += _nearest_threshold(boxes, scores, classes, base, a, b)
        if contained >= _NESTED and amount <= settings.iou and settings.overlap == "iou":
            trials += _nearest_threshold(boxes, scores, classes, base._replace(overlap="ios"), a, b)

    def kept(trial: Settings) -> set[int]:
        return set(nms(boxes, scores, classes=classes, **trial._asdict()).tolist())

    before = kept(settings)
    outcomes = [(trial, kept(trial)) for trial in trials]
    remedies = [
        Remedy(trial, len((before ^ after) - {a, b}))
        for trial, after in outcomes
        if (a in after) != (b in after)
    ]
    return Pair(why, amount, contained, sorted(remedies, key=lambda remedy: remedy.others))


def score_stops(scores: Floats) -> Floats:
    """The score slider's positions: 0 to 1, or to 10, 100 … when scores go that high."""
    top = 10 ** min(ceil(log10(scores.max(initial=1))), 300)
    return np.arange(101) * float(top) / 100


def _overlap(ranking: Ranking, a: int, b: int, over_smaller: bool) -> float:
    first, second = tuple(ranking.xyxy[a]), tuple(ranking.xyxy[b])
    return overlap(first, second, ranking.rules.extra, ranking.rules.rounding, over_smaller)


def _nearest_threshold(
    boxes: Floats, scores: Floats, classes: ArrayLike, settings: Settings, a: int, b: int
) -> list[Settings]:
    # Survival is not monotonic, so every threshold is looked at.
    swept = Sweep.of(rank(boxes, scores, classes, settings), settings)
    works = STOPS[swept.survival(a) != swept.survival(b)]
    return [
        settings._replace(iou=float(t)) for t in works[np.argsort(abs(works - settings.iou))[:1]]
    ]


def notes(trace: Trace) -> Iterator[str]:
    """What a reader of this result should know: ties, and where the framework has a bug."""
    ranking, rules = trace.ranking, trace.ranking.rules
    removed = np.flatnonzero((trace.remover >= 0) & (trace.settings.method == "greedy"))
    if ties := int((ranking.scores[removed] == ranking.scores[trace.remover[removed]]).sum()):
        yield (
            f"A tie in score decided {ties:,} {'removal' if ties == 1 else 'removals'}: "
            "the box that comes first in the input won."
        )
    sides = ranking.xyxy[:, 2:] - ranking.xyxy[:, :2]
    if rules.merges_empty_boxes and (sides.prod(axis=1) == 0).sum() > 1:
        yield (
            f"{rules.name} gives two zero-area boxes an IoU of 1, however far apart, and would "
            "keep only one. Here they overlap nothing."
        )
    if rules.shifts_classes and _shift_changes_result(trace):
        yield (
            f"{rules.name} parts classes by shifting their boxes. With these negative coordinates "
            "classes can collide there and remove each other. Here they stay apart."
        )


def _shift_changes_result(trace: Trace) -> bool:
    ranking, settings = trace.ranking, trace.settings
    if not ranking.groups.any() or ranking.xyxy.min() >= -1:
        return False
    shifted = ranking.xyxy + ranking.groups[:, None] * (ranking.xyxy.max() + 1)
    apart = nms(
        ranking.xyxy, ranking.scores, settings.iou, classes=ranking.groups, score=settings.score
    )
    return len(nms(shifted, ranking.scores, settings.iou, score=settings.score)) != len(apart)


def already_suppressed(swept: Sweep) -> str | None:
    """A note when no rivals overlap much, as in a detector's final output."""
    count = len(swept.masks)
    everyone = np.bitwise_and.reduce(swept.masks, axis=0)
    stop = 101 - int(np.bitwise_count(everyone).sum())
    if count < 2 or stop > 70:
        return None
    return (
        f"No two competing boxes overlap by more than {STOPS[stop]:.2f}, so a higher NMS IoU "
        "changes nothing. If a detector saved them, its NMS has already run: save them again "
        "with its IoU threshold at 1.0 and a high cap (Ultralytics: iou=1.0 max_det=30000)."
    )
