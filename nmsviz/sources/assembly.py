"""From what the readers collected to a Dataset."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain
from math import isnan

import numpy as np

from nmsviz.core.arrays import Flags, Ints
from nmsviz.core.boxes import Boxes
from nmsviz.core.dataset import Dataset, File, Images
from nmsviz.core.progress import Progress
from nmsviz.sources import pictures
from nmsviz.sources.catalogue import Entry
from nmsviz.sources.collector import Collector
from nmsviz.sources.files import base_name, suffix
from nmsviz.sources.sizes import measured


def assemble(
    out: Collector, files: Sequence[File], named: Collection[str], progress: Progress
) -> Dataset:
    filled = [part for part in out.parts if len(part)]
    boxes = filled[0] if len(filled) == 1 else Boxes.joined(filled)
    del filled, out.parts[:]
    image, entries = np.concatenate(out.images), out.catalogue.entries
    if (copies := _copies(out, boxes, image, named)).any():
        boxes, image = boxes[~copies], image[~copies]
    problems, remarks = out.problems, out.remarks
    if _one_scene(entries, boxes, image):
        entries, image = [_merged(entries)], np.zeros_like(image)
        remarks = [replace(remark, image=min(remark.image, 0)) for remark in remarks]
        for problem in problems:
            problem.image = min(problem.image, 0)

    sizes = np.fromiter(chain.from_iterable([entry.size for entry in entries]), float).reshape(
        -1, 2
    )
    layouts = {source.layout: code for code, source in enumerate(out.sources)}
    layout_of = np.array([layouts[source.layout] for source in out.sources], np.int64)[boxes.source]
    xyxy = np.empty_like(boxes.written)
    for layout, code in layouts.items():
        these = np.flatnonzero(layout_of == code) if len(layouts) > 1 else slice(None)
        size = np.nan_to_num(sizes[image[these]], nan=1) if layout.normalised else sizes
        xyxy[these] = layout.corners(boxes.written[these], size)

    images = Images(
        names=tuple(map(_name, entries)),
        sizes=sizes,
        declared=~np.isnan(sizes[:, 0]),
        files=tuple(entry.file for entry in entries),
        splits=tuple(entry.split for entry in entries),
        labels=tuple(entry.labelled_in for entry in entries),
        ids=tuple(entry.identifier for entry in entries),
    )
    classes = out.classes or ({} if boxes.truth.any() else out.model_classes)
    dataset = Dataset(
        replace(boxes, xyxy=xyxy), image, images, tuple(out.sources), tuple(problems),
        tuple(remarks), classes, tuple(files), out.saved,
    )  # fmt: skip
    return measured(dataset, only=np.unique(image[dataset.unscaled]), progress=progress)


def _name(entry: Entry) -> str:
    """A label that names no picture file takes the name of the one it was matched to."""
    if entry.file and suffix(entry.name) not in pictures.SUFFIXES:
        return base_name(entry.file.name)
    return entry.name


def _copies(out: Collector, boxes: Boxes, image: Ints, named: Collection[str]) -> Flags:
    """A folder often holds the same truths in two formats. The format with fewer is left out."""
    formats = np.array([source.format for source in out.sources])
    copies = np.zeros(len(boxes), bool)
    if len(kinds := np.unique(formats)) < 2:
        return copies
    truths = {kind: boxes.truth & (formats == kind)[boxes.source] for kind in kinds}
    main = max(truths, key=lambda kind: truths[kind].sum())
    for kind, these in truths.items():
        files = [source.file for source in out.sources if source.format == kind]
        shared = np.isin(np.unique(image[these]), image[truths[main]])
        if kind != main and 2 * shared.sum() > len(shared) and set(files).isdisjoint(named):
            copies |= these
            words = f"these {kind} labels repeat the {main} ones. Name a format to choose."
            out.remark("skipped-file", words, files[0])
    return copies


def _one_scene(entries: list[Entry], boxes: Boxes, image: Ints) -> bool:
    """A picture, its candidates and its truths belong together, whatever the files are called."""
    if not 2 <= len(entries) <= 3 or sum(entry.file is not None for entry in entries) > 1:
        return False
    files = [name for entry in entries for name in entry.labelled_in]
    named = sum(bool(e.labelled_in) and suffix(e.name) in pictures.SUFFIXES for e in entries)
    with_truths, with_candidates = np.unique(image[boxes.truth]), np.unique(image[~boxes.truth])
    filled = {*with_truths, *with_candidates}
    empty = [e for e in entries if e.labelled_in and e.number not in filled]
    apart = len(files) > len(set(files)) or named > 1 or (empty and (filled or len(empty) > 1))
    return not apart and len(with_truths) <= 1 and len(with_candidates) <= 1


def _merged(entries: list[Entry]) -> Entry:
    main = max(entries, key=lambda entry: entry.file is not None)
    size = next((entry.size for entry in entries if not isnan(entry.size[0])), main.size)
    labelled_in = tuple(name for entry in entries for name in entry.labelled_in)
    return Entry(0, main.name, main.split, main.file, size, labelled_in)
