"""A copy of a dataset's own files, with only the revised boxes written anew."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np

from nmsviz.core.dataset import File
from nmsviz.core.layout import Layout
from nmsviz.sources import converting
from nmsviz.sources.files import common_folder, suffix
from nmsviz.sources.formats.coco import LAYOUT as COCO_LAYOUT
from nmsviz.sources.formats.yolo import LAYOUT as YOLO_LAYOUT
from nmsviz.sources.patchers import coco, voc, yolo
from nmsviz.sources.patchers.revision import Patch, Revision
from nmsviz.sources.pictures import SUFFIXES

_NATIVE = {"COCO": COCO_LAYOUT, "YOLO": YOLO_LAYOUT, "Pascal VOC": Layout()}


def patched(revision: Revision, pictures: bool = True) -> tuple[dict[str, bytes | File], list[str]]:
    """The files by their relative names, and notes on what could not be kept as it was."""
    opened = revision.opened
    root = len(common_folder(opened.files))
    files = {
        file.name: file for file in opened.files if pictures or suffix(file.name) not in SUFFIXES
    }
    tree: dict[str, bytes | File] = dict(files)
    patches, notes = _patches(revision), list[str]()
    formats = {source.file: source.format for source in opened.sources}
    if patches is None or not {formats[name] for name in patches} <= set(_NATIVE):
        name, to = ("labels.csv", "csv") if opened.formats == ["table"] else ("labels.json", "coco")
        content, notes = converting.convert(revision.revised, to)
        notes = [
            f"The labels are written anew as {name}, with only their boxes, classes and sizes.",
            *notes,
        ]
        assert isinstance(content, bytes)
        tree = {key: file for key, file in tree.items() if key not in formats}
        tree["/" * root + name] = content
    else:
        numbering = yolo.Numbering(opened)
        patchers: dict[str, Callable[[File, Patch, Revision], bytes]] = {
            "COCO": coco.patched,
            "Pascal VOC": voc.patched,
            "YOLO": partial(yolo.patched, numbering=numbering),
        }
        for name, patch in patches.items():
            tree[name] = patchers[formats[name]](files[name], patch, revision)
        tree |= numbering.extended("/" * root)
    return {name[root:].lstrip("/").removesuffix(".gz"): item for name, item in tree.items()}, notes


def _patches(revision: Revision) -> dict[str, Patch] | None:
    """None if a new box has no label file to go to."""
    opened, revised, origin = revision.opened, revision.revised, revision.origin
    patches = defaultdict[str, Patch](Patch)
    scored = {opened.sources[at].file for at in np.unique(opened.boxes.source[~opened.boxes.truth])}
    # A file that was read in another layout is written in its format's own.
    foreign = np.array(
        [s.layout != _NATIVE.get(s.format, s.layout) for s in revised.sources] + [False]
    )
    reread = np.flatnonzero(foreign[revised.boxes.source] & ~revised.unscaled)
    for box in np.union1d(revision.changed, reread).tolist():
        if origin[box] >= 0:
            patches[opened.place(origin[box])[0]].rows[int(opened.boxes.row[origin[box]])] = box
        elif files := opened.images.labels[revised.image[box]]:
            home = min(files, key=lambda file: (file in scored) == revised.boxes.truth[box])
            patches[home].added.append(box)
        else:
            return None
    for box in revision.removed.tolist():
        patches[opened.place(box)[0]].rows[int(opened.boxes.row[box])] = -1
    for problem in revision.dropped_rows:
        patches[problem.file].rows[problem.row] = -1
    return patches
