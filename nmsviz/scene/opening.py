"""From a dataset's image to a scene, and reading a scene's files another way."""

from dataclasses import replace

import numpy as np

from nmsviz.core.arrays import Floats
from nmsviz.core.boxes import Boxes
from nmsviz.core.dataset import Dataset
from nmsviz.core.errors import InputError
from nmsviz.core.layout import Layout
from nmsviz.scene import saved
from nmsviz.scene.scene import Scene
from nmsviz.sources.files import base_name
from nmsviz.sources.pictures import Picture
from nmsviz.suppression.settings import Settings

# The canvas for normalised boxes of an unknown image. IoU does not depend on it.
_SQUARE = np.array([1000.0, 1000.0])


def open_viewable(dataset: Dataset, image: int) -> Scene:
    """With a picture that is known to decode; or without it, saying why."""
    try:
        scene = open_scene(dataset, image)
        _ = scene.picture and scene.picture.preview
    except InputError as error:
        return replace(open_scene(dataset, image, pictured=False), credit=str(error))
    return scene


def open_scene(dataset: Dataset, image: int, pictured: bool = True) -> Scene:
    boxes = dataset.boxes[dataset.on_image(image)]
    used = np.unique(boxes.source[boxes.source >= 0])
    source = np.where(boxes.source < 0, -1, used.searchsorted(boxes.source))
    sources = tuple(
        replace(dataset.sources[at], file=base_name(dataset.sources[at].file)) for at in used
    )
    boxes, size = replace(boxes, source=source), dataset.images.sizes[image]
    sized = not np.isnan(size[0])
    if not sized:
        unscaled = dataset.unscaled[dataset.on_image(image)][:, None]
        boxes = replace(
            boxes, xyxy=np.where(unscaled, boxes.xyxy * np.tile(_SQUARE, 2), boxes.xyxy)
        )
        size = _SQUARE if unscaled.any() else _canvas(boxes)
    name = base_name(dataset.images.names[image])
    width, height = size.tolist()
    scene = Scene(name, width, height, boxes, np.arange(len(boxes)), sources, sized=sized)
    if dataset.saved is not None and len(dataset.images) == 1 and len(dataset.sources) == 1:
        scene = saved.restored(scene, dataset.saved, dataset.sources[0].file)
    file = dataset.images.files[image]
    return with_picture(scene, Picture.of(file)) if file and pictured else scene


def around(boxes: Boxes, settings: Settings) -> Scene:
    """A scene that is only a canvas around these boxes."""
    width, height = _canvas(boxes).tolist()
    return Scene(
        "boxes", width, height, boxes, np.arange(len(boxes)), sized=False, settings=settings
    )


def with_picture(scene: Scene, picture: Picture) -> Scene:
    """Put a picture under the boxes. Normalised ones stretch to it; the others stay put."""
    xyxy, size = scene.boxes.xyxy, (picture.width, picture.height)
    normalised = np.array([s.layout.normalised for s in scene.sources] + [False])[
        scene.boxes.source
    ]
    if scene.sized and picture.is_turned_from((scene.width, scene.height)):
        xyxy = picture.upright(xyxy)
    elif normalised.any() and size != (scene.width, scene.height):
        stretches = (normalised | (scene.boxes.source < 0))[:, None]
        xyxy = np.where(
            stretches, xyxy / np.tile((scene.width, scene.height), 2) * np.tile(size, 2), xyxy
        )
    return replace(
        scene, name=base_name(picture.name), width=size[0], height=size[1],
        boxes=replace(scene.boxes, xyxy=xyxy), picture=picture, sized=True,
    )  # fmt: skip


def merged(scene: Scene, other: Scene) -> Scene:
    """`scene` with the boxes of `other`, which shows the same image."""
    if scene.picture:
        other = with_picture(other, scene.picture)
    source = np.where(other.boxes.source < 0, -1, other.boxes.source + len(scene.sources))
    scene = replace(scene, sources=scene.sources + other.sources)
    return _refitted(scene.with_boxes(replace(other.boxes, source=source)))


def read_as(scene: Scene, source: int, layout: Layout) -> Scene:
    """Read one file's numbers in another layout. Boxes that were moved by hand stay."""
    boxes, sources = scene.boxes, list(scene.sources)
    sources[source] = replace(sources[source], layout=layout, assumed=False)
    size = np.array([scene.width, scene.height]) if scene.sized else _SQUARE
    these = ((boxes.source == source) & ~np.isnan(boxes.written[:, 0]))[:, None]
    xyxy = np.where(these, layout.corners(boxes.written, size), boxes.xyxy)
    return _refitted(replace(scene, boxes=replace(boxes, xyxy=xyxy), sources=tuple(sources)))


def _refitted(scene: Scene) -> Scene:
    if scene.sized:
        return scene
    normalised = any(source.layout.normalised for source in scene.sources)
    width, height = (_SQUARE if normalised else _canvas(scene.boxes)).tolist()
    return replace(scene, width=width, height=height)


def _canvas(boxes: Boxes) -> Floats:
    if not len(boxes):
        return np.array([800.0, 600.0])
    points = boxes.xyxy.reshape(-1, 2)
    low, high = points.min(axis=0).clip(0), points.max(axis=0).clip(1)
    return np.asarray(np.ceil(high + np.minimum(low, high / 4).clip(high / 20)))
