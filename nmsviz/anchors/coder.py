"""Boxes as offsets from anchors, and back (Ren et al. 2015, section 3.1.2)."""

from math import log

import numpy as np

from nmsviz.core.arrays import Floats

_LARGEST_STRETCH = log(1000 / 16)  # torchvision's guard against exp() overflowing


def centre_and_size(xyxy: Floats, extra: float) -> tuple[Floats, Floats]:
    size = xyxy[:, 2:] - xyxy[:, :2] + extra
    return xyxy[:, :2] + size / 2, size


def encode(boxes: Floats, anchors: Floats, extra: float) -> Floats:
    """`(N, 4)` tx, ty, tw, th."""
    centre, size = centre_and_size(boxes, extra)
    anchor_centre, anchor_size = centre_and_size(anchors, extra)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.hstack([(centre - anchor_centre) / anchor_size, np.log(size / anchor_size)])


def decode(offsets: Floats, anchors: Floats, extra: float) -> Floats:
    """As in py-faster-rcnn, the extra pixel is not taken off again."""
    centre, size = centre_and_size(anchors, extra)
    centre = centre + offsets[:, :2] * size
    half = np.exp(np.minimum(offsets[:, 2:], _LARGEST_STRETCH)) * size / 2
    return np.hstack([centre - half, centre + half])
