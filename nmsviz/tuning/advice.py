"""The best setting for a goal, the range that is as good, and whether the gain is real."""

from dataclasses import dataclass

import numpy as np

from nmsviz.core.arrays import Floats, Ints
from nmsviz.core.errors import InputError, quoted
from nmsviz.suppression.settings import Settings
from nmsviz.tuning.operating import Operating, ratio
from nmsviz.tuning.tune import Tuning

GOALS = {"ap": "AP", "f1": "F1", "recall": "recall", "count": "count error"}
_DRAWS = 200


@dataclass(frozen=True)
class Advice:
    goal: str
    nms_iou: float
    score: float
    value: float
    as_good: tuple[float, float]  # NMS IoU, at that score, within a paired bootstrap over images
    current: float  # the value at the setting in use
    gain: tuple[float, float]  # over that: the middle 95% of the bootstrap
    reachable: bool = True  # false if no setting has the precision that was asked for
    current_fails: bool = False  # the setting in use lacks that precision

    @property
    def noise(self) -> bool:
        return self.gain[0] <= 0 and not self.current_fails


def advise(
    tuned: Tuning | Operating,
    goal: str = "ap",
    iou: float = 0.5,
    score: float = 0.25,
    precision: float = 0.9,
    only: int | None = None,
) -> Advice | None:
    """`iou` and `score` are the setting in use; `precision` is for the goal "recall".

    None without truths. AP is judged with no score cut, which can only lower it.
    """
    if goal not in GOALS:
        raise InputError(f"Unknown goal {quoted(goal)}. Choose from {', '.join(GOALS)}.")
    Settings(iou, score=score).checked()
    points = tuned if isinstance(tuned, Operating) else Operating(tuned, score=score)
    if not points.wanted(only).any():
        return None
    count, now = (
        len(points.tuned.images),
        (int(np.abs(points.cuts - score).argmin()), round(iou * 100)),
    )
    weights = resamples(count)
    sign, allowed = -1 if goal == "count" else 1, np.ones((101, 101), bool)
    if goal == "ap":
        values, now = points.tuned.metric("ap", only)[None], (0, now[1])
    else:
        values = sign * points.grid(goal, only)
    if goal == "recall":
        allowed = points.grid("precision", only) >= precision
    reachable = bool(allowed.any())
    cut, stop = _best(
        np.where(allowed[: len(values)], values, -np.inf)
        if reachable
        else points.grid("precision", only),
        now,
        points.tuned.ceiling,
    )

    if goal == "ap":  # each draw is a whole evaluation, so every fifth stop must do
        stops = np.unique([*range(0, 101, 5), stop, now[1]])
        draws = points.tuned.resampled(weights, stops, only)
        before = draws[:, stops.searchsorted(now[1])]
    else:
        stops = np.arange(101)
        draws, before = (
            sign * _draws(points, goal, weights, cut, only),
            sign * _draws(points, goal, weights, now[0], only)[:, now[1]],
        )
    at = int(stops.searchsorted(stop))
    worse = (np.quantile(draws[:, [at]] - draws, 0.025, axis=0) > 0) | (
        stops > points.tuned.ceiling
    )
    worse |= reachable & ~allowed[cut, stops]
    low = max((k + 1 for k in np.flatnonzero(worse[:at])), default=0)
    high = min((at + k for k in np.flatnonzero(worse[at + 1 :])), default=len(stops) - 1)
    least, most = np.quantile(draws[:, at] - before, (0.025, 0.975)).tolist()
    return Advice(
        goal, stop / 100, float(points.cuts[cut]), sign * float(values[cut, stop]),
        (int(stops[low]) / 100, int(stops[high]) / 100), sign * float(values[now]), (least, most),
        reachable, not allowed[now],
    )  # fmt: skip


def resamples(images: int) -> Ints:
    """`(draws, images)` how often each image is drawn. Seeded, so that advice does not flicker."""
    return np.random.default_rng(0).multinomial(images, np.full(images, 1 / images), _DRAWS)


def _best(values: Floats, now: tuple[int, int], ceiling: int) -> tuple[int, int]:
    """Of equally good cells: the one in use, else the one nearest their middle."""
    values = values[:, : ceiling + 1]
    ties = np.argwhere(values >= values.max() - 1e-12)
    aim = now if (ties == now).all(axis=1).any() else ties.mean(axis=0)
    cut, stop = ties[np.abs(ties - aim).sum(axis=1).argmin()].tolist()
    return cut, stop


def _draws(points: Operating, goal: str, weights: Ints, cut: int, only: int | None) -> Floats:
    correct, false = (
        points.by_image(masks, cut, only).astype(float) for masks in (points.correct, points.false)
    )
    truths, counts = points.truths_by_image(only)[:, None], weights.astype(float)
    if goal == "count":
        return np.asarray(counts @ np.abs(correct + false - truths) / len(truths))
    return ratio(goal, counts @ correct, counts @ false, counts @ truths)
