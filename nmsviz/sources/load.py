"""Files, folders and archives to a Dataset."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from math import isnan
from pathlib import Path

import numpy as np

from nmsviz.core.arrays import Ints
from nmsviz.core.boxes import Boxes
from nmsviz.core.dataset import Dataset, File, Images
from nmsviz.core.errors import InputError, quoted
from nmsviz.core.layout import Layout, Order
from nmsviz.sources import dispatch, pictures
from nmsviz.sources.catalogue import Catalogue, Entry
from nmsviz.sources.collector import Collector
from nmsviz.sources.files import base_name, on_disk, suffix, unpacked
from nmsviz.sources.formats import yolo

# Text files that tools leave beside labels.
_NOT_LABELS = re.compile(r"(readme|licen[cs]e|notes).*|(train|val|valid|test|trainval)\.txt", re.I)


def load(
    *paths: str | os.PathLike[str] | File,
    layout: str | None = None,
    normalised: bool | None = None,
) -> Dataset:
    """Open label files, pictures, folders or zips as one dataset.

    `layout` (`xyxy`, `xywh`, `cxcywh`, `yxyx`) and `normalised` override what was detected.
    A broken row or file is recorded in `problems`; `InputError` means nothing could be opened.
    """
    named, found = _gather(paths)
    photos = [file for file in found if suffix(file.name) in pictures.SUFFIXES]
    texts = [file for file in found if suffix(file.name) not in pictures.SUFFIXES]
    names = {file for file in texts if yolo.is_names_file(file)}
    labels = [f for f in texts if f not in names and _holds_labels(f, f in named, len(texts) == 1)]
    if not (labels or photos):
        where = ", ".join(str(getattr(path, "name", path)) for path in paths)
        raise InputError(f"holds no pictures or boxes. {_ACCEPTED}", where)

    root = "/".join(os.path.commonprefix([file.name.split("/")[:-1] for file in found]))  # noqa: RUF071
    out = Collector(Catalogue(photos, root))
    dispatch.Dispatcher(out, yolo.read_names(f for f in texts if f in names)).read(labels)
    if out.problems and not out.catalogue.entries and not out.parts[0] and len(labels) == 1:
        raise out.problems[0]
    out.catalogue.add_unlabelled()
    for at, source in enumerate(out.sources):
        if layout is not None or normalised is not None:
            order = source.layout.order if layout is None else _order(layout)
            scaled = source.layout.normalised if normalised is None else normalised
            out.revise(at, layout=Layout(order, scaled), assumed=False)
    return _assemble(out)


_ACCEPTED = "Give pictures, CSV or TSV, JSON, .npy, COCO, YOLO or Pascal VOC files."


def _order(layout: str) -> Order:
    try:
        return Order(layout.lower())
    except ValueError:
        raise InputError(
            f"Unknown layout {quoted(layout)}. Choose from {', '.join(Order)}."
        ) from None


def _gather(paths: Iterable[str | os.PathLike[str] | File]) -> tuple[set[File], list[File]]:
    """The files that were named one by one, and all files."""
    named, found = set[File](), dict[str, File]()
    for path in paths:
        files = [path] if isinstance(path, File) else list(on_disk(Path(path)))
        if isinstance(path, File) or not Path(path).is_dir():
            named.update(files)
        found |= {file.name: file for file in unpacked(files)}
    return named, list(found.values())


def _holds_labels(file: File, named: bool, alone: bool) -> bool:
    kind = suffix(file.name)
    if named and kind not in (*dispatch.SUFFIXES, "", ".py", ".data", ".md"):
        raise InputError(f"{kind} files cannot be opened. {_ACCEPTED}", file.name)
    if named and alone:
        return True
    return kind in dispatch.SUFFIXES and not _NOT_LABELS.fullmatch(base_name(file.name))


def _assemble(out: Collector) -> Dataset:
    boxes, image = Boxes.joined(out.parts), np.concatenate(out.images)
    entries = out.catalogue.entries
    if _one_scene(entries, boxes, image):
        entries, image = [_merged(entries)], np.zeros_like(image)

    layouts = {source.layout: code for code, source in enumerate(out.sources)}
    layout_of = np.array([layouts[source.layout] for source in out.sources], np.int64)[boxes.source]
    xyxy, sizes = np.empty_like(boxes.written), np.array([e.size for e in entries]).reshape(-1, 2)
    for layout, code in layouts.items():
        these = np.flatnonzero(layout_of == code)
        if layout.normalised:
            for number in np.unique(image[these]).tolist():
                sizes[number] = _size(entries[number], out)
        xyxy[these] = layout.corners(
            boxes.written[these], np.nan_to_num(sizes[image[these]], nan=1)
        )

    images = Images(
        names=tuple(map(_name, entries)),
        sizes=sizes,
        files=tuple(entry.file for entry in entries),
        splits=tuple(entry.split for entry in entries),
        labelled=np.array([bool(entry.labelled_in) for entry in entries], bool),
    )
    boxes = replace(boxes, xyxy=xyxy)
    return Dataset(boxes, image, images, tuple(out.sources), tuple(out.problems), out.saved)


def _name(entry: Entry) -> str:
    """A label that names no picture file takes the name of the one it was matched to."""
    bare = suffix(entry.name) not in pictures.SUFFIXES
    return base_name(entry.file.name) if entry.file and bare else entry.name


def _size(entry: Entry, out: Collector) -> tuple[float, float]:
    if entry.file is None or not isnan(entry.size[0]):
        return entry.size
    try:
        picture = pictures.Picture.of(entry.file)
    except InputError as error:
        out.problems.append(error)
        return entry.size
    return picture.width, picture.height


def _one_scene(entries: list[Entry], boxes: Boxes, image: Ints) -> bool:
    """A picture, its candidates and its truths belong together, whatever the files are called."""
    if not 2 <= len(entries) <= 3 or sum(entry.file is not None for entry in entries) > 1:
        return False
    files = [name for entry in entries for name in entry.labelled_in]
    named = sum(bool(e.labelled_in) and suffix(e.name) in pictures.SUFFIXES for e in entries)
    with_truths, with_candidates = np.unique(image[boxes.truth]), np.unique(image[~boxes.truth])
    filled = {*with_truths, *with_candidates}
    empty = [e for e in entries if e.labelled_in and e.number not in filled]
    apart = len(files) > len(set(files)) or named > 1 or (empty and filled)
    return not apart and len(with_truths) <= 1 and len(with_candidates) <= 1


def _merged(entries: list[Entry]) -> Entry:
    main = max(entries, key=lambda entry: entry.file is not None)
    size = next((entry.size for entry in entries if not isnan(entry.size[0])), main.size)
    labelled_in = {name for entry in entries for name in entry.labelled_in}
    return Entry(0, main.name, main.split, main.file, size, labelled_in)
