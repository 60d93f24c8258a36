"""COCO's average precision from matches, for every threshold at once.

Precision only rises at a match, so the interpolated curve needs only those moments.
"""

import numpy as np

from nmsviz.core.arrays import Floats, Ints, Masks, kernel
from nmsviz.tuning.masks import add_bits, lowest

# As pycocotools makes them: ten of the recall points differ from k / 100.
LEVELS = np.linspace(0.5, 0.95, 10)
_RECALLS = np.linspace(0, 1, 101)


@kernel
def of_class(
    masks: Masks, slots: Ints, hits: Masks, crowded: Ints, images: Ints, weights: Ints,
    truths: int, lanes: int,
) -> tuple[Floats, Floats]:  # fmt: skip
    """`(levels, lanes)` AP and recall, from one class's detections, best first.

    A detection counts `weights[its image]` times, which is how a bootstrap resamples.
    """
    levels = hits.shape[1]
    # Recall points that need the same number of matches share a bucket.
    bucket, points = np.empty(truths + 1, np.int64), np.zeros(101)
    buckets = point = 0
    for found in range(1, truths + 1):
        reached = point
        while point < 101 and _RECALLS[point] <= found / truths:
            point += 1
        if point > reached:
            points[buckets], buckets = point - reached, buckets + 1
        bucket[found] = buckets - 1

    kept = np.zeros(lanes, np.int64)
    matched, ignored = np.zeros((levels, lanes), np.int64), np.zeros((levels, lanes), np.int64)
    best = np.zeros((buckets, levels, lanes))
    last = len(masks) - 1
    while last >= 0 and slots[last] < 0:
        last -= 1
    for d in range(last + 1):
        weight, slot = weights[images[d]], slots[d]
        if weight == 0 or not masks[d, 0] | masks[d, 1]:
            continue
        add_bits(kept, masks[d, 0], masks[d, 1], weight)
        for level in range(crowded[d]):
            low, high = masks[d, 0], masks[d, 1]
            if slot >= 0:
                low, high = low & ~hits[slot, level, 0], high & ~hits[slot, level, 1]
            add_bits(ignored[level], low, high, weight)
        for level in range(levels if slot >= 0 else 0):
            for word in range(2):
                bits = hits[slot, level, word]
                while bits:
                    t, bits = lowest(bits)
                    t += 64 * word
                    matched[level, t] += weight
                    precision = matched[level, t] / (kept[t] - ignored[level, t])
                    b = bucket[matched[level, t]]
                    best[b, level, t] = max(best[b, level, t], precision)

    average, envelope = np.zeros((levels, lanes)), np.zeros((levels, lanes))
    recall = np.zeros((levels, lanes))
    for b in range(buckets - 1, -1, -1):
        for level in range(levels):
            for t in range(lanes):
                envelope[level, t] = max(envelope[level, t], best[b, level, t])
                average[level, t] += envelope[level, t] * points[b] / 101
                recall[level, t] = matched[level, t] / truths
    return average, recall
