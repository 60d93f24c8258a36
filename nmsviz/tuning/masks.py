"""Counting and capping on masks that hold one bit for each threshold."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from nmsviz.core.arrays import Flags, Ints, Masks, kernel

_ONE = np.uint64(1)


def column(masks: Masks, stop: int) -> Flags:
    return np.asarray(masks[:, stop // 64] & np.uint64(1 << stop % 64) != 0)


@kernel
def lowest(word: np.uint64) -> tuple[int, np.uint64]:
    """The position of the lowest set bit, and the word without it."""
    return int(trailing_zeros(word)), word & (word - _ONE)


@kernel
def add_bits(counts: Ints, low: np.uint64, high: np.uint64, weight: int) -> None:
    for t in range(min(len(counts), 64)):
        counts[t] += weight * np.int64((low >> np.uint64(t)) & _ONE)
    for t in range(len(counts) - 64):
        counts[t + 64] += weight * np.int64((high >> np.uint64(t)) & _ONE)


@kernel
def count_bits(masks: Masks, rows: Ints, count: int) -> Ints:
    """`(count, 101)` how many masks of each row have each bit. Row -1 is left out."""
    counts = np.zeros((count, 101), np.int64)
    for i in range(len(masks)):
        if rows[i] >= 0 and masks[i, 0] | masks[i, 1]:
            add_bits(counts[rows[i]], masks[i, 0], masks[i, 1], 1)
    return counts


@kernel
def cap(masks: Masks, order: Ints, keys: Ints, most: int) -> None:
    """Along `order`, leave each threshold only the first `most` boxes of each run of equal keys."""
    counts, start = np.empty(101, np.int64), 0
    while start < len(order):
        end = start + 1
        while end < len(order) and keys[order[end]] == keys[order[start]]:
            end += 1
        if end - start > most:
            for t in range(101):
                counts[t] = 0
            for i in order[start:end]:
                add_bits(counts, masks[i, 0], masks[i, 1], 1)
                low = high = np.uint64(0)
                for t in range(64):
                    low |= np.uint64(counts[t] <= most) << np.uint64(t)
                for t in range(37):
                    high |= np.uint64(counts[t + 64] <= most) << np.uint64(t)
                masks[i, 0] &= low
                masks[i, 1] &= high
        start = end


@kernel
def narrowed(masks: Masks, stops: Ints) -> Masks:
    """Masks whose bit k is the old bit `stops[k]`; for up to 64 stops."""
    result = np.zeros((len(masks), 2), np.uint64)
    for i in range(len(masks)):
        for k in range(len(stops)):
            bit = (masks[i, stops[k] // 64] >> np.uint64(stops[k] % 64)) & _ONE
            result[i, 0] |= bit << np.uint64(k)
    return result
