"""Greedy NMS at all 101 slider positions, from one pass."""

from dataclasses import dataclass
from functools import cached_property
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from nmsviz.core.arrays import STOPS, Flags, Floats, Ints, Masks
from nmsviz.core.errors import InputError
from nmsviz.suppression.ranking import Ranking, rank, within_cap
from nmsviz.suppression.settings import Options, Settings
from nmsviz.suppression.walk import walk

_THRESHOLDS = tuple(STOPS.tolist())


def bits(masks: Masks) -> Flags:
    """`(N, 101)` from `(N, 2)`."""
    return np.unpackbits(masks.view(np.uint8), axis=1, count=101, bitorder="little").view(bool)


@dataclass(frozen=True, eq=False)
class Sweep:
    """Which boxes NMS keeps at 0.00, 0.01 … 1.00. Survival is not monotonic in the threshold."""

    ranking: Ranking
    settings: Settings
    # (N, 2) in rank order. Bit k: survives at threshold k, before the score cut and the cap.
    masks: Masks

    @classmethod
    def of(cls, ranking: Ranking, settings: Settings) -> "Sweep":
        settings.require_greedy("A sweep")
        masks, _, _ = walk(ranking, len(ranking.order), _THRESHOLDS, settings.overlap)
        return cls(ranking, settings, masks)

    @property
    def thresholds(self) -> Floats:
        return STOPS.copy()

    def kept_at(self, iou: float, score: float | None = None) -> Ints:
        """What `nms` returns at this threshold; `score` replaces the sweep's own cut."""
        stop = round(iou * 100) if 0 <= iou <= 1 else -1
        if stop < 0 or abs(iou * 100 - stop) > 1e-4:
            raise InputError(f"A sweep holds 0.00, 0.01 … 1.00, not {iou}. Use nms() for that.")
        count = self.ranking.passing(self.settings.score if score is None else score)
        alive = self.masks[:count, stop // 64] & np.uint64(1 << stop % 64) != 0
        return within_cap(self.ranking.order[:count][alive], self.ranking, self.settings)

    @cached_property
    def counts(self) -> Ints:
        """`(101,)` boxes kept at each threshold."""
        return np.array([len(self.kept_at(iou)) for iou in _THRESHOLDS])

    def survival(self, index: int) -> Flags:
        """`(101,)` whether input box `index` is kept at each threshold."""
        return np.array([index in self.kept_at(iou) for iou in _THRESHOLDS])

    def capped_masks(self) -> Masks:
        """`masks`, less the bits that the cap takes away. They hold for any score cut."""
        if self.settings.cap is None:
            return self.masks
        masks = np.zeros_like(self.masks)
        for stop, iou in enumerate(_THRESHOLDS):
            masks[self.kept_at(iou, -np.inf), stop // 64] |= np.uint64(1 << stop % 64)
        return masks[self.ranking.order]

    def __repr__(self) -> str:
        some = ", ".join(f"{self.counts[stop]} at {STOPS[stop]:g}" for stop in (0, 30, 50, 70, 100))
        return f"Sweep of {len(self.masks)} boxes: keeps {some}"


def sweep(
    boxes: ArrayLike,
    scores: ArrayLike,
    *,
    classes: ArrayLike | None = None,
    **options: Unpack[Options],
) -> Sweep:
    """NMS at every threshold from 0 to 1 in steps of 0.01. Arguments are those of `nms`."""
    settings = Settings(**options)
    return Sweep.of(rank(boxes, scores, classes, settings), settings)
