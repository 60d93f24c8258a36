"""A dataset's NMS and COCO metrics at all 101 thresholds."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Unpack

import numpy as np

from nmsviz.core import limits
from nmsviz.core.arrays import STOPS, Floats, Ints, Masks
from nmsviz.core.errors import InputError
from nmsviz.core.layout import Layout, Order
from nmsviz.core.threads import CORES, spread
from nmsviz.sources.load import DatasetOrPath, as_dataset
from nmsviz.suppression.ranking import class_codes, rank
from nmsviz.suppression.settings import Options, Settings
from nmsviz.suppression.walk import walk
from nmsviz.tuning import masks as bitwise
from nmsviz.tuning import precision
from nmsviz.tuning.lining_up import line_up
from nmsviz.tuning.matching import Matches, Side, match, side
from nmsviz.tuning.pairing import Paired

_MAX_DETS, _CHUNK = 100, 40_000


def stable_order(keys: Ints) -> Ints:
    """NumPy sorts 16-bit keys by radix, several times faster than wider ones."""
    return (keys.astype(np.uint16) if keys.max(initial=0) < 2**16 else keys).argsort(kind="stable")


@dataclass(frozen=True, eq=False)
class Rows:
    """Boxes by image and then class; candidates are best first within that."""

    boxes: Ints  # positions in the dataset
    images: Ints  # places in `Tuning.images`
    classes: Ints
    side: Side


class Tuning:
    """Arrays of 101 values are for NMS IoU 0.00, 0.01 … 1.00. Without truths, metrics are NaN."""

    def __init__(self, lined_up: Paired, settings: Settings) -> None:
        settings.require_greedy("Tuning")
        self.lined_up, self.dataset, self.settings = lined_up, lined_up.dataset, settings
        boxes, ids = self.dataset.boxes, self.dataset.images.ids
        # pycocotools breaks ties in score by ascending image id.
        judged = np.flatnonzero(lined_up.judged).tolist()
        self.images = np.array(sorted(judged, key=lambda at: ids[at].rjust(24)), np.int64)
        place = np.full(len(ids), -1)
        place[self.images] = np.arange(len(self.images))
        image = place[self.dataset.image]

        truths = np.flatnonzero(boxes.truth & (image >= 0))
        self.truths = self._rows(truths[np.lexsort((boxes.classes[truths], image[truths]))], image)
        self.crowd = boxes.crowd[self.truths.boxes]
        found = np.flatnonzero(~boxes.truth & (image >= 0))
        found = found[stable_order(image[found])]
        limits.require_few(
            np.bincount(image[found]).max(initial=0),
            self.dataset.place(found[0])[0] if len(found) else "",
        )
        ranking = rank(boxes.xyxy.take(found, 0), boxes.scores[found], None, settings)
        if ranking.rules.extra and self.dataset.unscaled.any():
            raise InputError(
                f"{ranking.rules.name} adds a pixel, but these boxes are normalised. "
                "Open the pictures too."
            )
        by_class = stable_order(boxes.classes[found[ranking.order]])
        by_image = stable_order(image[found[ranking.order[by_class]]])
        self.standing = by_class[by_image]  # each row's place by score in the whole dataset
        self.by_class = np.empty_like(by_image)  # rows by class, best first
        self.by_class[by_image] = np.arange(len(by_image))
        self._ranking, self._inputs = ranking, ranking.order[self.standing]
        self.found = self._rows(found[self._inputs], image)
        self.scores = boxes.scores[self.found.boxes]

        edges = np.linspace(0, len(found), max(len(found) // _CHUNK + 1, 2 * CORES) + 1).astype(int)
        starts = (
            self.found.images.searchsorted(self.found.images[edges[1:-1]]) if len(found) else []
        )
        self._chunks = [slice(a, b) for a, b in pairwise([0, *starts, len(found)])]
        self.survives = np.empty((len(found), 2), np.uint64)  # NMS
        self.masks = (
            self.survives if settings.cap is None else np.empty_like(self.survives)
        )  # and the cap
        self._leaders = class_codes(np.array(boxes.names, object), len(boxes.names), settings)[1]
        spread(self._sweep, self._chunks)
        del self._ranking, self._inputs

    def _rows(self, these: Ints, image: Ints) -> Rows:
        boxes, sources = self.dataset.boxes, self.dataset.sources
        images, classes = image[these], boxes.classes[these]
        found = side(boxes.xyxy.take(these, 0), images * len(boxes.names) + classes)
        sized = np.array([s.layout == Layout(Order.CORNER_SIZE) for s in sources] + [False])
        written = boxes.written[these, 2] * boxes.written[these, 3]
        exact = sized[boxes.source[these]] & ~np.isnan(written)
        return Rows(
            these, images, classes, found._replace(areas=np.where(exact, written, found.areas))
        )

    def _sweep(self, chunk: slice) -> None:
        settings, images, keys = (
            self.settings,
            self.found.images[chunk],
            self.found.side.keys[chunk],
        )
        rows = np.arange(len(keys))
        if not len(rows):
            return
        per_class = not (settings.agnostic or settings.groups)
        by_score = (
            rows
            if per_class and settings.cap is None
            else np.lexsort((self.standing[chunk], images))
        )
        if per_class:
            groups = np.append(0, np.cumsum(keys[1:] != keys[:-1]))
        else:
            leaders = self._leaders[self.found.classes[chunk]] if len(self._leaders) else 0
            groups = np.unique(keys - self.found.classes[chunk] + leaders, return_inverse=True)[1]
        xyxy = self._ranking.xyxy.take(self._inputs[chunk], 0)
        ranking = self._ranking._replace(order=by_score, xyxy=xyxy, groups=groups)
        self.survives[chunk][by_score] = walk(
            ranking, len(rows), tuple(STOPS.tolist()), settings.overlap
        )[0]
        if settings.cap is not None:
            self.masks[chunk] = self.survives[chunk]
            order, runs = (rows, keys) if settings.cap_per_class else (by_score, images)
            bitwise.cap(self.masks[chunk], order, runs, int(settings.cap))

    def matched(self, masks: Masks, levels: Floats, finders: bool = False) -> Matches:
        starts = [
            self.found.images[c.start] if c.start < len(masks) else len(self.images)
            for c in self._chunks[1:]
        ]
        edges = [0, *self.truths.images.searchsorted(starts), len(self.crowd)]

        def one(k: int) -> Matches:
            chunk, theirs = self._chunks[k], slice(edges[k], edges[k + 1])
            found = match(
                self.found.side.part(chunk),
                masks[chunk],
                self.truths.side.part(theirs),
                self.crowd[theirs],
                levels,
                finders,
            )
            found.finders[found.finders >= 0] += chunk.start
            return found

        parts, used = spread(one, range(len(self._chunks))), 0
        for part in parts:
            part.slots[part.slots >= 0] += used
            used += len(part.hits)
        return Matches(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    @cached_property
    def _ranked(self) -> tuple[Masks, Ints, Masks, Ints, Ints]:
        """What COCO evaluates, by class and best first."""
        masks, keys = self.masks.copy(), self.found.side.keys
        spread(
            lambda c: bitwise.cap(masks[c], np.arange(c.stop - c.start), keys[c], _MAX_DETS),
            self._chunks,
        )
        slots, hits, crowded, _ = self.matched(masks, precision.LEVELS)
        order = self.by_class
        return masks.take(order, 0), slots[order], hits, crowded[order], self.found.images[order]

    @cached_property
    def truth_counts(self) -> Ints:
        """For each class."""
        return np.bincount(
            self.truths.classes[~self.crowd], minlength=len(self.dataset.boxes.names)
        )

    @cached_property
    def _class_starts(self) -> list[int]:
        counts = np.bincount(self.found.classes, minlength=len(self.truth_counts))
        return [0, *counts.cumsum().tolist()]

    def _evaluate(
        self, code: int, masks: Masks, hits: Masks, weights: Ints, truths: int, lanes: int
    ) -> tuple[Floats, Floats]:
        _, slots, _, crowded, images = self._ranked
        rows = slice(*self._class_starts[code : code + 2])
        return precision.of_class(
            masks[rows], slots[rows], hits, crowded[rows], images[rows], weights, truths, lanes
        )

    @cached_property
    def by_level(self) -> Floats:
        """`(2, classes, 10, 101)` AP and recall at each match IoU; NaN for a class with no truths."""
        masks, _, hits, _, _ = self._ranked
        counts, once = self.truth_counts, np.ones(len(self.images), np.int64)
        table = np.full((2, len(counts), len(precision.LEVELS), 101), np.nan)

        def fill(codes: Ints) -> None:
            for code in codes.tolist():
                table[0, code], table[1, code] = self._evaluate(
                    code, masks, hits, once, int(counts[code]), 101
                )

        order = (-counts).argsort()[: np.count_nonzero(counts)]
        spread(fill, [order[:1], *(order[1 + k :: CORES] for k in range(CORES))])
        return table

    def resampled(self, weights: Ints, stops: Ints, only: int | None = None) -> Floats:
        """`(draws, stops)` AP when each image counts as often as a row of `weights` says."""
        masks, _, hits, _, _ = self._ranked
        masks, hits = (
            bitwise.narrowed(masks, stops),
            bitwise.narrowed(hits.reshape(-1, 2), stops).reshape(hits.shape),
        )
        real = ~self.crowd if only is None else ~self.crowd & (self.truths.classes == only)
        classes, images = self.truths.classes[real], self.truths.images[real]

        def draw(row: Ints) -> Floats:
            counts = np.bincount(classes, row[images]).astype(np.int64)
            each = [
                self._evaluate(code, masks, hits, row, int(counts[code]), len(stops))[0]
                for code in np.flatnonzero(counts).tolist()
            ]
            return np.asarray(np.mean(each, axis=(0, 1)) if each else np.zeros(len(stops)))

        return np.array(spread(draw, weights))

    def metric(self, name: str, only: int | None = None) -> Floats:
        """`name` is ap, ap50, ap75 or ar: over all classes, or for `only` one."""
        codes = np.flatnonzero(self.truth_counts) if only is None else [only]
        if not len(codes):
            return np.full(101, np.nan)
        levels = {"ap50": slice(0, 1), "ap75": slice(5, 6)}.get(name, slice(None))
        return np.asarray(self.by_level[int(name == "ar"), codes, levels].mean(axis=(0, 1)))

    @property
    def nms_iou(self) -> Floats:
        return STOPS.copy()

    @property
    def ap(self) -> Floats:
        return self.metric("ap")

    @property
    def ap50(self) -> Floats:
        return self.metric("ap50")

    @property
    def ap75(self) -> Floats:
        return self.metric("ap75")

    @property
    def ar(self) -> Floats:
        return self.metric("ar")

    @cached_property
    def kept(self) -> Ints:
        """Boxes in the whole dataset, before any score cut."""
        return np.asarray(bitwise.count_bits(self.masks, np.zeros(len(self.masks), np.int64), 1)[0])

    @cached_property
    def ceiling(self) -> int:
        """The stop from which NMS removes next to nothing: 100, unless an NMS has already run."""
        alive = bitwise.count_bits(self.survives, np.zeros(len(self.survives), np.int64), 1)[0]
        stop = int(
            (alive >= alive[100] * 0.998).argmax()
        )  # clipping after NMS makes a few overlaps
        return stop if stop <= 85 and alive[100] > 1 else 100

    @property
    def notes(self) -> list[str]:
        notes, edge = list(self.lined_up.notes), f"{self.ceiling / 100:.2f}"
        if not len(self.scores):
            notes.append("There are no candidates, so every truth is missed at every setting.")
        elif (
            len(self.scores) >= 100 and 0.1 <= (least := self.scores.min()) < self.scores.max() <= 1
        ):
            notes.append(
                f"No candidate scores under {least:.2f}. If they were cut there, AP is too low and "
                "misses look like “no candidate”: save them from score 0.001."
            )
        if self.ceiling < 100:
            notes.append(
                f"Next to no candidates of one class overlap by more than {edge}, so NMS seems to "
                f"have run on them already. From {edge} upward the curves mean nothing. "
                "Get raw candidates with nmsviz detect, or save them with IoU 1.0."
            )
        return notes

    def __repr__(self) -> str:
        head = f"Tuning of {len(self.scores):,} candidates on {len(self.images):,} images"
        if not self.truth_counts.any():
            return f"{head}, without truths"
        best = int(self.ap.argmax())
        return (
            f"{head}: AP {self.ap[50]:.3f} at NMS IoU 0.5, "
            f"and at most {self.ap[best]:.3f} at {STOPS[best]:g}"
        )


def tune(
    truth: DatasetOrPath,
    candidates: DatasetOrPath | None = None,
    *,
    classes: str | Mapping[str, str] | None = None,
    **options: Unpack[Options],
) -> Tuning:
    """COCO's metrics at every NMS threshold. One dataset may hold both truths and candidates.

    `options` are those of `nms`, but for the score cut: AP takes all candidates. `classes` maps
    the candidates' classes to the truth's: "from-0", "from-1", "as-is", or a dict of names.
    """
    if options.get("score"):
        raise InputError("tune takes every candidate. Give the score cut to advise() instead.")
    found = None if candidates is None else as_dataset(candidates)
    return Tuning(line_up(as_dataset(truth), found, classes), Settings(**options))
