"""The scenes that lessons open on."""

from collections.abc import Callable
from functools import cache

import numpy as np

from nmsviz.core.boxes import Boxes
from nmsviz.demo.scenes import bundled_scene
from nmsviz.scene.scene import Scene
from nmsviz.suppression.settings import Settings


def invented(boxes: list[list[int]], scores: list[float], iou: float) -> Callable[[], Scene]:
    drawn = Boxes.of(boxes, scores, [""] * len(boxes), simulated=True)
    scene = Scene(
        "lesson",
        520,
        390,
        drawn,
        np.arange(len(boxes)),
        settings=Settings(iou),
        credit="Simulated boxes.",
    )
    return lambda: scene


def neighbours() -> Scene:
    objects = [[60, 60, 200, 330], [113, 60, 253, 330], [330, 70, 460, 330]]
    scene = invented(
        [*objects, [52, 70, 192, 338], [367, 70, 497, 330]], [0.9, 0.8, 0.85, 0.7, 0.6], 0.4
    )()
    return scene.with_boxes(Boxes.of(objects, simulated=True))


def nested() -> Scene:
    whole, part = [120, 50, 400, 350], [180, 80, 330, 210]
    return invented([whole, part], [0.9, 0.8], 0.5)().with_boxes(Boxes.of([whole], simulated=True))


def close_pair() -> Scene:
    objects = [[160, 50, 320, 340], [196, 62, 356, 352]]
    scene = invented([*objects, [120, 38, 280, 328]], [0.9, 0.85, 0.5], 0.5)()
    return scene.under(Settings(score=0.3)).with_boxes(Boxes.of(objects, simulated=True))


def bundled(key: str, iou: float = 0.4) -> Callable[[], Scene]:
    return cache(lambda: bundled_scene(key).under(bundled_scene(key).settings._replace(iou=iou)))
