"""A copy of a dataset's own files, with only the revised boxes written anew."""

from collections import defaultdict

import numpy as np

from nmsviz.core.dataset import File
from nmsviz.core.layout import Layout
from nmsviz.sources import class_names, converting
from nmsviz.sources.files import base_name, common_folder, suffix
from nmsviz.sources.formats.coco import LAYOUT as COCO_LAYOUT
from nmsviz.sources.formats.yolo import LAYOUT as YOLO_LAYOUT
from nmsviz.sources.patchers import coco, table, voc, yolo
from nmsviz.sources.patchers.revision import Patch, Revision
from nmsviz.sources.pictures import SUFFIXES
from nmsviz.sources.writing import content_of

_NATIVE = {"COCO": COCO_LAYOUT, "YOLO": YOLO_LAYOUT, "Pascal VOC": Layout()}
_PATCHERS = {"COCO": coco.patched, "Pascal VOC": voc.patched, "table": table.patched}


def patched(revision: Revision, pictures: bool = True) -> tuple[dict[str, bytes | File], list[str]]:
    """The files by their relative names, and notes on what could not be kept as it was."""
    opened = revision.opened
    root = len(common_folder(opened.files))
    files = {f.name: f for f in opened.files if pictures or suffix(f.name) not in SUFFIXES}
    formats = {source.file: source.format for source in opened.sources}
    patches, notes = _patches(revision), list[str]()
    tree: dict[str, bytes | File] = dict(files)
    if patches is not None and all(_can_patch(files[name], formats[name]) for name in patches):
        lists = class_names.ClassLists(filter(class_names.is_names_file, opened.files), [])
        numberings: dict[class_names.Names, yolo.Numbering] = {}
        for name, patch in patches.items():
            if formats[name] != "YOLO":
                tree[name] = _PATCHERS[formats[name]](files[name], patch, revision)
                continue
            if (names := lists.beside(name)) not in numberings:
                numberings[names] = yolo.Numbering(names, revision)
            tree[name] = yolo.patched(files[name], patch, revision, numberings[names])
        for numbering in numberings.values():
            tree |= numbering.extended("/" * root)
        for name in [names.name for names in numberings if class_names.is_yaml(names.name)]:
            config = content_of(tree[name])
            if (moved := yolo.rehomed(config)) != config:
                tree[name] = moved
                notes.append(
                    f"In {base_name(name)}, path led to the original, and is now a comment."
                )
    else:
        name, to = ("labels.csv", "csv") if opened.formats == ["table"] else ("labels.json", "coco")
        content, notes = converting.convert(revision.revised, to)
        notes.insert(
            0, f"The labels are written anew as {name}, with only their boxes, classes and sizes."
        )
        assert isinstance(content, bytes)
        tree = {key: file for key, file in tree.items() if key not in formats}
        tree["/" * root + name] = content
    return {name[root:].lstrip("/").removesuffix(".gz"): item for name, item in tree.items()}, notes


def _can_patch(file: File, format: str) -> bool:
    return table.can_patch(file) if format == "table" else format in _NATIVE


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
