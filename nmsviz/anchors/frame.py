"""The detector's own resize: from the user's pixels to the network's, and back."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor
from typing import Any

import numpy as np

from nmsviz.anchors.presets import Preset
from nmsviz.core.arrays import Floats, Ints
from nmsviz.core.errors import InputError


@dataclass(frozen=True)
class Frame:
    resized: tuple[int, int]  # width and height, before padding
    padded: tuple[int, int]
    scale: tuple[float, float]
    offset: tuple[float, float]
    float32: bool

    @classmethod
    def of(cls, width: float, height: float, preset: Preset) -> "Frame":
        if not (0 < width < 1e9 and 0 < height < 1e9):
            raise InputError(f"The image is {width}×{height}; give its size in pixels.")
        side, short, long = preset.long_side, min(width, height), max(width, height)
        factor = 1.0
        if preset.resize == "round":  # py-faster-rcnn rounds before it compares
            factor = preset.short_side / short
            factor = side / long if round(factor * long) > side else factor
        elif preset.resize == "floor":
            factor = min(preset.short_side / short, side / long)
        elif preset.resize == "letterbox":
            factor = side / long
        whole = floor if preset.resize == "floor" else round
        w, h = max(whole(width * factor), 1), max(whole(height * factor), 1)
        if preset.resize == "stretch":
            w = h = side
        scale = (factor, factor)
        if preset.resize not in ("none", "round"):
            number = np.float32 if preset.float32 else np.float64
            scale = (float(number(w) / number(width)), float(number(h) / number(height)))
        if preset.resize == "letterbox":
            return cls(
                (w, h), (side, side), scale, ((side - w) / 2, (side - h) / 2), preset.float32
            )
        padded = (ceil(w / preset.pad_to) * preset.pad_to, ceil(h / preset.pad_to) * preset.pad_to)
        return cls((w, h), padded, scale, (0.0, 0.0), preset.float32)

    @staticmethod
    def scale_all(xyxy: Floats, frames: Sequence["Frame"], which: Ints) -> Floats:
        """Each box in the network's pixels, by the frame that `which` gives it."""
        number: Any = np.float32 if frames[0].float32 else np.float64
        scaled = xyxy.astype(number) * np.array([f.scale * 2 for f in frames], number)[which]
        return np.asarray(scaled + np.array([f.offset * 2 for f in frames])[which], np.float64)

    def to_network(self, xyxy: Floats) -> Floats:
        return self.scale_all(xyxy, [self], np.zeros(1, np.int64))

    def to_image(self, xyxy: Floats) -> Floats:
        return np.asarray((xyxy - np.array(self.offset * 2)) / np.array(self.scale * 2))
