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
from nmsviz.sources.naming import folder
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
    _apply(workspace, key, source, partial(read_as, layout=layout), partial(_relaid, layout))


def set_candidates_layout(workspace: Workspace, collection: str, layout: Layout) -> None:
    """For every file of candidates, and none of truths."""
    if dataset := workspace.collections[collection].dataset:
        chosen = np.isin(
            np.arange(len(dataset.sources)), dataset.boxes.source[~dataset.boxes.truth]
        )
        _spread(
            workspace,
            collection,
            dataset,
            chosen,
            partial(read_as, layout=layout),
            partial(_relaid, layout),
        )


def _relaid(layout: Layout, dataset: Dataset, chosen: Flags) -> Dataset:
    boxes, rows = dataset.boxes, zip(dataset.sources, chosen, strict=True)
    sources = tuple(replace(s, layout=layout, assumed=False) if flag else s for s, flag in rows)
    xyxy = layout.corners(boxes.written, np.nan_to_num(dataset.images.sizes[dataset.image], nan=1))
    boxes = replace(boxes, xyxy=np.where(chosen[boxes.source, None], xyxy, boxes.xyxy))
    return measured(replace(dataset, boxes=boxes, sources=sources))


def _sources_of(dataset: Dataset, image: int) -> list[int]:
    return list(np.unique(dataset.boxes.source[dataset.on_image(image)]).tolist())


def _apply(
    workspace: Workspace, key: Key, source: int,
    of_scene: Callable[..., Scene], of_dataset: Callable[[Dataset, Flags], Dataset],
) -> None:  # fmt: skip
    dataset, sheet = workspace.collections[key[0]].dataset, workspace.sheet(key)
    if not 0 <= source < len(sheet.scene.sources):
        return
    here = _sources_of(dataset, key[1]) if dataset else []
    if dataset is None or len(dataset.images) == 1 or source >= len(here):
        return sheet.commit(of_scene(sheet.scene, source=source))
    # Its file, and the files of that format beside it if each holds one image.
    own = dataset.sources[here[source]]
    alone = len(np.unique(dataset.image[dataset.boxes.source == here[source]])) == 1
    chosen = np.array([
        s is own or (alone and s.format == own.format and folder(s.file) == folder(own.file))
        for s in dataset.sources
    ])  # fmt: skip
    return _spread(workspace, key[0], dataset, chosen, of_scene, of_dataset)


def _spread(
    workspace: Workspace, collection: str, dataset: Dataset, chosen: Flags,
    of_scene: Callable[..., Scene], of_dataset: Callable[[Dataset, Flags], Dataset],
) -> None:  # fmt: skip
    """Change the chosen sources in the dataset, and in each of its scenes that is open."""
    workspace.collections[collection].dataset = of_dataset(dataset, chosen)
    for (owner, image), sheet in workspace.sheets.items():
        for at, number in enumerate(_sources_of(dataset, image) if owner == collection else ()):
            if chosen[number]:
                sheet.rebase(partial(of_scene, source=at))
