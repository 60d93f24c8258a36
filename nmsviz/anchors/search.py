"""Kernels that compare truths with a grid, without an anchors × truths matrix."""

import numpy as np
from numpy.typing import NDArray

from nmsviz.core.arrays import Flags, Floats, Ints, kernel
from nmsviz.core.overlap import overlap, ratio, side


@kernel
def _shared(
    edges: Floats, start: int, count: int, low: float, high: float,
    extra: float, rounding: int, out: Floats,
) -> tuple[int, int]:  # fmt: skip
    """Fill `out` with how much of low..high each cell's anchor covers; return the cells that do."""
    begin, end = start, start + count
    while begin < end:  # bisect for the first anchor that reaches `low`
        middle = (begin + end) // 2
        if edges[middle, 1] + extra > low:
            end = middle
        else:
            begin = middle + 1
    while end < start + count and edges[end, 0] < high + extra:
        out[end] = side(max(edges[end, 0], low), min(edges[end, 1], high), extra, rounding)
        end += 1
    return begin, end


@kernel
def best_truths(
    edges: Floats, planes: Ints, truths: Floats, extra: float, rounding: int,
    best: Floats, owner: NDArray[np.int32],
) -> None:  # fmt: skip
    """Raise each anchor's `best` IoU, and set its `owner`: the first truth that reaches it."""
    shared = np.empty(len(edges))
    for p in range(len(planes)):
        x, columns, y, rows = planes[p, 0], planes[p, 1], planes[p, 2], planes[p, 3]
        for g in range(len(truths)):
            left, top, right, bottom = truths[g, 0], truths[g, 1], truths[g, 2], truths[g, 3]
            w, h = side(left, right, extra, rounding), side(top, bottom, extra, rounding)
            if min(w, h) <= 0:
                continue
            c0, c1 = _shared(edges, x, columns, left, right, extra, rounding, shared)
            r0, r1 = _shared(edges, y, rows, top, bottom, extra, rounding, shared)
            for r in range(r0, r1):
                height = side(edges[r, 0], edges[r, 1], extra, rounding)
                for c in range(c0, c1):
                    area = side(edges[c, 0], edges[c, 1], extra, rounding) * height
                    value = ratio(shared[c], shared[r], w * h, area, rounding, False)
                    anchor = planes[p, 4] + ((r - y) * columns + c - x) * planes[p, 5]
                    if value > best[anchor]:
                        best[anchor], owner[anchor] = value, g


@kernel
def contenders(
    edges: Floats, planes: Ints, usable: Flags, truths: Floats, beside: Ints, floor: float,
    extra: float, rounding: int, best: Floats, found: Floats,
) -> int:  # fmt: skip
    """The pairs that can make a positive: IoU of `floor` or more, or a truth's highest.

    `beside` gives, for each truth, the range of truths that are on its image.
    Sets each truth's `best` IoU. Rows of `found` are anchor, truth, IoU, and the anchor's own best
    truth and IoU; near misses are included. Returns the rows needed, which may be more than fit.
    """
    shared = np.empty(len(edges))
    spans = np.empty((len(planes), 4), np.int64)
    bounds = np.empty((len(planes), 3))
    count = 0
    for g in range(len(truths)):
        box = (truths[g, 0], truths[g, 1], truths[g, 2], truths[g, 3])
        w, h = side(box[0], box[2], extra, rounding), side(box[1], box[3], extra, rounding)
        best[g] = highest = 0.0
        if min(w, h) <= 0:
            continue
        # The widest and the tallest intersection on a plane give its best IoU, up to rounding.
        for p in range(len(planes)):
            for axis in range(2):
                start, cells = planes[p, 2 * axis], planes[p, 2 * axis + 1]
                low, high = truths[g, axis], truths[g, axis + 2]
                begin, end = _shared(edges, start, cells, low, high, extra, rounding, shared)
                spans[p, 2 * axis], spans[p, 2 * axis + 1], bounds[p, axis] = begin, end, 0.0
                for e in range(begin, end):
                    if usable[e]:
                        bounds[p, axis] = max(bounds[p, axis], shared[e])
            x, y = planes[p, 0], planes[p, 2]
            area = (edges[x, 1] - edges[x, 0] + extra) * (edges[y, 1] - edges[y, 0] + extra)
            bounds[p, 2] = area + w * h
            most = bounds[p, 0] * bounds[p, 1]
            highest = max(highest, most / (bounds[p, 2] - most))
        if highest == 0:
            continue
        needed = min(highest, floor) * 0.999
        for p in range(len(planes)):
            least = needed * bounds[p, 2] / (1 + needed)  # the intersection that gives `needed`
            for r in range(spans[p, 2], spans[p, 3]):
                if not usable[r] or shared[r] * bounds[p, 0] < least:
                    continue
                for c in range(spans[p, 0], spans[p, 1]):
                    if not usable[c] or shared[r] * shared[c] < least:
                        continue
                    count += 1
                    if count > len(found):
                        continue
                    anchor = (edges[c, 0], edges[r, 0], edges[c, 1], edges[r, 1])
                    cell = (r - planes[p, 2]) * planes[p, 1] + c - planes[p, 0]
                    row = count - 1
                    found[row, 0] = planes[p, 4] + cell * planes[p, 5]
                    found[row, 1], found[row, 2], found[row, 3], found[row, 4] = g, 0, g, 0
                    for k in range(beside[g, 0], beside[g, 1]):
                        if truths[k, 0] > anchor[2] + extra or truths[k, 2] + extra < anchor[0]:
                            continue
                        other = (truths[k, 0], truths[k, 1], truths[k, 2], truths[k, 3])
                        value = overlap(other, anchor, extra, rounding, False)
                        if k == g:
                            found[row, 2], best[g] = value, max(best[g], value)
                        if value > found[row, 4]:
                            found[row, 3], found[row, 4] = k, value
    return count
