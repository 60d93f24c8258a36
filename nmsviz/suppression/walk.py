"""The greedy walk, at up to 128 thresholds at once.

Each box carries one bit per threshold, set while it is alive there. Boxes are visited best first;
a box clears in each neighbour the bits that it holds itself and that lie below their overlap.
Neighbours come from a grid over the box centres, so time and memory stay near linear.
"""

from functools import lru_cache

import numpy as np

from nmsviz.core.arrays import Floats, Ints, Masks, kernel
from nmsviz.core.overlap import FLOAT64, distance_penalty, overlap
from nmsviz.suppression.ranking import Ranking

# _BELOW[k] has the lowest k of 128 bits set, in two words.
_BELOW = np.array([divmod((1 << k) - 1, 1 << 64)[::-1] for k in range(129)], np.uint64)


def walk(
    ranking: Ranking, count: int, thresholds: tuple[float, ...], measure: str
) -> tuple[Masks, Ints, Floats]:
    """Suppress among the best `count` boxes at each of the ascending `thresholds`.

    Returns, in rank order: the masks `(count, 2)`; and, meaningful for a single threshold, the
    rank of each box's remover (-1 for none) and their overlap.
    """
    rules = ranking.rules
    bars = bars_for(thresholds, rules.float32_threshold, rules.removes_equal)
    return _walk(
        ranking.xyxy, ranking.order[:count], ranking.groups, bars,
        rules.extra, rules.rounding, measure == "ios", measure == "diou",
    )  # fmt: skip


@lru_cache(maxsize=512)
def bars_for(thresholds: tuple[float, ...], float32: bool, removes_equal: bool) -> Floats:
    """What an overlap must exceed, so that the kernel needs only one comparison."""
    bars = np.array(thresholds, np.float32 if float32 else np.float64).astype(np.float64)
    return np.nextafter(bars, -1) if removes_equal else bars


@kernel
def _cell(centre: float, origin: float, scale: float, cells: int) -> int:
    return int(min(max((centre - origin) * scale, 0.0), cells - 1.0))


