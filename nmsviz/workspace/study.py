"""A whole collection as one dataset, with what the user has edited on its images."""

from dataclasses import dataclass, replace

import numpy as np

from nmsviz.core.arrays import Floats, Ints
from nmsviz.core.boxes import Boxes
from nmsviz.core.dataset import Dataset
from nmsviz.demo.datasets import SIMULATED
from nmsviz.scene.opening import open_viewable
from nmsviz.scene.scene import Scene
from nmsviz.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Study:
    key: str
    dataset: Dataset
    opened: Dataset  # before the user's edits
    origin: Ints  # each box's position in `opened`; -1 for a new one
    ids: Ints  # each box's id in its image's scene

    def locate(self, box: int) -> tuple[int, int]:
        """A box's image, and its id there."""
        return int(self.dataset.image[box]), int(self.ids[box])


def choices(workspace: Workspace, demo: str) -> list[str]:
    """The collections that a page about datasets can show, the user's newest first."""
    own = [k for k, c in workspace.collections.items() if c.dataset and k not in SIMULATED]
    return [*reversed(own), workspace.offer(demo)]


def study(workspace: Workspace, demo: str) -> Study:
    with workspace.lock:
        options = choices(workspace, demo)
        key = workspace.current if workspace.current in options else options[0]
        dataset = workspace.collections[key].dataset
        edited = {at: s for (owner, at), s in workspace.sheets.items() if owner == key and s.edited}
        scenes = {at: sheet.scene for at, sheet in edited.items()}
        version = (dataset, *(sheet.token for sheet in edited.values()))
    assert dataset is not None
    return workspace.remember("study", version, lambda: _with_edits(key, dataset, scenes))


def _with_edits(key: str, dataset: Dataset, scenes: dict[int, Scene]) -> Study:
    order = dataset.image.argsort(kind="stable")
    ids = np.empty(len(order), np.int64)
    ids[order] = np.arange(len(order)) - dataset.image[order].searchsorted(dataset.image[order])
    if not scenes:
        return Study(key, dataset, dataset, np.arange(len(ids)), ids)
    untouched = np.flatnonzero(~np.isin(dataset.image, list(scenes)))
    parts, columns = (
        [dataset.boxes[untouched]],
        [(dataset.image[untouched], untouched, ids[untouched])],
    )
    sources = list(dataset.sources)
    for image, scene in scenes.items():
        before, positions = open_viewable(dataset, image), dataset.on_image(image)
        boxes, at = scene.boxes, scene.ids.clip(0, max(len(positions) - 1, 0))
        xyxy, origin = _as_labelled(scene, dataset, image), np.full(len(boxes), -1)
        if len(positions):
            same = (scene.ids == at) & (boxes.row == before.boxes.row[at])
            same &= boxes.source == before.boxes.source[at]
            origin[same] = positions[at[same]]
            unmoved = same & (boxes.xyxy == before.boxes.xyxy[at]).all(axis=1)
            xyxy[unmoved] = dataset.boxes.xyxy[origin[unmoved]]
        known = np.unique(dataset.boxes.source[positions])[: len(before.sources)]
        added = np.arange(len(scene.sources) - len(known)) + len(sources)
        sources += scene.sources[len(known) :]
        source = np.concatenate([known, added, [-1]])[boxes.source]
        source = np.where(
            origin < 0, source, dataset.boxes.source[origin] if len(positions) else -1
        )
        parts.append(replace(boxes, xyxy=xyxy, source=source))
        columns.append((np.full(len(boxes), image), origin, scene.ids))
    images, origins, ids = (np.concatenate(column) for column in zip(*columns, strict=True))
    order = np.where(origins < 0, len(order), origins).argsort(kind="stable")
    edited = replace(
        dataset, boxes=Boxes.joined(parts)[order], image=images[order], sources=tuple(sources)
    )
    return Study(key, edited, dataset, origins[order], ids[order])


def _as_labelled(scene: Scene, dataset: Dataset, image: int) -> Floats:
    """Undo what `open_scene` did to show the boxes."""
    if dataset.unscaled[dataset.on_image(image)].any():
        return np.asarray(scene.boxes.xyxy / np.tile((scene.width, scene.height), 2))
    if scene.picture and scene.picture.is_turned_from(tuple(dataset.images.sizes[image])):
        return scene.picture.stored(scene.boxes.xyxy)
    return scene.boxes.xyxy.copy()
