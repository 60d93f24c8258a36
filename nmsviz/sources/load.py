"""Files, folders and archives to a Dataset."""

import gc
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nmsviz.core.dataset import Dataset, File
from nmsviz.core.errors import InputError, quoted
from nmsviz.core.layout import Layout, Order
from nmsviz.core.progress import Progress, silent
from nmsviz.sources import class_names, dispatch, pictures
from nmsviz.sources.album import Album
from nmsviz.sources.assembly import assemble
from nmsviz.sources.catalogue import Catalogue
from nmsviz.sources.collector import Collector
from nmsviz.sources.files import base_name, common_folder, on_disk, suffix, unpacked

# What tools leave beside labels. COCO's keypoints repeat the people of its instances.
_NOT_LABELS = re.compile(
    r"(readme|licen[cs]e|notes|copying)(\.[a-z]+)*|.*[-.]changes\.csv|(captions|person_keypoints)_.*",
    re.I,
)
DatasetOrPath = Dataset | str | os.PathLike[str]
_ACCEPTED = "Give pictures, labels as text, CSV, JSON, XML or .npy, or a zip of those."


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading makes millions of objects and no cycles; looking for cycles would take a fifth longer."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


@_collector_paused()
def load(
    *paths: str | os.PathLike[str] | File,
    format: str | None = None,
    layout: str | None = None,
    normalised: bool | None = None,
    without: Collection[str] = (),
    progress: Progress = silent,
) -> Dataset:
    """Open label files, pictures, folders or zips as one dataset.

    `format`, `layout` (`xyxy`, `xywh`, `cxcywh`, `yxyx`) and `normalised` override what was
    detected; `without` names files to leave out. A broken row or file is recorded in `problems`;
    `InputError` means that nothing could be opened.
    """
    named, found = _gather(paths)
    found = [file for file in found if file.name not in without]
    photos, texts = list[File](), list[File]()
    for file in found:
        (photos if suffix(file.name) in pictures.SUFFIXES else texts).append(file)
    names = dict.fromkeys(filter(class_names.is_names_file, texts))
    labels = [f for f in texts if f not in names and _holds_labels(f, f in named, len(texts) == 1)]
    if not (labels or photos):
        where = ", ".join(str(getattr(path, "name", path)) for path in paths)
        raise InputError(f"holds no pictures or boxes. {_ACCEPTED}", where)

    root = common_folder(found)
    out = Collector(Catalogue(Album(photos, root), root))
    lists = class_names.ClassLists(names, out.problems)
    dispatch.Dispatcher(out, lists, format).read(labels, named, progress)
    if out.problems and not out.catalogue.entries:
        raise out.problems[0]
    for used in lists.used:
        for number, name in used.by_number.items():
            out.classes.setdefault(name, number)
    for words, name in lists.doubts():
        out.remark("class-lists", words, name)
    out.catalogue.add_unlabelled()
    if layout is not None or normalised is not None:
        for at, source in enumerate(out.sources):
            order = source.layout.order if layout is None else _order(layout)
            scaled = source.layout.normalised if normalised is None else normalised
            out.revise(at, layout=Layout(order, scaled), assumed=False)
    return assemble(out, found, {file.name for file in named}, progress)


def as_dataset(given: DatasetOrPath) -> Dataset:
    return given if isinstance(given, Dataset) else load(given)


def _order(layout: str) -> Order:
    try:
        return Order(layout.lower())
    except ValueError:
        raise InputError(
            f"Unknown layout {quoted(layout)}. Choose from {', '.join(Order)}."
        ) from None


def _gather(paths: Iterable[str | os.PathLike[str] | File]) -> tuple[set[File], list[File]]:
    """The files that were named one by one, and all files."""
    paths, named, found = list(paths), set[File](), dict[str, File]()
    for path in paths:
        if not isinstance(path, str | os.PathLike | File):
            raise InputError(f"Give a path for each argument, not a {type(path).__name__}.")
    if (
        len(paths) == 1
        and not isinstance(only := paths[0], File)
        and class_names.is_yaml(str(only))
    ):
        paths.append(Path(only).parent)  # its own folder, wherever its paths may point
    for path in paths:
        files = [path] if isinstance(path, File) else list(on_disk(Path(path)))
        if isinstance(path, File) or not Path(path).is_dir():
            named.update(files)
        found |= {file.name: file for file in unpacked(files)}
    return named, list(found.values())


def _holds_labels(file: File, named: bool, alone: bool) -> bool:
    kind = suffix(file.name)
    if named and alone and kind not in (*dispatch.SUFFIXES, "", ".py", ".data", ".md"):
        raise InputError(f"{kind} files cannot be opened. {_ACCEPTED}", file.name)
    if named and alone:
        return True
    if named and kind in (".xlsx", ".xls", ".ods", ".pkl", ".pt", ".parquet", ".tfrecord"):
        raise InputError(f"{kind} files cannot be opened. {_ACCEPTED}", file.name)
    return kind in dispatch.SUFFIXES and not _NOT_LABELS.fullmatch(base_name(file.name))