@kernel
def _walk(
    xyxy: Floats, order: Ints, groups: Ints, bars: Floats,
    extra: float, rounding: int, over_smaller: bool, distance: bool,
) -> tuple[Masks, Ints, Floats]:  # fmt: skip
    n, steps = len(order), len(bars)
    masks = np.empty((n, 2), np.uint64)
    remover = np.empty(n, np.int64)
    amount = np.empty(n, np.float64)

    # Size the grid: about two boxes a cell, cells shaped like the average box.
    left = top = np.inf
    right = bottom = -np.inf
    widest = tallest = 0.0
    widths = heights = 1e-9
    layers = 1
    for i in order:
        x, y = (xyxy[i, 0] + xyxy[i, 2]) / 2, (xyxy[i, 1] + xyxy[i, 3]) / 2
        w, h = abs(xyxy[i, 2] - xyxy[i, 0]) + extra, abs(xyxy[i, 3] - xyxy[i, 1]) + extra
        left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
        widest, tallest, widths, heights = max(widest, w), max(tallest, h), widths + w, heights + h
        if len(groups):
            layers = max(layers, groups[i] + 1)
    span_x, span_y = max(right - left, 1e-9), max(bottom - top, 1e-9)
    cells = max(n / layers / 2, 1.0)
    # Cells of one row are contiguous, so columns cost less to cross than rows do.
    rows = int(min(max(np.sqrt(cells * (span_y / heights) / (span_x / widths)) / 2, 1.0), cells))
    columns = int(cells / rows)
    scale_x, scale_y = columns / span_x, rows / span_y

    # Counting sort by cell; each group has its own layer of cells.
    start = np.empty(layers * rows * columns + 2, np.int64)
    slot = np.empty(n, np.int64)
    ranks = np.empty(n, np.int64)
    boxes = np.empty((4, n), np.float64)
    alive = np.empty((2, n), np.uint64)
    for cell in range(len(start)):
        start[cell] = 0
    for r in range(n):
        i = order[r]
        layer = groups[i] if len(groups) else 0
        row = _cell((xyxy[i, 1] + xyxy[i, 3]) / 2, top, scale_y, rows)
        column = _cell((xyxy[i, 0] + xyxy[i, 2]) / 2, left, scale_x, columns)
        slot[r] = (layer * rows + row) * columns + column
        start[slot[r] + 2] += 1
    for cell in range(2, len(start)):
        start[cell] += start[cell - 1]
    for r in range(n):
        s = start[slot[r] + 1]
        start[slot[r] + 1] += 1
        slot[r], ranks[s], remover[r], amount[r] = s, r, -1, 0.0
        alive[0, s], alive[1, s] = _BELOW[steps, 0], _BELOW[steps, 1]
        for axis in range(4):
            boxes[axis, s] = xyxy[order[r], axis]

    near = np.empty(n + 1, np.uint64)
    values = np.empty(n + 1, np.float64)
    for r in range(n):
        s = slot[r]
        low, high = alive[0, s], alive[1, s]
        masks[r, 0], masks[r, 1] = low, high
        alive[0, s] = alive[1, s] = 0  # decided: later boxes pass it by
        if not low | high:
            continue
        first, last = 0, steps - 1  # bisect for the lowest bit
        while first < last:
            middle = (first + last + 1) // 2
            if low & _BELOW[middle, 0] | high & _BELOW[middle, 1]:
                last = middle - 1
            else:
                first = middle
        bar = bars[first]
        if bar >= 1 and rounding == FLOAT64 and not extra:
            continue

        # How far away can the centre of a box be that overlaps this one by more than `bar`?
        a = (boxes[0, s], boxes[1, s], boxes[2, s], boxes[3, s])
        x, y, w, h = (a[0] + a[2]) / 2, (a[1] + a[3]) / 2, a[2] - a[0] + extra, a[3] - a[1] + extra
        reach_x, reach_y = (w + widest) * 0.5001, (h + tallest) * 0.5001
        if bar < 0:  # "at or above 0" removes even disjoint boxes
            reach_x = reach_y = np.inf
        elif min(w, h) <= 0:
            continue
        elif bar > 1e-3 and not over_smaller:
            stretch = (1.0001 - bar) / (2 * bar)  # the slack covers float32 rounding
            reach_x, reach_y = min(reach_x, w * stretch), min(reach_y, h * stretch)
        from_column = _cell(x - reach_x, left, scale_x, columns)
        to_column = _cell(x + reach_x, left, scale_x, columns)
        layer = groups[order[r]] if len(groups) else 0
        from_row = _cell(y - reach_y, top, scale_y, rows)
        to_row = _cell(y + reach_y, top, scale_y, rows)

        # Measuring a whole row of cells vectorises, and listing the hits needs no branch.
        # Unsigned positions spare Numba its check for negative indices.
        hits = np.uint64(0)
        for row in range(from_row, to_row + 1):
            base = (layer * rows + row) * columns
            begin, end = start[base + from_column], start[base + to_column + 1]
            for t in range(np.uint64(begin), np.uint64(end)):
                b = (boxes[0, t], boxes[1, t], boxes[2, t], boxes[3, t])
                value = overlap(a, b, extra, rounding, over_smaller)
                values[t] = value if alive[0, t] & low | alive[1, t] & high else -1.0
            for t in range(np.uint64(begin), np.uint64(end)):
                near[hits] = t
                hits += np.uint64(values[t] > bar)
        for f in range(hits):
            t = near[f]
            value = values[t]
            if distance:
                value -= distance_penalty(a, (boxes[0, t], boxes[1, t], boxes[2, t], boxes[3, t]))
                if value <= bar:
                    continue
            k = min(int(value * (steps - 1)) + 1, steps)  # a guess at how many bars lie below
            while k < steps and bars[k] < value:
                k += 1
            while bars[k - 1] >= value:
                k -= 1
            alive[0, t] &= ~(low & _BELOW[k, 0])
            alive[1, t] &= ~(high & _BELOW[k, 1])
            if steps == 1:
                remover[ranks[t]], amount[ranks[t]] = r, value
    return masks, remover, amount
