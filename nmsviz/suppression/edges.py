"""The other non-maximum suppression: thinning edges, exactly as `cv2.Canny` does."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nmsviz.core.arrays import Bytes, Flags

# For each sector, the step (x, y) from a pixel to the neighbour after it along the gradient.
STEPS = ((1, 0), (0, 1), (1, 1), (-1, 1))


@dataclass(frozen=True, eq=False)
class Edges:
    """All `(height, width)`."""

    strength: NDArray[np.int32]  # |gx| + |gy|
    sector: Bytes  # places in `STEPS`
    peak: Flags

    def thinned(self, threshold: float) -> Flags:
        """What `cv2.Canny(grey, threshold, threshold)` marks."""
        return np.asarray(self.peak & (self.strength > threshold))


def thin(grey: Bytes) -> Edges:
    import cv2

    gx, gy = (
        cv2.Sobel(grey, cv2.CV_16S, *axis, borderType=cv2.BORDER_REPLICATE).astype(np.int32)
        for axis in ((1, 0), (0, 1))
    )
    x, y = np.abs(gx), np.abs(gy)
    strength = x + y
    # tan 22.5° and tan 67.5°, in OpenCV's fixed point.
    sector = np.select([y << 15 < 13573 * x, y << 15 > 79109 * x, (gx ^ gy) >= 0], [0, 1, 2], 3)
    (height, width), padded, peak = grey.shape, np.pad(strength, 1), np.zeros(grey.shape, bool)
    for at, (dx, dy) in enumerate(STEPS):
        before, after = (padded[1 + s * dy :, 1 + s * dx :][:height, :width] for s in (-1, 1))
        # Along the axes, the first of two equal pixels stays; on a diagonal, neither does.
        peak |= (
            (sector == at)
            & (strength > before)
            & (strength >= after if at < 2 else strength > after)
        )
    return Edges(strength, sector.astype(np.uint8), peak)
