"""Small pictures of a dataset's images, and the cards that show them."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from html import escape

import numpy as np
from PIL import Image, ImageDraw

from nmsviz.core.arrays import Floats, Ints
from nmsviz.core.dataset import Dataset
from nmsviz.core.errors import InputError
from nmsviz.render.palette import COLOURS
from nmsviz.scene.opening import open_scene
from nmsviz.scene.scene import Scene
from nmsviz.sources.pictures import encoded

SIZE = np.array([360, 240])
_DASHED = ("removed", "plain", "error")


@dataclass(frozen=True, eq=False)
class Card:
    image: int  # -1 for a card with no picture
    title: str
    words: str = ""
    where: str = ""
    marks: Sequence[
        tuple[Ints | Sequence[int], str]
    ] = ()  # boxes of the dataset, with their colour
    focus: Sequence[int] = ()  # the boxes to crop to; a click opens the first
    beside: Sequence[tuple[Ints | Sequence[int], str]] = ()  # the marks of a second picture


def _scene(dataset: Dataset, image: int) -> tuple[Scene, Image.Image | None]:
    try:
        scene = open_scene(dataset, image)
        return scene, scene.picture.decoded(1600) if scene.picture else None
    except InputError:  # a damaged picture: show the boxes alone
        return open_scene(dataset, image, pictured=False), None


def _window(scene: Scene, boxes: Floats) -> Floats:
    """The part of the image to show: the boxes with room around them, or all of it."""
    size = np.array([scene.width, scene.height], float)
    low, high = np.zeros(2), size
    if len(boxes):
        points = boxes.reshape(-1, 2)
        if ((points.max(axis=0) <= 0) | (points.min(axis=0) >= size)).any():
            points = np.vstack([points, low, high])
        margin = max(np.ptp(points, axis=0).max() * 0.2, size.max() / 25)
        low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    half = SIZE * ((high - low) / SIZE).max() / 2
    return np.append((low + high) / 2 - half, (low + high) / 2 + half)


def thumbnail(dataset: Dataset, card: Card) -> bytes:
    (scene, photo), positions = _scene(dataset, card.image), dataset.on_image(card.image)

    def corners(boxes: Ints | Sequence[int]) -> Floats:
        return scene.boxes.xyxy[positions.searchsorted(boxes)].reshape(-1, 4)

    window = _window(scene, corners(card.focus))
    scale = SIZE[0] / (window[2] - window[0])

    def placed(xyxy: Floats) -> Floats:
        points = np.sort((xyxy.reshape(-1, 2, 2) - window[:2]) * scale, axis=1)
        return points.clip(-4, SIZE + 4).round().reshape(-1, 4)

    canvas = Image.new("RGB", tuple(SIZE.tolist()), COLOURS["ink"])
    pen = ImageDraw.Draw(canvas)
    x1, y1, x2, y2 = placed(np.array([0, 0, scene.width, scene.height]))[0].astype(int).tolist()
    pen.rectangle((x1, y1, x2, y2), "#2c3a4a")
    if photo and x2 > x1 and y2 > y1:
        part = (
            (np.array([x1, y1, x2, y2]) / scale + np.tile(window[:2], 2))
            * photo.width
            / scene.width
        )
        region = tuple(part.clip(0, photo.size * 2).tolist())
        canvas.paste(photo.resize((x2 - x1, y2 - y1), Image.Resampling.BILINEAR, region), (x1, y1))
    for boxes, colour in card.marks:
        for box in placed(corners(boxes)[:500]).tolist():
            _outline(pen, box, colour, 3 if len(boxes) < 4 else 2)
    return encoded(canvas, "JPEG")


def _outline(pen: ImageDraw.ImageDraw, box: list[float], colour: str, width: int) -> None:
    x1, y1, x2, y2 = box
    if max(x2 - x1, y2 - y1) < 6:  # a speck gets a ring
        pen.circle(((x1 + x2) / 2, (y1 + y2) / 2), 11, outline=COLOURS[colour], width=2)
    pen.rectangle((x1 - 2, y1 - 2, x2 + 2, y2 + 2), outline=COLOURS["ink"], width=width + 2)
    if colour not in _DASHED:
        return pen.rectangle((x1 - 1, y1 - 1, x2 + 1, y2 + 1), outline=COLOURS[colour], width=width)
    for x in np.arange(x1, x2, 11):
        for y in (y1, y2):
            pen.line((x, y, min(x + 6, x2), y), COLOURS[colour], width)
    for y in np.arange(y1, y2, 11):
        for x in (x1, x2):
            pen.line((x, y, x, min(y + 6, y2)), COLOURS[colour], width)


def card_html(dataset: Dataset, card: Card) -> str:
    sides = [card, replace(card, marks=card.beside)][: (card.image >= 0) + bool(card.beside)]
    sources = (b64encode(thumbnail(dataset, side)).decode() for side in sides)
    picture = (
        "<figure>"
        + "".join(f'<img alt="" src="data:image/jpeg;base64,{data}">' for data in sources)
        + "</figure>"
    )
    title, words, where = (escape(text) for text in (card.title, card.words, card.where))
    return (
        f'<div class="case">{picture}<b>{title}</b><span>{words}</span><small>{where}</small></div>'
    )


def shelf(dataset: Dataset, card: Callable[[int], Card], count: int) -> str:
    """The first cards, for a report."""
    return (
        '<div class="cases">'
        + "".join(card_html(dataset, card(k)) for k in range(count))
        + "</div>"
    )
