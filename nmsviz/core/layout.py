"""The ways in which four numbers describe a box."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from nmsviz.core.arrays import Floats


class Order(StrEnum):
    CORNERS = "xyxy"
    CORNER_SIZE = "xywh"
    CENTRE_SIZE = "cxcywh"
    Y_FIRST = "yxyx"

    @property
    def words(self) -> str:
        return {
            "xyxy": "corners",
            "xywh": "corner and size",
            "cxcywh": "centre and size",
            "yxyx": "y first",
        }[self]


@dataclass(frozen=True)
class Layout:
    order: Order = Order.CORNERS
    normalised: bool = False

    def __str__(self) -> str:
        return f"{self.order.words}, {'normalised' if self.normalised else 'pixels'}"

    def corners(self, written: Floats, size: Floats) -> Floats:
        """`(N, 4)` numbers as written to `xyxy`; `size` is width and height, `(2,)` or `(N, 2)`."""
        first, second = written[:, :2], written[:, 2:]
        with np.errstate(invalid="ignore", over="ignore"):
            if self.order is Order.CORNER_SIZE:
                second = first + second
            elif self.order is Order.CENTRE_SIZE:
                first, second = first - second / 2, first + second / 2
            elif self.order is Order.Y_FIRST:
                first, second = first[:, ::-1], second[:, ::-1]
            scale = size if self.normalised else 1.0
            return np.hstack([first * scale, second * scale])

    def written(self, xyxy: Floats, size: Floats) -> Floats:
        """The reverse of `corners`."""
        scale = size if self.normalised else 1.0
        near, far = xyxy[:, :2] / scale, xyxy[:, 2:] / scale
        halves = {
            Order.CORNERS: (near, far),
            Order.CORNER_SIZE: (near, far - near),
            Order.CENTRE_SIZE: ((near + far) / 2, far - near),
            Order.Y_FIRST: (near[:, ::-1], far[:, ::-1]),
        }
        return np.hstack(halves[self.order])


def corner_and_size(xyxy: Floats) -> Floats:
    return np.hstack([xyxy[:, :2], xyxy[:, 2:] - xyxy[:, :2]])
