"""New anchor shapes for a dataset: as many as before, on the same strides."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from nmsviz.anchors import rules
from nmsviz.anchors.coverage import Coverage, coverage
from nmsviz.anchors.grid import shapes_on
from nmsviz.anchors.presets import Preset
from nmsviz.core.arrays import Flags, Floats, Ints, kernel
from nmsviz.core.errors import InputError

_OBJECTS, _TRIES = 6000, 2000


@dataclass(frozen=True, eq=False)
class Fit:
    before: Coverage
    after: Coverage
    held_out: Flags  # rows of either that come from images not used for fitting

    @property
    def preset(self) -> Preset:
        return self.after.preset

    def shares(self, found: Coverage) -> dict[str, float]:
        """On the held-out images: each verdict's share, and the mean best IoU."""
        verdicts = found.verdicts[self.held_out]
        shares = {v.name.lower(): float((verdicts == v).mean()) for v in rules.Verdict}
        return shares | {"mean_best_iou": float(found.best_iou[self.held_out].mean())}

    def __repr__(self) -> str:
        before, after = (self.shares(found)["matched"] for found in (self.before, self.after))
        return f"Fit ({self.preset.name}): {before:.0%} matched before, {after:.0%} after, held out"


def fit(before: Coverage, seed: int = 0) -> Fit:
    """Search for the shapes that match most objects on two images in three; judge on the rest."""
    rng, preset = np.random.default_rng(seed), before.preset
    image = before.dataset.image[before.objects]
    real = (before.sizes > 0).all(axis=1)
    images, slot = np.unique(image[real], return_inverse=True)
    if len(images) < 4:
        raise InputError("Fitting needs objects on at least 4 images: some to fit, some to check.")
    # Every third image in order of difficulty, so that both parts have their share of hard ones.
    shortfall = np.bincount(slot, (1 - before.best_iou[real]) ** 4)
    held_out = np.isin(image, images[(-shortfall).argsort(kind="stable")[1::3]])
    rows = rng.permutation(np.flatnonzero(~held_out & real))[:_OBJECTS]
    merit = _merit(before.boxes[rows], before.extents[rows], preset)

    # Climb from the present anchors, and from the same ones moved to the objects' scale.
    start, scales = _numbers(preset)
    shift = np.median(np.log(before.sizes[rows])) - np.log(_shapes(preset, start)[0]).mean()
    climbs = [
        _climb(start + k * shift * scales, lambda x: merit(*_shapes(preset, x)), rng)
        for k in (0, 0.5, 1, 1)
    ]
    sizes, ratios = _spelled(preset, max(climbs, key=lambda climb: climb[0])[1])
    fitted = replace(preset, sizes=sizes, ratios=ratios)
    return Fit(before, coverage(before.dataset, fitted), held_out)


def _climb(
    numbers: Floats, merit: Callable[[Floats], float], rng: np.random.Generator
) -> tuple[float, Floats]:
    best = merit(numbers)
    for step in np.geomspace(0.6, 0.03, _TRIES):
        moved = rng.random(len(numbers)) < 1.5 / len(numbers)
        trial = (numbers + moved * rng.normal(0, step, len(numbers))).clip(-3, 8)
        if moved.any() and (value := merit(trial)) > best:
            best, numbers = value, trial
    return best, numbers


def _numbers(preset: Preset) -> tuple[Floats, Flags]:
    """The logarithms of what may change, and which of them are lengths."""
    factors: list[float]
    if preset.grid == "paired":
        lengths, factors = [size for row in preset.sizes for size in row], []
    elif preset.grid == "ssd":
        lengths, factors = [*(row[0] for row in preset.sizes), preset.sizes[-1][1]], []
    else:  # a size for each level, times factors that all share: the form that MMDetection needs
        first = preset.sizes[0]
        lengths = [row[0] for row in preset.sizes]
        factors = [*(size / first[0] for size in first[1:]), *preset.ratios[0]]
        if len({*map(len, preset.sizes)}) > 1 or len({*map(len, preset.ratios)}) > 1:
            raise InputError("Fitting needs as many sizes and ratios on each level as on the next.")
    numbers = np.log([*lengths, *factors])
    return numbers, np.arange(len(numbers)) < len(lengths)


