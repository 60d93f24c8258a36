"""A scene as a COCO file. What COCO cannot hold goes under the key "nmsviz"."""

from dataclasses import replace
from typing import Annotated, Any

import msgspec
import numpy as np

from nmsviz.core.errors import InputError
from nmsviz.core.layout import corner_and_size
from nmsviz.scene.scene import Scene
from nmsviz.sources.files import in_memory
from nmsviz.sources.pictures import Picture, encoded
from nmsviz.suppression.settings import Settings

VERSION = 1
_LOSSLESS_PIXELS = 4_000_000


class StoredSettings(msgspec.Struct, frozen=True):
    """`Settings` as files hold them: by name, with classes as text."""

    iou: float = 0.5
    like: str | None = None
    score: float = 0.0
    cap: int | None = None
    cap_per_class: bool = False
    agnostic: bool = False
    groups: tuple[tuple[str, ...], ...] = ()
    overlap: str = "iou"
    method: str = "greedy"
    sigma: float = 0.5

    @classmethod
    def of(cls, settings: Settings) -> "StoredSettings":
        return cls(**settings._asdict())

    def settings(self) -> Settings:
        settings = Settings(**msgspec.structs.asdict(self))
        settings.checked()
        return settings


class _Extra(msgspec.Struct):
    """Annotation numbers count from 1."""

    version: Annotated[int, msgspec.Meta(ge=1, le=VERSION)]
    settings: StoredSettings
    sized: bool = True
    credit: str = ""
    simulated: list[int] = []
    # x + (x2 - x) is not always x2, and one bit can decide a fate at the threshold.
    corners: dict[int, tuple[float, float, float, float]] = {}
    picture: bytes | None = None


def to_coco(scene: Scene) -> bytes:
    boxes = scene.boxes
    xywh = corner_and_size(boxes.xyxy)
    inexact = np.flatnonzero((xywh[:, :2] + xywh[:, 2:] != boxes.xyxy[:, 2:]).any(axis=1))
    used = np.unique(boxes.classes).tolist()
    rows = zip(xywh.tolist(), boxes.classes.tolist(), boxes.crowd.tolist(), strict=True)
    annotations: list[dict[str, Any]] = [
        {"id": number, "image_id": 1, "category_id": used.index(code) + 1, "bbox": box,
         "area": abs(box[2] * box[3]), "iscrowd": int(crowd)}
        for number, (box, code, crowd) in enumerate(rows, 1)
    ]  # fmt: skip
    for at in np.flatnonzero(~boxes.truth).tolist():
        annotations[at]["score"] = float(boxes.scores[at])
    extra = _Extra(
        VERSION,
        StoredSettings.of(scene.settings),
        scene.sized,
        scene.credit,
        (np.flatnonzero(boxes.simulated) + 1).tolist(),
        {at + 1: tuple(boxes.xyxy[at].tolist()) for at in inexact.tolist()},
        _without_metadata(scene.picture) if scene.picture else None,
    )
    size = {"width": round(scene.width), "height": round(scene.height)}
    return msgspec.json.encode({
        "info": {"description": "Saved by nmsviz. Annotations with a score are candidates."},
        "images": [{"id": 1, "file_name": scene.name, **size}],
        "categories": [{"id": k, "name": boxes.names[code]} for k, code in enumerate(used, 1)],
        "annotations": annotations,
        "nmsviz": extra,
    })  # fmt: skip


def restored(scene: Scene, stored: dict[str, Any], file: str) -> Scene:
    """Complete a scene that was read as plain COCO."""
    try:
        extra = msgspec.convert(stored, _Extra, strict=False, str_keys=True)
        settings = extra.settings.settings()
    except (msgspec.ValidationError, InputError) as error:
        raise InputError(
            f'its "nmsviz" part is damaged or from a newer release ({error}). '
            "Update nmsviz, or delete that part to open the boxes alone.",
            file,
        ) from None
    boxes, xyxy = scene.boxes, scene.boxes.xyxy.copy()
    for at, number in enumerate(boxes.row.tolist()):
        exact = extra.corners.get(number)
        if exact and np.allclose(exact, xyxy[at], rtol=1e-12):  # unless it was edited since
            xyxy[at] = exact
    boxes = replace(
        boxes,
        xyxy=xyxy,
        simulated=np.isin(boxes.row, extra.simulated),
        source=np.full(len(boxes), -1),
    )
    picture = Picture.of(in_memory(scene.name, extra.picture)) if extra.picture else None
    return replace(
        scene, boxes=boxes, sources=(), picture=picture,
        sized=extra.sized, settings=settings, credit=extra.credit,
    )  # fmt: skip


def _without_metadata(picture: Picture) -> bytes:
    """Scenes get passed on, and a phone's photo says where it was taken."""
    small = picture.width * picture.height <= _LOSSLESS_PIXELS
    return encoded(picture.decoded(), "PNG" if small else "JPEG")
