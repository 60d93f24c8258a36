"""A choice of layout or kind made on one image holds for all that its file speaks of."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from nmsviz.core.arrays import Flags
from nmsviz.core.boxes import Boxes
from nmsviz.core.dataset import Dataset
from nmsviz.core.layout import Layout
from nmsviz.scene.opening import read_as
from nmsviz.scene.scene import Scene
from nmsviz.sources.sizes import measured
from nmsviz.workspace.workspace import Key, Workspace


def with_kind(boxes: Boxes, these: Flags, truth: bool) -> Boxes:
    """A truth keeps any score it had, in case it is switched back; without one it scores 1."""
    scores = np.where(these & np.isnan(boxes.scores) & (not truth), 1.0, boxes.scores)
    return replace(boxes, truth=np.where(these, truth, boxes.truth), scores=scores)


def set_kind(workspace: Workspace, key: Key, source: int, truth: bool) -> None:
    def of_scene(scene: Scene, source: int) -> Scene:
        return replace(scene, boxes=with_kind(scene.boxes, scene.boxes.source == source, truth))

    def of_dataset(dataset: Dataset, chosen: Flags) -> Dataset:
        return replace(dataset, boxes=with_kind(dataset.boxes, chosen[dataset.boxes.source], truth))

    _apply(workspace, key, source, of_scene, of_dataset)


def set_layout(workspace: Workspace, key: Key, source: int, layout: Layout) -> None:
    def of_dataset(dataset: Dataset, chosen: Flags) -> Dataset:
        boxes, rows = dataset.boxes, zip(dataset.sources, chosen, strict=True)
        sources = tuple(replace(s, layout=layout, assumed=False) if flag else s for s, flag in rows)
        xyxy = layout.corners(
            boxes.written, np.nan_to_num(dataset.images.sizes[dataset.image], nan=1)
        )
        boxes = replace(boxes, xyxy=np.where(chosen[boxes.source, None], xyxy, boxes.xyxy))
        return measured(replace(dataset, boxes=boxes, sources=sources))

    _apply(workspace, key, source, partial(read_as, layout=layout), of_dataset)


def _apply(
    workspace: Workspace, key: Key, source: int,
    of_scene: Callable[..., Scene], of_dataset: Callable[[Dataset, Flags], Dataset],
) -> None:  # fmt: skip
    collection, sheet = workspace.collections[key[0]], workspace.sheet(key)
    dataset = collection.dataset
    if not 0 <= source < len(sheet.scene.sources):
        return

    def sources_of(image: int) -> list[int]:
        return np.unique(dataset.boxes.source[dataset.on_image(image)]).tolist() if dataset else []

    if dataset is None or len(dataset.images) == 1 or source >= len(sources_of(key[1])):
        return sheet.commit(of_scene(sheet.scene, source=source))
    # Its file, and the files of that format beside it if each holds one image.
    own = dataset.sources[sources_of(key[1])[source]]
    alone = len(np.unique(dataset.image[dataset.boxes.source == sources_of(key[1])[source]])) == 1
    folder = own.file.rpartition("/")[0]
    chosen = np.array([
        s is own or (alone and s.format == own.format and s.file.rpartition("/")[0] == folder)
        for s in dataset.sources
    ])  # fmt: skip
    collection.dataset = of_dataset(dataset, chosen)
    for (owner, image), other in workspace.sheets.items():
        for at, number in enumerate(sources_of(image) if owner == key[0] else ()):
            if chosen[number]:
                other.rebase(partial(of_scene, source=at))
