"""Anchors on a regular grid, stored by row and by column, never one by one.

A *plane* is one anchor shape on one level. Its x edges depend only on the column and its y edges
only on the row, which is what lets matching look at nearby cells alone.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import ceil, sqrt
from typing import Any

import numpy as np

from nmsviz.anchors.frame import Frame
from nmsviz.anchors.presets import Preset
from nmsviz.core import limits
from nmsviz.core.arrays import Flags, Floats, Ints
from nmsviz.core.errors import InputError


@dataclass(frozen=True, eq=False)
class Level:
    """Anchors are numbered by level, row, column and shape."""

    stride: int
    first: int  # the number of its first anchor
    columns: int
    rows: int
    step: tuple[float, float]  # between centres; torchvision's differs from the stride
    xs: Floats  # (shapes, columns, 2) left and right edges
    ys: Floats  # (shapes, rows, 2) top and bottom edges

    @property
    def shapes(self) -> int:
        return len(self.xs)

    @property
    def span(self) -> slice:
        return slice(self.first, self.first + self.rows * self.columns * self.shapes)


@dataclass(frozen=True, eq=False)
class Grid:
    """Coordinates are the network's; under the extra pixel both ends are inclusive."""

    levels: tuple[Level, ...]
    extra: float

    def __len__(self) -> int:
        return int(self.levels[-1].span.stop)

    @cached_property
    def sizes(self) -> Floats:
        """`(planes, 2)` width and height."""
        edges = np.concatenate([np.stack([lv.xs[:, 0], lv.ys[:, 0]], 1) for lv in self.levels])
        return np.asarray(edges[..., 1] - edges[..., 0] + self.extra)

    @cached_property
    def packed(self) -> tuple[Floats, Ints]:
        """For kernels: all edges `(E, 2)`, and for each plane where its x edges start, how many
        there are, the same for y, its first anchor's number and the shapes on its level."""
        edges, planes, at = [], [], 0
        for level in self.levels:
            for shape in range(level.shapes):
                edges += [level.xs[shape], level.ys[shape]]
                first = level.first + shape
                planes.append(
                    (at, level.columns, at + level.columns, level.rows, first, level.shapes)
                )
                at += level.columns + level.rows
        return np.concatenate(edges), np.array(planes, np.int64)

    def boxes(self, anchors: Ints | None = None) -> Floats:
        """`(K, 4)` corners of the numbered anchors, or of all."""
        anchors = np.arange(len(self)) if anchors is None else anchors
        boxes = np.empty((len(anchors), 4))
        for level in self.levels:
            these = np.flatnonzero((anchors >= level.span.start) & (anchors < level.span.stop))
            cell, shape = np.divmod(anchors[these] - level.first, level.shapes)
            row, column = np.divmod(cell, level.columns)
            boxes[these, 0::2], boxes[these, 1::2] = level.xs[shape, column], level.ys[shape, row]
        return boxes

    def in_cell(self, cell: tuple[int, int, int]) -> Ints:
        """The anchors at a level, row and column; none if there is no such cell."""
        at, row, column = cell
        level = self.levels[at % len(self.levels)]
        exists = (
            0 <= at < len(self.levels) and 0 <= row < level.rows and 0 <= column < level.columns
        )
        return (
            level.first
            + (row * level.columns + column) * level.shapes
            + np.arange(level.shapes * exists)
        )

    def edges_inside(self, size: tuple[int, int]) -> Flags:
        """For each edge pair in `packed`, whether it lies within an image of this size."""
        edges, planes = self.packed
        ends = np.repeat(np.tile(size, len(planes)), planes[:, [1, 3]].ravel())
        return np.asarray((edges[:, 0] >= 0) & (edges[:, 1] + self.extra <= ends))

    def inside(self, size: tuple[int, int]) -> Flags:
        """`(N,)` whether each anchor lies within an image of this size."""
        within, inside = self.edges_inside(size), np.empty(len(self), bool)
        for x, columns, y, rows, first, shapes in self.packed[1].tolist():
            both = within[y : y + rows, None] & within[x : x + columns]
            inside[first : first + rows * columns * shapes : shapes] = both.ravel()
        return inside


