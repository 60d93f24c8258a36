"""Pictures for slides and reports, drawn with OpenCV at the photo's full resolution."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from nmsviz.core.arrays import Bytes, Floats, Ints
from nmsviz.core.paths import ASSETS
from nmsviz.render import captions
from nmsviz.render.palette import rgb
from nmsviz.scene.scene import Scene
from nmsviz.scene.view import View
from nmsviz.suppression.trace import Fate, Trace

_MOST_LABELS = _MOST_DASHED = 300
_FONT_LOCK = threading.Lock()  # a FontFace keeps state, and users share it


@cache
def _font() -> cv2.FontFace:
    return cv2.FontFace(str(ASSETS / "fonts" / "wqy-microhei.ttc"))


class Sheet:
    """A photo being drawn on. Strokes and text grow with it."""

    def __init__(self, photo: Bytes, scale: float, margin: bool = False) -> None:
        """With `margin` the title gets room of its own, and the size is no longer the photo's."""
        self.pixels, self.scale, self._margin = photo.copy(), scale, margin
        self.unit = max(max(photo.shape[:2]) / 900, 1)
        self._taken: list[tuple[int, int, int, int]] = []

    def _corners(self, xyxy: Floats) -> list[list[int]]:
        far = 4 * max(self.pixels.shape)
        return list((xyxy * self.scale).clip(-far, far).round().astype(int).tolist())

    def outline(self, xyxy: Floats, colour: str, bold: bool = False) -> None:
        """Bold boxes get a dark halo; the others are thin and let the photo through."""
        layer = self.pixels if bold else self.pixels.copy()
        for name, width in (("ink", 4.4), (colour, 2.4)) if bold else ((colour, 1),):
            if colour == "removed" and name != "ink" and len(xyxy) <= _MOST_DASHED:
                dashes = [dash for box in self._corners(xyxy) for dash in self._dashes(box)]
                cv2.polylines(layer, dashes, False, rgb(name), round(width * self.unit))
                continue
            for x1, y1, x2, y2 in self._corners(xyxy):
                cv2.rectangle(layer, (x1, y1), (x2, y2), rgb(name), round(width * self.unit))
        if not bold:
            cv2.addWeighted(layer, 0.7, self.pixels, 0.3, 0, self.pixels)

    def _dashes(self, box: list[int]) -> NDArray[np.int32]:
        """`(K, 2, 2)` the ends of each."""
        (x1, x2), (y1, y2), step = sorted(box[0::2]), sorted(box[1::2]), round(11 * self.unit)
        across = [(x, min(x + step // 2, x2)) for x in range(x1, x2 + 1, step)]
        down = [(y, min(y + step // 2, y2)) for y in range(y1, y2 + 1, step)]
        dashes = [((a, y), (b, y)) for a, b in across for y in (y1, y2)]
        return np.array(dashes + [((x, a), (x, b)) for a, b in down for x in (x1, x2)], np.int32)

    def shade(self, xyxy: Floats, colour: str) -> None:
        for x1, y1, x2, y2 in self._corners(xyxy.clip(0)):
            part = self.pixels[y1:y2, x1:x2]
            part[:] = part * 0.6 + np.array(rgb(colour)) * 0.4

    def label(self, xyxy: Floats, texts: Sequence[Sequence[str]], colour: str) -> None:
        """Give each box the first of its texts that covers no other label."""
        size, pad = round(13 * self.unit), round(3 * self.unit)
        height, width = self.pixels.shape[:2]
        for (left, top, right, _), choices in zip(self._corners(xyxy), texts, strict=True):
            # In a crowd, a label much wider than its box would seem to be the neighbour's.
            room = 1.3 * (right - left) if len(xyxy) > 8 else width
            widths = {text: _width(text, size) + 2 * pad for text in choices}
            fitting = [text for text in choices if widths[text] <= room] or choices[-1:]
            for text, above in product(fitting, (size + 2 * pad, 0)):
                w, h = widths[text], size + 2 * pad
                x, y = max(min(left, width - w), 0), min(max(top - above, 0), height - h)
                if not any(
                    x < c and a < x + w and y < d and b < y + h for a, b, c, d in self._taken
                ):
                    self._taken.append((x, y, x + w, y + h))
                    cv2.rectangle(self.pixels, (x, y), (x + w, y + h), rgb(colour), cv2.FILLED)
                    _write(self.pixels, text, (x + pad, y + size), size, "ink")
                    break

    def titled(self, title: str, legend: Sequence[tuple[str, str]]) -> Bytes:
        """The picture, with its title and legend on the lower edge."""
        line = "    ".join([title, *(f"■ {words}" for _, words in legend)])
        width = self.pixels.shape[1]
        if self._margin:
            room = np.full((round(30 * self.unit), width, 3), rgb("ink"), np.uint8)
            self.pixels = np.vstack([self.pixels, room])
        height = len(self.pixels)
        size = max(min(round(15 * self.unit), 20 * (width - 16) // _width(line + "  ", 20)), 5)
        band = self.pixels[max(height - 2 * size, 0) :, : _width(line, size) + size]
        band[:] = band * 0.2 + np.array(rgb("ink")) * 0.8
        x = size // 2
        for colour, words in [("plain", title), *((c, f"■ {words}") for c, words in legend)]:
            _write(self.pixels, words, (x, height - round(0.65 * size)), size, colour)
            x += _width(words, size) + size
        return self.pixels


def _width(text: str, size: int) -> int:
    with _FONT_LOCK:
        return int(cv2.getTextSize((0, 0), _printable(text), (0, 0), _font(), size)[2])


def _write(pixels: Bytes, text: str, at: tuple[int, int], size: int, colour: str) -> None:
    with _FONT_LOCK:
        cv2.putText(pixels, _printable(text), at, rgb(colour), _font(), size)


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text[:200])


def backdrop(scene: Scene, longest_side: int | None = None) -> tuple[Bytes, float]:
    """The photo, or a plain canvas; and its pixels for each of the scene's."""
    if scene.picture:
        photo = np.asarray(scene.picture.decoded(longest_side))
        return photo, photo.shape[1] / scene.width
    scale = (longest_side or 1200) / max(scene.width, scene.height)
    shape = (max(round(scene.height * scale), 60), max(round(scene.width * scale), 60), 3)
    return np.full(shape, rgb("canvas"), np.uint8), scale


def still(scene: Scene, view: View | None = None) -> Bytes:
    """RGB pixels of the result, of before and after, or of two sides to compare."""
    (photo, scale), view, trace = backdrop(scene), view or View(), scene.trace
    if view.name == "compare":
        first, second = (scene.under(side).trace for side in view.sides(scene.settings))
        pairs = ((first, second), (second, first))
        return np.hstack(
            [_kept(Sheet(photo, scale), scene, a, np.setdiff1d(a.kept, b.kept)) for a, b in pairs]
        )
    if view.name == "before":
        before, entering = Sheet(photo, scale), scene.candidates.xyxy[trace.fate != Fate.UNDER_CUT]
        before.outline(entering, "plain", bold=len(entering) < 20)
        title = f"Before NMS: {captions.counted(len(entering), 'box', 'boxes')}"
        return np.hstack([before.titled(title, []), _kept(Sheet(photo, scale), scene, trace)])
    return result(Sheet(photo, scale), scene, trace)


def result(sheet: Sheet, scene: Scene, trace: Trace) -> Bytes:
    legend, fates = [], captions.words_for(trace.settings)["fates"]
    for fate, colour in ((Fate.REMOVED, "removed"), (Fate.OVER_CAP, "ignored")):
        if (trace.fate == fate).any():
            sheet.outline(scene.candidates.xyxy[trace.fate == fate], colour)
            legend.append((colour, fates[fate]))
    return _kept(sheet, scene, trace, legend=legend)


def _kept(
    sheet: Sheet, scene: Scene, trace: Trace,
    only_here: Ints | None = None, legend: Sequence[tuple[str, str]] = (),
) -> Bytes:  # fmt: skip
    boxes, legend = (
        replace(scene.candidates, xyxy=trace.boxes, scores=trace.scores),
        [("kept", "kept"), *legend],
    )
    layers = [(trace.kept, "kept")]
    if only_here is not None and len(only_here):
        layers = [(only_here, "changed"), (trace.kept[~np.isin(trace.kept, only_here)], "kept")]
        legend.append(("changed", "kept only here"))
    for these, colour in reversed(layers):
        sheet.outline(boxes.xyxy[these], colour, bold=True)
    for these, colour in layers:
        first = boxes[these[:_MOST_LABELS]]
        ranks = trace.ranks[these[:_MOST_LABELS]]
        texts = [
            (
                " ".join(filter(None, (f"#{rank}", label[:30], f"{score:.2f}"))),
                f"#{rank} {label[:30]}".strip(),
                f"#{rank}",
            )
            for rank, label, score in zip(ranks, first.labels, first.scores, strict=True)
        ]
        sheet.label(first.xyxy, texts, colour)
    entering = int((trace.fate != Fate.UNDER_CUT).sum())
    title = f"{trace.settings.title}: kept {len(trace.kept):,} of {entering:,}"
    extras = captions.unusual(trace.settings._replace(method="greedy")) + [
        "simulated boxes"
    ] * bool(boxes.simulated.any())
    return sheet.titled(" · ".join([title, *extras]), legend)


def encode(pixels: Bytes, extension: str = ".png") -> bytes:
    return cv2.imencode(extension, cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes()