Rows = tuple[tuple[float, ...], ...]


def _spelled(preset: Preset, numbers: Floats) -> tuple[Rows, Rows]:
    """Sizes and ratios, rounded as one would write them."""
    values, levels = np.exp(numbers), len(preset.strides)
    whole = np.maximum(values.round(), 2)
    if preset.grid == "paired":
        pairs = whole.reshape(-1, 2)
        flat = iter(pairs[pairs.prod(axis=1).argsort()].ravel().tolist())
        return tuple(tuple(next(flat) for _ in row) for row in preset.sizes), preset.ratios
    if preset.grid == "ssd":
        chain = np.sort(whole).tolist()
        return tuple(pairwise(chain)), preset.ratios
    split = levels + len(preset.sizes[0]) - 1
    factors = np.sort(np.append(1, values[levels:split].round(2)))
    sizes = np.outer(np.sort(whole[:levels]), factors).round(2).tolist()
    return tuple(map(tuple, sizes)), (tuple(np.sort(values[split:].round(2)).tolist()),) * levels


def _shapes(preset: Preset, numbers: Floats) -> tuple[Floats, Ints]:
    """Each anchor shape, and its stride."""
    levels = zip(preset.strides, *_spelled(preset, numbers), strict=True)
    shapes = [shapes_on(preset.grid, *level) for level in levels]
    return np.concatenate(shapes), np.repeat(preset.strides, [len(level) for level in shapes])


def _merit(boxes: Floats, extents: Floats, preset: Preset) -> Callable[[Floats, Ints], float]:
    """The share matched, smoothed so that it can be climbed. Neighbours are left out of it."""
    sizes = np.ascontiguousarray((boxes[:, 2:] - boxes[:, :2] + preset.extra).T)
    centres = np.ascontiguousarray(boxes[:, :2].T + sizes / 2)
    room = np.ascontiguousarray(extents.T)
    phase = 0.0 if preset.grid == "torchvision" else 0.5

    def by_iou(shapes: Floats, strides: Ints) -> float:
        best = _best_iou(centres, sizes, room, shapes, strides, phase, preset.ignore_border)
        return float((np.tanh((best - preset.positive_iou) / 0.03) / 2 + 0.25 * best).mean())

    def by_shape(shapes: Floats, _: Ints) -> float:
        best = rules.aligned_iou(sizes.T, shapes).max(axis=1)
        if preset.rule == "best-shape":
            return float(best.mean())
        mismatch = rules.shape_mismatch(sizes.T[best < 0.3], shapes).min(axis=1)
        return float(best.mean() - 3 * (mismatch >= preset.shape_limit).sum() / len(best))

    return by_iou if preset.rule == "iou" else by_shape


@kernel
def _best_iou(
    centres: Floats, sizes: Floats, room: Floats, shapes: Floats, strides: Ints,
    phase: float, inside_only: bool,
) -> Floats:  # fmt: skip
    """Each object's best IoU, each shape being tried in the nearest cell that it may use."""
    count = centres.shape[1]
    best, shared = np.zeros(count), np.empty((2, count))
    for p in range(len(shapes)):
        for axis in range(2):
            length, per_pixel = shapes[p, axis], 1 / strides[p]
            for g in range(count):
                cell = np.rint(centres[axis, g] * per_pixel - phase)
                if inside_only:
                    low = np.ceil(length / 2 * per_pixel - phase)
                    high = np.floor((room[axis, g] - length / 2) * per_pixel - phase)
                    cell = min(max(cell, low), high) if low <= high else np.inf
                apart = abs((cell + phase) * strides[p] - centres[axis, g])
                reach = (length + sizes[axis, g]) / 2 - apart
                shared[axis, g] = max(min(reach, length, sizes[axis, g]), 0.0)
        for g in range(count):
            both = shared[0, g] * shared[1, g]
            either = sizes[0, g] * sizes[1, g] + shapes[p, 0] * shapes[p, 1] - both
            best[g] = max(best[g], both / either)
    return best
