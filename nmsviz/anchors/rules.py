"""Which anchors are positive, and for which truth. `assign` and `coverage` both ask here."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from nmsviz.anchors import search
from nmsviz.anchors.frame import Frame
from nmsviz.anchors.grid import Grid
from nmsviz.anchors.presets import Preset
from nmsviz.core.arrays import Bytes, Flags, Floats, Ints
from nmsviz.core.overlap import FLOAT32, FLOAT64


class Verdict(IntEnum):
    MATCHED = 0  # owns an anchor by the detector's main rule
    RESCUED = 1  # owns anchors only through the best-anchor rule
    UNMATCHED = 2


class Positives(NamedTuple):
    """A row for each positive. An anchor can be listed more than once."""

    anchor: Ints
    owner: Ints
    iou: Floats  # with the owner
    by_main_rule: Flags
    by_best_rule: Flags
    best_iou: Floats  # (truths,); with centres aligned where the rule looks at shapes alone

    def verdicts(self) -> Bytes:
        verdicts = np.full(len(self.best_iou), Verdict.UNMATCHED, np.uint8)
        verdicts[self.owner] = Verdict.RESCUED
        verdicts[self.owner[self.by_main_rule]] = Verdict.MATCHED
        return verdicts


def rounding_of(preset: Preset) -> int:
    return FLOAT32 if preset.float32 else FLOAT64


def as_compared(threshold: Floats | float, preset: Preset) -> Floats:
    """PyTorch compares a float32 tensor with a Python number in float32."""
    return np.asarray(threshold, np.float32 if preset.float32 else np.float64).astype(np.float64)


def positives(
    truths: Floats, frame: Frame, grid: Grid, preset: Preset, image: Ints | None = None
) -> Positives:
    """`truths` are in the network's pixels.

    They may come from many images with this grid: `image` then numbers them, in ascending order,
    and each image's anchors are numbered from `image * len(grid)`.
    """
    image = np.zeros(len(truths), np.int64) if image is None else image
    return (_by_iou if preset.rule == "iou" else _by_shape)(truths, frame, grid, preset, image)


def aligned_iou(sizes: Floats, shapes: Floats) -> Floats:
    """`(G, 2)` against `(P, 2)` widths and heights, as if their centres met; `(G, P)`."""
    shared = np.minimum(sizes[:, :1], shapes[:, 0]) * np.minimum(sizes[:, 1:], shapes[:, 1])
    return np.asarray(shared / (sizes.prod(axis=1, keepdims=True) + shapes.prod(axis=1) - shared))


def shape_mismatch(sizes: Floats, shapes: Floats) -> Floats:
    """`(G, P)` the larger factor by which width or height differs."""
    with np.errstate(divide="ignore"):
        factors = sizes[:, None] / shapes
        return np.asarray(np.maximum(factors, 1 / factors).max(axis=2))


def _by_iou(truths: Floats, frame: Frame, grid: Grid, preset: Preset, image: Ints) -> Positives:
    edges, planes = grid.packed
    usable = grid.edges_inside(frame.resized) if preset.ignore_border else np.ones(len(edges), bool)
    floor = float(as_compared(preset.positive_iou, preset)) if preset.threshold_rule else 2.0
    best, needed = np.empty(len(truths)), 32 * len(truths) + 4096
    beside = np.stack([image.searchsorted(image, "left"), image.searchsorted(image, "right")], 1)
    while True:
        found = np.empty((needed, 5))
        needed = search.contenders(
            edges, planes, usable, truths, beside, floor,
            preset.extra, rounding_of(preset), best, found,
        )  # fmt: skip
        if needed <= len(found):
            break
    anchor, truth, owner = found[:needed, [0, 1, 3]].astype(np.int64).T
    anchor = anchor + image[truth] * len(grid)
    iou, owner_iou = found[:needed, 2], found[:needed, 4]
    is_best = (iou == best[truth]) & (iou > 0) & preset.best_anchor_rule
    if preset.best_anchor_takes:
        ties = np.flatnonzero(is_best)
        ties = ties[np.lexsort((anchor[ties], truth[ties]))]
        firsts = ties[np.unique(truth[ties], return_index=True)[1]]
        winners = firsts[_last_of_each(anchor[firsts])]
        owner[winners], owner_iou[winners] = truth[winners], iou[winners]
        is_best[:] = False
        is_best[winners] = True
        keep = is_best | ((iou >= floor) & ~np.isin(anchor, anchor[winners]))
    else:
        keep = is_best | (iou >= floor)
    owner_iou = owner_iou[keep]
    return Positives(anchor[keep], owner[keep], owner_iou, owner_iou >= floor, is_best[keep], best)


def _by_shape(truths: Floats, frame: Frame, grid: Grid, preset: Preset, image: Ints) -> Positives:
    sizes = np.maximum(truths[:, 2:] - truths[:, :2], 0)
    centres = (truths[:, :2] + truths[:, 2:]) / 2
    fit = aligned_iou(sizes, grid.sizes)
    if preset.rule == "best-shape":
        chosen = np.arange(fit.shape[1]) == fit.argmax(axis=1)[:, None]
    else:
        chosen = shape_mismatch(sizes, grid.sizes) < preset.shape_limit
    on_image = ((centres >= 0) & (centres <= frame.padded)).all(axis=1)
    fit[~on_image] = 0
    owner, plane = np.nonzero(chosen & (fit > 0))
    _, columns, _, rows, first, shapes = grid.packed[1][plane].T
    counts = np.stack([columns, rows], 1)
    at = centres[owner] * counts / frame.padded  # in cells

    moves = [(np.ones(len(at), bool), np.zeros(2))]
    if preset.rule == "shape-ratio":  # the nearer neighbour on each axis joins in
        for axis, half in enumerate(np.eye(2) / 2):
            for distance, move in ((at[:, axis], -half), ((counts - at)[:, axis], half)):
                moves.append(((distance % 1 < 0.5) & (distance > 1), move))
    pair = np.concatenate([np.flatnonzero(applies) for applies, _ in moves])
    cells = np.concatenate([at[applies] + move for applies, move in moves]).astype(np.int64)
    column, row = np.minimum(cells, counts[pair] - 1).T
    anchor = first[pair] + (row * columns[pair] + column) * shapes[pair]
    anchor += image[owner[pair]] * len(grid)
    if preset.rule == "best-shape":  # a slot holds one truth, and the later one overwrites
        last = _last_of_each(anchor)
        anchor, pair = anchor[last], pair[last]
    main = np.ones(len(pair), bool)
    best = fit.max(axis=1, initial=0)
    return Positives(anchor, owner[pair], fit[owner[pair], plane[pair]], main, ~main, best)


def _last_of_each(values: Ints) -> Ints:
    return len(values) - 1 - np.unique(values[::-1], return_index=True)[1]
