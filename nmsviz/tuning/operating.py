"""Correct, false and missed at every pair of NMS IoU and score cut."""

from enum import IntEnum
from functools import cached_property

import numpy as np

from nmsviz.core.arrays import Flags, Floats, Ints, Masks
from nmsviz.core.errors import InputError
from nmsviz.suppression.explain import score_stops
from nmsviz.tuning.masks import column, count_bits
from nmsviz.tuning.matching import nearest
from nmsviz.tuning.tune import Tuning

METRICS = {"f1": "F1", "precision": "precision", "recall": "recall", "count": "count error"}
_TOUCHING = 0.1


class Miss(IntEnum):
    NO_CANDIDATE = 0
    SCORE_TOO_LOW = 1
    REMOVED_BY_NMS = 2
    OVER_THE_CAP = 3


class Mistake(IntEnum):
    DUPLICATE = 0
    WRONG_CLASS = 1
    POORLY_PLACED = 2
    BACKGROUND = 3


def ratio(
    name: str, correct: Floats | Ints, false: Floats | Ints, truths: Floats | Ints | int
) -> Floats:
    """F1, precision or recall; 0 where there is nothing to divide by."""
    whole = {
        "f1": (correct + false + truths) / 2,
        "precision": correct + false,
        "recall": truths + 0 * correct,
    }[name]
    return np.asarray(np.divide(correct, whole, out=np.zeros(np.shape(whole)), where=whole > 0))


