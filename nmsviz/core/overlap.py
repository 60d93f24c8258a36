"""How much two boxes overlap, to the last bit of each framework's arithmetic."""

import numpy as np

from nmsviz.core.arrays import kernel

Corners = tuple[float, float, float, float]

# How a framework rounds. OpenCV works in float64, but passes 1 - IoU through float32.
FLOAT64, FLOAT32, FLOAT32_DISTANCE = 0, 1, 2


@kernel
def _rounded(value: float, rounding: int) -> float:
    # One float64 operation on float32 values, then rounded, equals the float32 operation.
    return np.float64(np.float32(value)) if rounding == FLOAT32 else value


@kernel
def side(low: float, high: float, extra: float, rounding: int) -> float:
    """A length; `extra` is 1 where a framework counts both end pixels."""
    return _rounded(_rounded(high - low, rounding) + extra, rounding)


@kernel
def ratio(
    width: float, height: float, area_a: float, area_b: float, rounding: int, over_smaller: bool
) -> float:
    """The overlap of two boxes whose intersection has this positive width and height."""
    shared = _rounded(width * height, rounding)
    area_a, area_b = _rounded(area_a, rounding), _rounded(area_b, rounding)
    if over_smaller:
        whole = min(area_a, area_b)
    else:
        whole = _rounded(_rounded(area_a + area_b, rounding) - shared, rounding)
    value = _rounded(shared / whole, rounding)
    if rounding == FLOAT32_DISTANCE:
        return np.float64(np.float32(1) - np.float32(1 - value))
    return value


@kernel
def overlap(a: Corners, b: Corners, extra: float, rounding: int, over_smaller: bool) -> float:
    """IoU, or intersection over the smaller area. Empty and inverted boxes overlap nothing."""
    width = side(max(a[0], b[0]), min(a[2], b[2]), extra, rounding)
    height = side(max(a[1], b[1]), min(a[3], b[3]), extra, rounding)
    area_a = side(a[0], a[2], extra, rounding) * side(a[1], a[3], extra, rounding)
    area_b = side(b[0], b[2], extra, rounding) * side(b[1], b[3], extra, rounding)
    value = ratio(width, height, area_a, area_b, rounding, over_smaller)
    return value if (min(width, height) > 0) & (value > 0) else 0.0


@kernel
def distance_penalty(a: Corners, b: Corners) -> float:
    """What DIoU takes off: the centres' distance over the enclosing box's diagonal, squared."""
    apart = (a[0] + a[2] - b[0] - b[2]) ** 2 + (a[1] + a[3] - b[1] - b[3]) ** 2
    diagonal = (max(a[2], b[2]) - min(a[0], b[0])) ** 2 + (max(a[3], b[3]) - min(a[1], b[1])) ** 2
    return apart / (4 * diagonal) if diagonal else 0.0
