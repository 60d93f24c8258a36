"""What a detector's output tensor means."""

from math import ceil
from typing import Any

import numpy as np

from nmsviz.core.arrays import Floats, Ints

KNOWN = "[1, 4+C, N] (YOLOv8, 11, 26), [1, N, 5+C] (YOLOv5, YOLOX) or [1, K, 6] (end to end)"
_PYRAMIDS = ((8, 16, 32), (8, 16, 32, 64), (4, 8, 16, 32), (16, 32))


def _strides(count: int, width: int, height: int) -> tuple[int, ...] | None:
    """The pyramid that has this many cells."""
    return next(
        (p for p in _PYRAMIDS if sum(ceil(width / s) * ceil(height / s) for s in p) == count), None
    )


def recognise(output: Any, width: int, height: int, classes: int) -> str | None:
    """`classes` is how many the model names; 0 if it names none."""
    if np.ndim(output) != 3:
        return None
    _, rows, columns = np.shape(output)
    if _strides(columns, width, height) and rows >= 4 + max(classes, 1):
        return "ultralytics"
    if _strides(rows, width, height) and columns >= 5:
        return "transposed" if columns == 4 + classes else "yolox" if columns >= 6 else None
    if rows % 3 == 0 and _strides(rows // 3, width, height) and columns >= 5 + max(classes, 1):
        return "yolov5"
    if columns == 6 or (classes and columns > 6 and rows <= 1000 and rows > columns):
        return "end-to-end"  # segmentation and pose add columns
    return None


def decode(
    head: str, output: Floats, width: int, height: int, classes: int
) -> tuple[Floats, Floats, Ints]:
    """Corners in the input's pixels, scores and classes, from one image's output."""
    if head == "end-to-end":
        return output[:, :4], output[:, 4], np.nan_to_num(output[:, 5]).astype(np.int64)
    rows = output.T if head == "ultralytics" else output
    centres, sizes, objectness = rows[:, :2], rows[:, 2:4], head in ("yolov5", "yolox")
    chances = rows[:, 4 + objectness :][:, : classes or None]
    # YOLOX leaves decoding to the caller, unless it was exported with --decode_in_inference.
    if head == "yolox" and np.median(centres) < min(width, height) / 8:
        strides = _strides(len(rows), width, height) or ()
        cells = [
            np.indices((ceil(height / s), ceil(width / s)))[::-1].reshape(2, -1).T for s in strides
        ]
        stride = np.repeat(strides, [len(level) for level in cells])[:, None]
        centres, sizes = (
            (centres + np.concatenate(cells)) * stride,
            np.exp(sizes.clip(max=20)) * stride,
        )
    scores = chances.max(axis=1) * (rows[:, 4] if objectness else 1)
    return np.hstack([centres - sizes / 2, centres + sizes / 2]), scores, chances.argmax(axis=1)
