"""A generated dataset of cartoon streets, with simulated truths and a simulated detector."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

import msgspec
import numpy as np
from PIL import Image, ImageDraw

from nmsviz.core.arrays import Floats, Ints
from nmsviz.core.dataset import Dataset, File
from nmsviz.core.layout import corner_and_size
from nmsviz.sources.files import in_memory
from nmsviz.sources.load import load
from nmsviz.sources.pictures import encoded

WIDTH, HEIGHT = 640, 400
CLASSES = ("person", "car", "truck", "sign")
_SHAPES = np.array([[46, 130], [170, 80], [210, 125], [17, 17]])  # in the foreground
_PAINT = ("#d1495b", "#edae49", "#00798c", "#30638e", "#8d6a9f", "#e9ecef", "#66a182")


def street(number: int, crowded: bool) -> tuple[Floats, Ints]:
    """Boxes and classes, from the back to the front."""
    rng = np.random.default_rng(number)
    classes = rng.choice(4, rng.integers(2, 6), p=(0.3, 0.35, 0.15, 0.2))
    lanes = rng.permutation(5)[: len(classes)]
    feet = np.column_stack(
        [110 + 105 * lanes + rng.uniform(-9, 9, len(lanes)), rng.uniform(215, 385, len(lanes))]
    )
    if crowded:
        count = rng.integers(7, 14)
        queue = rng.uniform(40, 260) + np.cumsum(rng.uniform(9, 34, count))
        feet = np.vstack([feet[:2], np.column_stack([queue, rng.uniform(350, 380, count)])])
        classes = np.append(classes[:2], np.zeros(count, np.int64))
    sizes = _SHAPES[classes] * (feet[:, 1:] - 150) / 235 * rng.uniform(0.9, 1.1, (len(feet), 2))
    order = feet[:, 1].argsort()
    feet[classes == 3, 1] -= 90
    boxes = np.hstack([feet - sizes * (0.5, 1), feet + sizes * (0.5, 0)])
    return boxes[order].clip(0, (WIDTH, HEIGHT) * 2).round(1), classes[order]


def drawn(boxes: Floats, classes: Ints) -> Image.Image:
    image = Image.new("RGB", (2 * WIDTH, 2 * HEIGHT), "#b8d4e8")
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 340, 2 * WIDTH, 2 * HEIGHT), "#7d8591")
    pen.text((12, 8), "simulated", "#4a6075", font_size=24)
    for box, kind in zip(2 * boxes, classes.tolist(), strict=True):
        paint = _PAINT[int(box[0]) % len(_PAINT)]
        figures: dict[int, list[tuple[tuple[float, ...], str]]] = {
            0: [
                ((0.2, 0.55, 0.8, 1), "#2b2d42"),
                ((0, 0.2, 1, 0.62), paint),
                ((0.25, 0, 0.75, 0.2), "#e0b089"),
            ],
            1: [((0.2, 0, 0.78, 0.6), "#cfe3ef"), ((0, 0.36, 1, 0.85), paint)],
            2: [((0.66, 0.3, 1, 0.86), "#cfe3ef"), ((0, 0, 0.7, 0.86), paint)],
            3: [((0.4, 1, 0.6, 5), "#444b55"), ((0, 0, 1, 1), "#d62828")],
        }
        parts = figures[kind]
        parts += [((x, 0.68, x + 0.17, 1), "#22252b") for x in (0.12, 0.72) if kind in (1, 2)]
        for part, colour in parts:
            corners = np.tile(box[:2], 2) + np.array(part) * np.tile(box[2:] - box[:2], 2)
            radius = (corners[2:] - corners[:2]).min() * (0.12 if kind == 2 else 0.4)
            pen.rounded_rectangle(corners.round().tolist(), int(radius), colour, "#22252b")
    return image.reduce(2)


def _photo(boxes: Floats, classes: Ints) -> bytes:
    return encoded(drawn(boxes, classes), "JPEG")


def _detected(
    boxes: Floats, classes: Ints, rng: np.random.Generator
) -> tuple[Floats, Ints, Floats]:
    """Ten tries at each object, some trucks taken for cars, and a few boxes on nothing."""
    which = np.repeat(np.flatnonzero(rng.random(len(boxes)) > 0.04), 10)
    error = rng.normal(0, 1, (len(which), 4)) * rng.uniform(0.02, 0.13, (len(which), 1))
    found = boxes[which] + error * np.tile(boxes[which, 2:] - boxes[which, :2], 2)
    sure = rng.beta(4, 1.3, len(boxes))[which]
    scores = sure * np.exp(-5 * np.abs(error).mean(axis=1) - rng.uniform(0, 0.25, len(which)))
    labels = np.where((classes[which] == 2) & (rng.random(len(which)) < 0.4), 1, classes[which])
    corner = rng.uniform(0, (WIDTH - 90, HEIGHT - 90), (4, 2))
    stray = np.hstack([corner, corner + rng.uniform(15, 90, (4, 2))])
    return (
        np.vstack([found, stray]).round(1),
        np.append(labels, rng.integers(4, size=4)),
        np.append(scores, rng.beta(1, 5, 4)).round(4),
    )


def annotations(image: int, boxes: Floats, classes: Ints) -> list[dict[str, Any]]:
    rows = zip(corner_and_size(boxes).round(1).tolist(), classes.tolist(), strict=True)
    return [{"image_id": image, "category_id": kind + 1, "bbox": box} for box, kind in rows]


def coco_file(images: list[dict[str, Any]], labels: list[dict[str, Any]], *more: str) -> File:
    content = {
        "images": images,
        "categories": [{"id": k, "name": name} for k, name in enumerate((*CLASSES, *more), 1)],
        "annotations": [{"id": k} | label for k, label in enumerate(labels, 1)],
    }
    return in_memory("simulated-labels.json", msgspec.json.encode(content))


def opened(*files: File) -> Dataset:
    dataset = load(*files)
    marked = replace(dataset.boxes, simulated=np.ones(len(dataset.boxes), bool))
    return replace(dataset, boxes=marked)


@cache
def streets(count: int = 80) -> Dataset:
    images, truths, results, photos = [], [], [], []
    for number in range(1, count + 1):
        crowded = number % 3 == 0
        name = f"{'crowded' if crowded else 'sparse'}_{number:02}.jpg"
        boxes, classes = street(number, crowded)
        found, labels, scores = _detected(boxes, classes, np.random.default_rng(-number % 1000))
        images.append({"id": number, "file_name": name, "width": WIDTH, "height": HEIGHT})
        truths += annotations(number, boxes, classes)
        rows = zip(annotations(number, found, labels), scores.tolist(), strict=True)
        results += [row | {"score": score} for row, score in rows]
        photos.append(File(name, partial(_photo, boxes, classes)))
    candidates = in_memory("simulated-candidates.json", msgspec.json.encode(results))
    return opened(coco_file(images, truths), candidates, *photos)
