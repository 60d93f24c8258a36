"""Each detector's resize, grid and labelling rule, as rows of data."""

from dataclasses import dataclass, fields, replace
from math import isfinite
from typing import Any, Literal

import numpy as np

from nmsviz.core.errors import InputError, quoted

PerLevel = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Preset:
    """The defaults describe a plain grid: no resize, anchors centred in cells, no border rule.

    `sizes` and `ratios` hold one row per level; a single row serves every level.
    """

    name: str = "custom"
    title: str = "Custom"
    resize: Literal["none", "round", "floor", "stretch", "letterbox"] = "none"
    short_side: int = 600  # for "round" and "floor"
    long_side: int = 1000  # their limit; the square's side for "stretch" and "letterbox"
    pad_to: int = 1
    # Where anchors sit, and how sizes and ratios become shapes; see grid.py.
    grid: Literal["centred", "caffe", "torchvision", "ssd", "paired"] = "centred"
    strides: tuple[int, ...] = (16,)
    sizes: PerLevel = ((32.0,),)  # for "paired": width, height, width, height …
    ratios: PerLevel = ((1.0,),)  # height over width
    rule: Literal["iou", "best-shape", "shape-ratio"] = "iou"
    positive_iou: float = 0.7
    negative_iou: float = 0.3
    threshold_rule: bool = True  # positive at `positive_iou` or more
    best_anchor_rule: bool = True  # positive as some truth's best anchor
    best_anchor_takes: bool = False  # only a truth's first best anchor, and for that truth
    ignore_border: bool = False
    shape_limit: float = 4.0  # for "shape-ratio"
    extra: float = 0.0  # the extra pixel
    float32: bool = False
    caveat: str = ""

    def __post_init__(self) -> None:
        try:
            strides = tuple(np.atleast_1d(np.asarray(self.strides, float)).tolist())
            object.__setattr__(self, "sizes", _rows(self.sizes, len(strides), spread=True))
            object.__setattr__(self, "ratios", _rows(self.ratios, len(strides), spread=False))
        except (TypeError, ValueError):
            raise InputError(
                "Strides, sizes and ratios must be numbers, or rows of numbers."
            ) from None
        if not strides or not all(1 <= stride < 1e6 and stride.is_integer() for stride in strides):
            raise InputError("Every stride must be a whole number of pixels, 1 or more.")
        object.__setattr__(self, "strides", tuple(map(int, strides)))
        for name, rows in (("size", self.sizes), ("ratio", self.ratios)):
            if len(rows) != len(strides):
                raise InputError(
                    f"There are {len(strides)} strides but {len(rows)} rows of {name}s. "
                    "Give one row for each level."
                )
            if not all(row and all(1e-3 <= value <= 1e6 for value in row) for row in rows):
                raise InputError(f"Every level needs a {name}, each between 0.001 and a million.")
        if self.grid == "paired" and any(len(row) % 2 for row in self.sizes):
            raise InputError("Every anchor needs a width and a height.")
        if self.grid == "ssd" and any(len(row) != 2 for row in self.sizes):
            raise InputError("SSD takes two sizes on each level: its own, and the next level's.")
        if not (0 < self.positive_iou <= 1 and 0 <= self.negative_iou <= 1):
            raise InputError(
                "Positive IoU must lie above 0, negative IoU at 0 or above, and neither above 1."
            )
        if self.negative_iou > self.positive_iou:
            raise InputError(
                f"Negative IoU ({self.negative_iou:g}) is above positive IoU "
                f"({self.positive_iou:g}), so an anchor could be both. Lower it."
            )
        if not (isfinite(self.shape_limit) and self.shape_limit > 1):
            raise InputError("The shape limit must be above 1.")
        if min(self.short_side, self.long_side, self.pad_to) < 1:
            raise InputError("Image sides and padding must be 1 pixel or more.")


def _rows(values: Any, levels: int, spread: bool) -> PerLevel:
    """`spread`: as many bare numbers as there are levels mean one number a level."""
    values = [values] if np.isscalar(values) else list(values)
    if all(np.isscalar(value) for value in values):
        values = [[v] for v in values] if spread and len(values) == levels else [values]
    rows = tuple(tuple(float(value) for value in row) for row in values)
    return rows[:1] * levels if len(set(rows)) == 1 else rows


_RATIOS = ((0.5, 1.0, 2.0),)
_TORCHVISION: dict[str, Any] = {
    "resize": "floor", "short_side": 800, "long_side": 1333, "pad_to": 32,
    "grid": "torchvision", "ratios": _RATIOS, "float32": True,
}  # fmt: skip
_YOLO: dict[str, Any] = {
    "resize": "letterbox", "grid": "paired", "strides": (8, 16, 32),
    "sizes": ((10, 13, 16, 30, 33, 23), (30, 61, 62, 45, 59, 119), (116, 90, 156, 198, 373, 326)),
}  # fmt: skip
_SSD_FEW, _SSD_MANY = (0.5, 2.0), (0.5, 2.0, 1 / 3, 3.0)

PRESETS = {
    preset.name: preset
    for preset in (
        Preset(
            "faster-rcnn", "Faster R-CNN (original)", resize="round", grid="caffe",
            sizes=((128, 256, 512),), ratios=_RATIOS, ignore_border=True, extra=1.0,
        ),
        Preset(
            "faster-rcnn-fpn", "Faster R-CNN with FPN", **_TORCHVISION,
            strides=(4, 8, 16, 32, 64), sizes=((32,), (64,), (128,), (256,), (512,)),
        ),
        Preset(
            "retinanet", "RetinaNet", **_TORCHVISION, strides=(8, 16, 32, 64, 128),
            sizes=((32, 40, 50), (64, 80, 101), (128, 161, 203), (256, 322, 406), (512, 645, 812)),
            positive_iou=0.5, negative_iou=0.4,
        ),
        Preset(
            "ssd300", "SSD300", resize="stretch", long_side=300, grid="ssd",
            strides=(8, 16, 32, 64, 100, 300),
            sizes=((21, 45), (45, 99), (99, 153), (153, 207), (207, 261), (261, 315)),
            ratios=(_SSD_FEW, _SSD_MANY, _SSD_MANY, _SSD_MANY, _SSD_FEW, _SSD_FEW),
            positive_iou=0.5, negative_iou=0.5, best_anchor_takes=True, float32=True,
            caveat="SSD trains on the three worst-predicted negatives for each positive. "
            "Choosing them needs predictions, so all negatives are shown.",
        ),
        Preset(
            "yolov3", "YOLOv3", **_YOLO, long_side=416, rule="best-shape",
            caveat="YOLOv3 also ignores a negative whose predicted box overlaps a truth well. "
            "Labels alone cannot say which, so none is shown as ignored.",
        ),
        Preset(
            "yolov5", "YOLOv5", **_YOLO, long_side=640, rule="shape-ratio",
            caveat="YOLOv5 weighs each positive by how well its predicted box fits, "
            "which labels alone cannot say.",
        ),
    )
}  # fmt: skip


def preset_for(preset: str | Preset, **changes: Any) -> Preset:
    """A preset by name, with any of its numbers changed."""
    if isinstance(preset, str):
        if preset.lower() not in PRESETS:
            raise InputError(f"Unknown preset {quoted(preset)}. Choose from {', '.join(PRESETS)}.")
        preset = PRESETS[preset.lower()]
    if unknown := set(changes) - {field.name for field in fields(Preset)}:
        raise InputError(f"A preset has no setting {quoted(min(unknown))}.")
    return replace(preset, **changes) if changes else preset
