"""Checked input in NMS order: best score first, ties in input order."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nmsviz.core.arrays import Floats, Ints, kernel
from nmsviz.core.boxes import as_corners, as_numbers, require_usable
from nmsviz.core.errors import InputError
from nmsviz.core.limits import COORDINATE
from nmsviz.core.overlap import FLOAT32, FLOAT64
from nmsviz.suppression.frameworks import Framework
from nmsviz.suppression.settings import Settings

_NONE = np.empty(0, np.int64)


class Ranking(NamedTuple):
    """All arrays but `order` are in input order, rounded as the framework rounds them."""

    order: Ints  # input indices, best first
    xyxy: Floats
    scores: Floats
    classes: Ints  # dense codes; empty when no classes were given
    groups: Ints  # only boxes with the same code compete; empty when all do
    rules: Framework

    def passing(self, cut: float) -> int:
        """How many boxes pass a score cut: always a prefix of `order`."""
        if cut == 0 and not self.rules.strict_score:
            return len(self.order)
        if self.rules.rounding != FLOAT64:
            cut = float(np.float32(cut))
        search = bisect_left if self.rules.strict_score else bisect_right
        return search(self.order, -cut, key=lambda index: -self.scores[index])


def rank(
    boxes: ArrayLike, scores: ArrayLike, classes: ArrayLike | None, settings: Settings
) -> Ranking:
    checked = unranked(boxes, scores, classes, settings)
    return Ranking(best_first(checked.scores), *checked[1:])


def unranked(
    boxes: ArrayLike, scores: ArrayLike, classes: ArrayLike | None, settings: Settings
) -> Ranking:
    """The checked input, with an empty `order`."""
    rules = settings.checked()
    xyxy, values = as_corners(boxes), as_numbers(scores, "scores")
    if values.shape != (len(xyxy),):
        raise InputError(
            f"scores has shape {values.shape}; give one for each of {len(xyxy)} boxes."
        )
    if not _usable(xyxy, values):
        require_usable(xyxy, "boxes")
        row = np.flatnonzero(~np.isfinite(values))[0]
        raise InputError(
            f"the score is {values[row]}, which cannot be ranked. Correct or remove it.",
            place=f"scores[{row}]",
        )
    if rules.rounding != FLOAT64:
        values = values.astype(np.float32).astype(np.float64)
    if rules.rounding == FLOAT32:
        xyxy = xyxy.astype(np.float32).astype(np.float64)
    if rules.reorders_corners:
        xyxy = np.sort(xyxy.reshape(-1, 2, 2), axis=1).reshape(-1, 4)
    codes = groups = _NONE
    if classes is not None:
        codes, groups = class_codes(classes, len(xyxy), settings)
    return Ranking(_NONE, xyxy, values, codes, groups, rules)


def best_first(scores: Floats) -> Ints:
    """Indices by descending score; ties keep input order."""
    if len(scores) < 400:
        return (-scores).argsort(kind="stable")
    # NumPy's unstable sorts are vectorised: two of them beat one stable sort several times over.
    order = (-scores).argsort()
    ranked = scores[order]
    drops = ranked[1:] != ranked[:-1]
    if not drops.all():
        order[1:] |= np.cumsum(drops) << 32
        order.sort()
        order &= 0xFFFFFFFF
    return order


@kernel
def _usable(xyxy: Floats, scores: Floats) -> bool:
    fine = True
    for i in range(len(scores)):
        fine &= abs(scores[i]) < np.inf
        for axis in range(4):
            fine &= abs(xyxy[i, axis]) <= COORDINATE
    return fine


def class_codes(classes: ArrayLike, count: int, settings: Settings) -> tuple[Ints, Ints]:
    labels = np.asarray(classes)
    if labels.shape != (count,):
        raise InputError(f"classes has shape {labels.shape}; give one for each of {count} boxes.")
    if labels.dtype.kind in "OU":  # hashing text is faster than sorting it
        seen: dict[Hashable, int] = {}
        codes = np.array([seen.setdefault(name, len(seen)) for name in labels.tolist()], np.int64)
    else:
        names, codes = np.unique(labels, return_inverse=True)
        seen = {name: code for code, name in enumerate(names.tolist())}
    if settings.agnostic:
        return codes, _NONE
    if not settings.groups:
        return codes, codes
    leaders, first = settings.leaders(), dict[Hashable, int]()
    group = [first.setdefault(leaders.get(name, name), code) for name, code in seen.items()]
    return codes, np.array(group, np.int64)[codes]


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