class Operating:
    """At one match IoU, with no limit on detections but the settings' own cap.

    A *stop* is an NMS IoU in hundredths, and a *cut* a place in `cuts`. Detections on a crowd
    count neither way. `only` narrows a result to one class. `score` takes the place of the cut
    nearest to it, so that its figures are exact.
    """

    def __init__(self, tuned: Tuning, match_iou: float = 0.5, score: float | None = None) -> None:
        if not 0 < match_iou <= 1:
            raise InputError(f"Match IoU is {match_iou}; give a number above 0 and up to 1.")
        self.tuned, self.match_iou = tuned, match_iou
        matches = tuned.matched(tuned.masks, np.array([match_iou], float), finders=True)
        (self.correct, self.false), self.finders = matches.outcomes(tuned.masks), matches.finders
        self.cuts = score_stops(tuned.scores)
        if score is not None and 0 < score < self.cuts[-1]:
            self.cuts[max(int(np.abs(self.cuts - score).argmin()), 1)] = score
        # The last cut that each passes.
        self.reach = (self.cuts.searchsorted(tuned.scores, "right") - 1).clip(0)
        self._grids: dict[tuple[str, int | None], Floats] = {}

    def _rows(self, rows: Ints, only: int | None) -> Ints:
        return rows if only is None else np.where(self.tuned.found.classes == only, rows, -1)

    def wanted(self, only: int | None = None) -> Flags:
        """The truths that can be missed."""
        return (
            ~self.tuned.crowd
            if only is None
            else np.asarray(~self.tuned.crowd & (self.tuned.truths.classes == only))
        )

    def truths_by_image(self, only: int | None = None) -> Ints:
        return np.bincount(
            self.tuned.truths.images[self.wanted(only)], minlength=len(self.tuned.images)
        )

    def by_image(self, masks: Masks, cut: int, only: int | None = None) -> Ints:
        """`(images, 101)` how many of the boxes that pass have each bit."""
        rows = np.where(self.reach >= cut, self.tuned.found.images, -1)
        return count_bits(masks, self._rows(rows, only), len(self.tuned.images))

    def grid(self, name: str, only: int | None = None) -> Floats:
        """`(cuts, stops)` of "correct", "false", "kept" or one of `METRICS`."""
        if (name, only) not in self._grids:
            if name in ("correct", "false", "kept"):
                masks = self.tuned.masks if name == "kept" else getattr(self, name)
                values = count_bits(masks, self._rows(100 - self.reach, only), 101).cumsum(axis=0)[
                    ::-1
                ]
            elif name == "count":
                values = self._count_error(only)
            else:
                values = ratio(
                    name,
                    self.grid("correct", only),
                    self.grid("false", only),
                    int(self.wanted(only).sum()),
                )
            self._grids[name, only] = np.asarray(values, float)
        return self._grids[name, only]

    def _count_error(self, only: int | None) -> Floats:
        """The mean, over images, of how far the number of detections is from that of truths."""
        images, truths, total = (
            self.tuned.found.images,
            self.truths_by_image(only),
            np.zeros((101, 101)),
        )
        rows, counted = self._rows(images * 101 + 100 - self.reach, only), self.correct | self.false
        for first in range(0, len(truths), 16):  # few enough to stay in the cache
            these, wanted = (
                slice(*images.searchsorted([first, first + 16])),
                truths[first : first + 16],
            )
            counts = count_bits(
                counted[these], rows[these] - 101 * first, 101 * len(wanted)
            ).reshape(-1, 101, 101)
            total += np.abs(counts.cumsum(axis=1) - wanted[:, None, None]).sum(axis=0)
        return total[::-1] / max(len(truths), 1)

    def found_at(self, stop: int, cut: int) -> Flags:
        """For each truth."""
        return np.asarray(np.append(self.reach, -1)[self.finders[:, stop]] >= cut)

    def holding(self, masks: Masks, stop: int, cut: int) -> Flags:
        return np.asarray(column(masks, stop) & (self.reach >= cut))

    def curve(self, stop: int, only: int | None = None) -> tuple[Floats, Floats, Floats]:
        """Recall, precision and the score cut, at up to 300 points."""
        rows = np.flatnonzero(self._rows(column(self.correct | self.false, stop) - 1, only) == 0)
        rows = rows[self.tuned.standing[rows].argsort()]
        hits = np.flatnonzero(column(self.correct, stop)[rows])
        shown = np.unique(np.linspace(0, len(hits) - 1, min(len(hits), 300)).astype(int))
        return (
            (shown + 1) / max(self.wanted(only).sum(), 1),
            (shown + 1) / (hits[shown] + 1),
            self.tuned.scores[rows[hits[shown]]],
        )

    @cached_property
    def neighbours(self) -> tuple[Ints, Floats, Ints, Floats]:
        """For each candidate: the nearest truth of its class and their IoU; then of any class."""
        found, truths, real = self.tuned.found, self.tuned.truths, np.flatnonzero(self.wanted())
        own, own_iou = nearest(found.side, truths.side.part(real))
        other, other_iou = nearest(
            found.side._replace(keys=found.images),
            truths.side._replace(keys=truths.images).part(real),
        )
        real = np.append(real, -1)
        return real[own], own_iou, real[other], other_iou

    def misses(self, stop: int, cut: int, only: int | None = None) -> tuple[Ints, Ints, Ints]:
        """The missed truths, each one's `Miss`, and the candidate that came nearest to finding it."""
        tuned, (own, iou, _, _) = self.tuned, self.neighbours
        near = np.flatnonzero(iou >= self.match_iou)
        passes, survives = self.reach[near] >= cut, column(tuned.survives, stop)[near]
        fates = np.select(
            [~passes, ~survives, ~column(tuned.masks, stop)[near]],
            [Miss.SCORE_TOO_LOW, Miss.REMOVED_BY_NMS, Miss.OVER_THE_CAP], Miss.NO_CANDIDATE,
        )  # fmt: skip
        order = np.lexsort(
            (-tuned.standing[near], fates)
        )  # the last written, and so the furthest, wins
        why, who = np.zeros(len(tuned.crowd), np.int64), np.full(len(tuned.crowd), -1)
        why[own[near[order]]], who[own[near[order]]] = fates[order], near[order]
        missed = np.flatnonzero(self.wanted(only) & ~self.found_at(stop, cut))
        return missed, why[missed], np.where(why[missed] == Miss.NO_CANDIDATE, -1, who[missed])

    def mistakes(self, stop: int, cut: int, only: int | None = None) -> tuple[Ints, Ints, Ints]:
        """The false detections, surest first; each one's `Mistake`; and the truth that it is about."""
        rows = np.flatnonzero(self._rows(self.holding(self.false, stop, cut) - 1, only) == 0)
        rows = rows[self.tuned.standing[rows].argsort()]
        own, own_iou, other, other_iou = (values[rows] for values in self.neighbours)
        tests = [own_iou >= self.match_iou, other_iou >= self.match_iou, own_iou >= _TOUCHING]
        return (
            rows,
            np.select(tests, list(Mistake)[:3], Mistake.BACKGROUND),
            np.select(tests, [own, other, own], -1),
        )

    def changes(self, first: int, second: int, cut: int, only: int | None = None) -> Ints:
        """`(images, 4)` from one stop to another: objects gained and lost, false boxes added and removed."""
        tuned = self.tuned
        a, b = (self.found_at(stop, cut) & self.wanted(only) for stop in (first, second))
        c, d = (
            self._rows(self.holding(self.false, stop, cut) - 1, only) == 0
            for stop in (first, second)
        )
        images = [
            tuned.truths.images[b & ~a],
            tuned.truths.images[a & ~b],
            tuned.found.images[d & ~c],
            tuned.found.images[c & ~d],
        ]
        return np.stack([np.bincount(each, minlength=len(tuned.images)) for each in images], axis=1)
