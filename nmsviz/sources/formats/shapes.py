"""The boxes around polygons and turned rectangles."""

from collections.abc import Sequence
from math import cos, radians, sin
from typing import Any

from nmsviz.sources import numbers


def extent(coordinates: Sequence[Any]) -> list[Any]:
    """The corners around x, y, x, y …; or a bad value four times, for the row check to name."""
    values, reasons = numbers.parse(coordinates)
    if reasons or len(values) < 2 or len(values) % 2:
        return [str(coordinates[min(reasons)]) if reasons else ""] * 4
    points = values.reshape(-1, 2)
    return [*points.min(axis=0).tolist(), *points.max(axis=0).tolist()]


def turned(box: Sequence[float], degrees: float, pivot: Sequence[float]) -> list[Any]:
    """The corners around a box that is turned clockwise about `pivot`."""
    c, s = cos(radians(degrees)), sin(radians(degrees))
    arms = [(x - pivot[0], y - pivot[1]) for x in box[0::2] for y in box[1::2]]
    return extent(
        [v for x, y in arms for v in (pivot[0] + x * c - y * s, pivot[1] + x * s + y * c)]
    )