def grid_for(frame: Frame, preset: Preset) -> Grid:
    return _grid(
        frame.padded, preset.grid, preset.strides, preset.sizes, preset.ratios, preset.extra
    )


@lru_cache(maxsize=128)
def _grid(
    size: tuple[int, int], style: str, strides: tuple[int, ...],
    sizes: tuple[tuple[float, ...], ...], ratios: tuple[tuple[float, ...], ...], extra: float,
) -> Grid:  # fmt: skip
    shapes = [shapes_on(style, *level) for level in zip(strides, sizes, ratios, strict=True)]
    counts = [(ceil(size[0] / stride), ceil(size[1] / stride)) for stride in strides]
    total = sum(
        len(wh) * columns * rows for wh, (columns, rows) in zip(shapes, counts, strict=True)
    )
    if total > limits.ANCHORS:
        raise InputError(
            f"These settings make {total:,} anchors; the limit is {limits.ANCHORS:,}. "
            "Use a larger stride, or fewer sizes and ratios."
        )
    levels, first = [], 0
    for stride, wh, (columns, rows) in zip(strides, shapes, counts, strict=True):
        step_x, xs = _edges(style, stride, size[0], columns, wh[:, 0], extra)
        step_y, ys = _edges(style, stride, size[1], rows, wh[:, 1], extra)
        levels.append(Level(stride, first, columns, rows, (step_x, step_y), xs, ys))
        first = levels[-1].span.stop
    return Grid(tuple(levels), extra)


def shapes_on(
    style: str, stride: int, sizes: tuple[float, ...], ratios: tuple[float, ...]
) -> Floats:
    """`(shapes, 2)` widths and heights on one level, rounded as the implementation rounds them."""
    if style == "paired":
        return np.array(sizes).reshape(-1, 2)
    if style == "ssd":
        squares = [[side, side] for side in (sizes[0], sqrt(sizes[0] * sizes[1]))]
        return np.array(squares + [[sizes[0] / sqrt(r), sizes[0] * sqrt(r)] for r in ratios])
    number: Any = np.float32 if style == "torchvision" else np.float64
    ratio, size = np.array(ratios, number)[:, None], np.array(sizes, number)
    if style == "caffe":  # a box of one stride is reshaped in whole pixels, then enlarged
        base = np.maximum(np.round(np.sqrt(stride**2 / ratio)), 1)
        w, h = base * size / stride, np.maximum(np.round(base * ratio), 1) * size / stride
    else:
        w, h = 1 / np.sqrt(ratio) * size, np.sqrt(ratio) * size
    shapes = np.stack([w.ravel(), h.ravel()], 1).astype(np.float64)
    return np.round(shapes / 2) * 2 if style == "torchvision" else shapes


def _edges(
    style: str, stride: int, side: int, cells: int, lengths: Floats, extra: float
) -> tuple[float, Floats]:
    """Along one axis: the step between centres, and each shape's two edges in each cell."""
    cell, sign = np.arange(cells)[:, None], np.array([-0.5, 0.5])
    lengths = lengths[:, None, None]
    if style == "ssd":  # in float32 fractions of the image, and no longer than it
        centres = (cell + 0.5).astype(np.float32) / np.float32(side / stride)
        halves = (np.minimum(lengths / side, 1).astype(np.float32) * sign).astype(np.float32)
        return stride, ((centres + halves) * np.float32(side)).astype(np.float64)
    if style == "torchvision":  # no half-cell offset
        return side // cells, cell * (side // cells) + lengths * sign
    return stride, (cell + 0.5) * stride - extra / 2 + (lengths - extra) * sign
