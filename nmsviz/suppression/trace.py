"""Suppression with its reasons: who removed whom, at what overlap."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from nmsviz.core.arrays import Bytes, Floats, Ints
from nmsviz.core.errors import InputError
from nmsviz.suppression.fusion import fuse
from nmsviz.suppression.ranking import Ranking, best_first, rank, within_cap
from nmsviz.suppression.settings import OVERLAPS, Options, Settings
from nmsviz.suppression.soft import decay
from nmsviz.suppression.walk import walk


class Fate(IntEnum):
    KEPT = 0
    REMOVED = 1  # under Soft-NMS, decayed below the cut; under fusion, fused into another
    UNDER_CUT = 2
    OVER_CAP = 3


class Step(NamedTuple):
    """One round: the best box left, and the boxes it removes. All are input indices."""

    picked: int
    removed: Ints
    overlaps: Floats


@dataclass(frozen=True, eq=False)
class Trace:
    """All arrays but `kept` are in input order."""

    ranking: Ranking
    settings: Settings
    kept: Ints  # what `nms` returns
    fate: Bytes  # `Fate` values
    remover: Ints  # the box that removed this one, took it in or decayed it most; else -1
    overlap: Floats  # with the remover, else 0
    scores: Floats  # after decay or fusion
    boxes: Floats  # a kept box's corners after fusion
    labels: Any = None  # the classes as they were given

    @classmethod
    def of(cls, ranking: Ranking, settings: Settings) -> "Trace":
        total, scores, boxes = len(ranking.order), ranking.scores, ranking.xyxy
        passed = ranking.order[: ranking.passing(settings.score)]
        if settings.method == "greedy":
            _, by_rank, amount = walk(
                ranking, len(passed), (float(settings.iou),), settings.overlap
            )
            remover, overlap = np.full(total, -1), np.zeros(total)
            remover[passed], overlap[passed] = np.where(by_rank < 0, -1, passed[by_rank]), amount
        elif len(passed) and scores[passed[-1]] < 0:
            raise InputError(
                f"{settings.method} weighs by score, and some are negative. "
                "Turn logits into probabilities first."
            )
        elif settings.method == "fusion":
            remover, overlap, scores, boxes = fuse(ranking, len(passed), settings)
        else:
            scores, remover, overlap, _ = decay(ranking, settings, max(settings.score, 0))
        survivors = passed[
            scores[passed] >= settings.score if settings.soft else remover[passed] < 0
        ]
        if settings.method != "greedy":
            survivors.sort()
            survivors = survivors[best_first(scores[survivors])]
        kept = within_cap(survivors, ranking, settings)
        fate = np.full(total, Fate.UNDER_CUT, np.uint8)
        fate[passed], fate[survivors], fate[kept] = Fate.REMOVED, Fate.OVER_CAP, Fate.KEPT
        return cls(ranking, settings, kept, fate, remover, overlap, scores, boxes)

    @cached_property
    def ranks(self) -> Ints:
        """Each input box's place by its first score, from 1: the number that pictures show."""
        return np.argsort(self.ranking.order) + 1

    @cached_property
    def steps(self) -> list[Step]:
        """The rounds in order, those of boxes over the cap included."""
        order = best_first(self.scores) if self.settings.soft else self.ranking.order
        victims = {
            i: list[int]()
            for i in order[np.isin(self.fate[order], (Fate.KEPT, Fate.OVER_CAP))].tolist()
        }
        for index in order[self.fate[order] == Fate.REMOVED].tolist():
            victims[int(self.remover[index])].append(index)
        return [
            Step(picked, np.array(lost, np.int64), self.overlap[lost])
            for picked, lost in victims.items()
        ]

    def __repr__(self) -> str:
        settings, measure = self.settings, OVERLAPS[self.settings.overlap]
        lines = [f"Trace of {settings.title}: kept {len(self.kept)} of {len(self.fate)}"]
        for picked, removed, overlaps in self.steps[:10]:
            victims = [f"{i} ({measure} {u:.2f})" for i, u in zip(removed, overlaps, strict=True)]
            listed = ", ".join(victims[:4]) + (f" and {len(victims) - 4} more" * (len(victims) > 4))
            verb = "keep" if self.fate[picked] == Fate.KEPT else "over the cap:"
            score = f" at {self.scores[picked]:.3f}" * (settings.method != "greedy")
            taking = "fuse" if settings.method == "fusion" else "remove"
            lines.append(f"  {verb} {picked}{score}" + f", {taking} {listed}" * bool(victims))
        if len(self.steps) > 10:
            lines.append(f"  … {len(self.steps) - 10} more rounds")
        return "\n".join(lines)


def trace(
    boxes: ArrayLike,
    scores: ArrayLike,
    iou: float = 0.5,
    *,
    classes: ArrayLike | None = None,
    **options: Unpack[Options],
) -> Trace:
    """`nms`, with every box's fate and every round. Arguments are those of `nms`."""
    settings = Settings(iou, **options)
    return replace(Trace.of(rank(boxes, scores, classes, settings), settings), labels=classes)
