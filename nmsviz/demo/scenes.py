"""The scenes that come with nmsviz."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from nmsviz.core.boxes import Boxes
from nmsviz.core.paths import ASSETS
from nmsviz.scene.opening import open_scene
from nmsviz.scene.scene import Scene
from nmsviz.sources.load import load
from nmsviz.suppression.settings import Settings

_CITY = "Photo: Pexels 109919 (Pexels licence)."
_DARKNET = "Photo: Joseph Redmon, Darknet (MIT)."
_YOLOX = "Candidates: YOLOX-Nano (Megvii, Apache-2.0). Truths: model-labelled."
_YUNET = "Candidates: YuNet (Shiqi Yu et al., Apache-2.0). Truths: model-labelled."


@dataclass(frozen=True)
class Bundled:
    title: str
    photo: str = ""
    boxes: str = ""  # the stem of the candidates' file and of the truths'
    credit: str = ""
    score: float = 0.25
    size: tuple[int, int] = (800, 560)  # without a photo


BUNDLED = {
    "crowd": Bundled("Street crowd", "city.jpg", "city.objects", f"{_CITY} {_YOLOX}"),
    "faces": Bundled("Faces in the crowd", "city.jpg", "city.faces", f"{_CITY} {_YUNET}"),
    "truck": Bundled(
        "A car that is also a truck", "dog.jpg", "dog.objects", f"{_DARKNET} {_YOLOX}"
    ),
    "horses": Bundled("Horses", "horses.jpg", "horses.objects", f"{_DARKNET} {_YOLOX}"),
    "astronaut": Bundled(
        "One face, found many times", "astronaut.png", "astronaut.faces",
        f"Photo: NASA (public domain). {_YUNET}",
    ),
    "classic": Bundled(
        "The classic three boxes", boxes="classic", score=0, size=(520, 390),
        credit="Candidates: from a widely copied NMS tutorial. Truth: model-labelled.",
    ),
    "blank": Bundled("Blank canvas", score=0),
}  # fmt: skip
DEFAULT = "crowd"


@cache
def bundled_scene(key: str) -> Scene:
    entry = BUNDLED[key]
    scene = Scene(key, *entry.size, Boxes.of([]), np.empty(0, np.int64))
    if entry.boxes:
        files = filter(None, (entry.photo, f"{entry.boxes}.csv", f"{entry.boxes}.truths.csv"))
        opened = open_scene(load(*(ASSETS / "scenes" / name for name in files)), 0)
        # Their layout is known, so they offer no other reading.
        boxes = replace(opened.boxes, source=np.full(len(opened.boxes), -1))
        scene = replace(opened, boxes=boxes, sources=()) if entry.photo else scene.with_boxes(boxes)
    return replace(scene, settings=Settings(iou=0.4, score=entry.score), credit=entry.credit)
