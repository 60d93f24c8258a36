"""Greedy NMS with its reasons: who removed whom, at what overlap."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from nmsviz.core.arrays import Bytes, Floats, Ints
from nmsviz.suppression.greedy import within_cap
from nmsviz.suppression.ranking import Ranking, rank
from nmsviz.suppression.settings import OVERLAPS, Options, Settings
from nmsviz.suppression.walk import walk


class Fate(IntEnum):
    KEPT = 0
    REMOVED = 1
    UNDER_CUT = 2
    OVER_CAP = 3


class Step(NamedTuple):
    """One round: the best box left, and the boxes it removes. All are input indices."""

    picked: int
    removed: Ints
    overlaps: Floats


@dataclass(frozen=True, eq=False)
class Trace:
    """`fate`, `remover` and `overlap` are `(N,)`, in input order."""

    ranking: Ranking
    settings: Settings
    kept: Ints  # what `nms` returns
    fate: Bytes  # `Fate` values
    remover: Ints  # input index of the box that removed this one, else -1
    overlap: Floats  # with the remover, else 0

    @classmethod
    def of(cls, ranking: Ranking, settings: Settings) -> "Trace":
        total = len(ranking.order)
        passed = ranking.order[: ranking.passing(settings.score)]
        _, by_rank, amount = walk(ranking, len(passed), (float(settings.iou),), settings.overlap)
        removed = by_rank >= 0
        kept = within_cap(passed[~removed], ranking, settings)
        fate = np.full(total, Fate.UNDER_CUT, np.uint8)
        fate[passed] = np.where(removed, Fate.REMOVED, Fate.OVER_CAP)
        fate[kept] = Fate.KEPT
        remover, overlap = np.full(total, -1), np.zeros(total)
        remover[passed[removed]] = passed[by_rank[removed]]
        overlap[passed] = amount
        return cls(ranking, settings, kept, fate, remover, overlap)

    @cached_property
    def ranks(self) -> Ints:
        """Each input box's place by score, from 1: the number that pictures show."""
        return np.argsort(self.ranking.order) + 1

    @cached_property
    def steps(self) -> list[Step]:
        """The rounds in order, those of boxes over the cap included."""
        victims: dict[int, list[int]] = {}
        for index in self.ranking.order.tolist():
            if self.fate[index] == Fate.REMOVED:
                victims[int(self.remover[index])].append(index)
            elif self.fate[index] != Fate.UNDER_CUT:
                victims[index] = []
        return [
            Step(picked, np.array(removed, np.int64), self.overlap[removed])
            for picked, removed in victims.items()
        ]

    def __repr__(self) -> str:
        measure = OVERLAPS[self.settings.overlap]
        lines = [
            f"Trace at NMS IoU {self.settings.iou:g}: kept {len(self.kept)} of {len(self.fate)}"
        ]
        for picked, removed, overlaps in self.steps[:10]:
            victims = [f"{i} ({measure} {u:.2f})" for i, u in zip(removed, overlaps, strict=True)]
            listed = ", ".join(victims[:4]) + (f" and {len(victims) - 4} more" * (len(victims) > 4))
            verb = "keep" if self.fate[picked] == Fate.KEPT else "over the cap:"
            lines.append(f"  {verb} {picked}" + f", remove {listed}" * bool(victims))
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
    return Trace.of(rank(boxes, scores, classes, settings), settings)
