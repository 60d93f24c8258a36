"""Simulated detector output. It is always marked as such."""

import numpy as np

from nmsviz.core.boxes import Boxes


def scatter(
    truths: Boxes, rng: np.random.Generator, size: tuple[float, float] | None = None, each: int = 8
) -> Boxes:
    """`each` candidates around every truth; the badly placed tend to score lower."""
    around = truths[np.repeat(np.arange(len(truths)), each)]
    count = len(around)
    sides = np.tile(np.abs(around.xyxy[:, 2:] - around.xyxy[:, :2]), 2)
    spread = np.tile(np.linspace(0.03, 0.17, each), len(truths))[:, None]
    error = (rng.normal(0, 1, (count, 4)) * spread).clip(-0.4, 0.4)
    confidence = np.repeat(rng.uniform(0.8, 0.99, len(truths)), each)
    scores = confidence * np.exp(-3.5 * np.abs(error).mean(axis=1) - rng.uniform(0, 0.1, count))
    xyxy = around.xyxy + error * sides
    if size:  # on the picture, unless the truth itself is not
        low, high = np.minimum(around.xyxy[:, :2], 0), np.maximum(around.xyxy[:, 2:], size)
        xyxy = xyxy.clip(np.tile(low, 2), np.tile(high, 2))
    return Boxes.of(xyxy.round(2), scores.round(4), around.labels, simulated=True)
