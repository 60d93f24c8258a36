"""Which reader a label file goes to."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from nmsviz.core.dataset import File
from nmsviz.core.errors import InputError, NoBoxes, quoted
from nmsviz.core.layout import Layout, Order
from nmsviz.core.progress import Progress
from nmsviz.sources import json_files, xml_files
from nmsviz.sources.class_names import ClassLists, is_yaml
from nmsviz.sources.collector import Collector, Rows
from nmsviz.sources.files import suffix, text
from nmsviz.sources.formats import (
    coco,
    columns,
    cvat,
    delimited,
    detections,
    keras,
    kitti,
    label_studio,
    labelme,
    mot,
    records,
    table,
    voc,
    yolo,
)  # fmt: skip

SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".npy", ".xml")
# Formats of lines, in the order in which they are tried: what a row looks like, and the reader.
_LINES: dict[str, tuple[Callable[[str], bool], Callable[[str, str, Collector, Rows], None]]] = {
    "yolo": (yolo.is_row, yolo.read),
    "kitti": (kitti.is_row, kitti.read),
    "mot": (mot.is_row, mot.read),
    "keras-yolo3": (keras.is_row, keras.read),
    "text": (detections.is_row, detections.read),
}
_JSON = {
    "labelme": (labelme.recognises, labelme.read),
    "label-studio": (label_studio.recognises, label_studio.read),
}
_XML = {"annotation": ("voc", voc.read), "annotations": ("cvat", cvat.read)}
_PER_IMAGE = ("yolo", "kitti", "text")
FORMATS = ("coco", "voc", "cvat", "table", *_LINES, *_JSON)
_NUMBERS = re.compile(r"\d[ \t,]+[-.\d]")
_PYTHON = re.compile(r"\s*(import |from |[\w.]+\s*[=(]|[\[({])")


class Dispatcher:
    """Reads label files into a collector. A file that cannot be read becomes a problem."""

    def __init__(self, out: Collector, lists: ClassLists, format: str | None) -> None:
        self._lists = lists
        self._out, self._only = out, format and format.lower().replace("csv", "table")
        if self._only and self._only not in FORMATS:
            raise InputError(f"Unknown format {quoted(format)}. Choose from {', '.join(FORMATS)}.")
        self._rows = Rows()  # most formats share one batch, for speed
        self._results: list[tuple[list[Any], str]] = []
        self._ids: list[coco.Ids] = []
        self._by_folder: dict[str, str] = {}

    def read(self, files: Sequence[File], named: Collection[File], progress: Progress) -> None:
        """A file with no boxes in it is stray, unless it was named or nothing else has any."""
        out, stray = self._out, list[InputError]()
        self._sample_folders(files)
        for done, file in enumerate(files):
            if done % 500 == 0:
                progress("Reading labels", done, len(files))
            try:
                self._read(file)
            except InputError as error:
                harmless = isinstance(error, NoBoxes) and file not in named
                (stray if harmless else out.problems).append(error)
        self._settle_text_rows()
        for items, name in self._results:  # last, when their dataset has named the ids
            wanted = {
                coco.key(getattr(item, "image_id", "")) for item in items[:: len(items) // 500 + 1]
            }
            ids = max(
                self._ids, key=lambda ids: len(wanted & ids.images.keys()), default=coco.Ids()
            )
            coco.read_results(items, name, out, ids)
        if not out.sources:
            out.problems += stray
        for skipped in stray if out.sources else ():
            out.remark("skipped-file", skipped.message, skipped.file)

    def _allows(self, format: str, file: File) -> None:
        if self._only not in (None, format):
            raise NoBoxes(f"looks like {format}, not {self._only}.", file.name)

    def _read(self, file: File) -> None:
        kind, name, out = suffix(file.name), file.name, self._out
        out.names = self._lists.beside(name)
        if kind == ".npy":
            self._allows("table", file)
            return table.read(records.from_array(file), name, "NumPy array", out)
        if kind == ".xml":
            root = xml_files.parse(file)
            if root.tag not in _XML:
                raise NoBoxes(f"its root is <{root.tag}>: neither Pascal VOC nor CVAT.", name)
            self._allows(_XML[root.tag][0], file)
            return _XML[root.tag][1](root, name, out, self._rows)
        if kind in (".json", ".jsonl"):
            return self._read_json(file)
        content = text(file)
        if self._only in _LINES and kind not in (".csv", ".tsv"):
            if content.strip() and not _NUMBERS.search(content):
                raise NoBoxes("holds no rows of numbers.", name)
            format = self._only
        else:
            format = self._by_folder.get(name.rpartition("/")[0], "") if kind == ".txt" else ""
        if (
            not format
            and _PYTHON.match(content)
            and (value := records.python_value(content)) is not None
        ):
            return table.read(records.from_value(value, name), name, "Python list", out)
        format = format or self._only or self._sniff(content, name)
        if format in _LINES:
            return _LINES[format][1](content, name, out, self._rows)
        self._allows("table", file)
        if not content.strip():
            raise NoBoxes("is empty. Export it again.", name)
        return table.read(delimited.parse(content, name), name, "table", out)

    def _read_json(self, file: File) -> None:
        out = self._out
        value = json_files.decode(file, coco.Shape) if self._only in (None, "coco") else None
        if value is not None and coco.recognises(value):
            if isinstance(value, list):
                return self._results.append((value, file.name))
            return self._ids.append(coco.read_dataset(value, file.name, out))
        value = json_files.decode(file, Any)
        for format, (recognises, read) in _JSON.items():
            if self._only != "table" and recognises(value):
                self._allows(format, file)
                return read(value, file, out, self._rows)
        self._allows("table", file)
        return table.read(records.from_value(value, file.name), file.name, "JSON rows", out)

    def _sniff(self, content: str, name: str) -> str:
        """The format that most of the first rows have."""
        lines = [line.strip() for line in content[:8000].splitlines()]
        lines = [line for line in lines if line and not line.startswith("#")][:9]
        beside_yolo = "/labels/" in f"/{name}" or is_yaml(self._lists.beside(name).name)
        if suffix(name) in (".csv", ".tsv") or (lines and columns.by_name(lines[0].split())):
            return "table"
        if not lines:  # background
            return "yolo" if beside_yolo or name[:-4] in self._out.catalogue.album else "table"
        for format, (is_row, _) in _LINES.items():
            if 2 * sum(map(is_row, lines)) >= len(lines) or (
                format == "keras-yolo3" and any(map(is_row, lines))
            ):
                cells = lines[0].split()
                # So do unnormalised YOLO rows. Read as YOLO, the audit will name the fault.
                unscaled = (
                    format == "text" and beside_yolo and len(cells) == 5 and cells[0].isdigit()
                )
                return "yolo" if unscaled else format
        return "table"

    def _sample_folders(self, files: Sequence[File]) -> None:
        """Files beside each other share a format, so that a broken one cannot pass for another."""
        folders = defaultdict(list)
        for file in files:
            if file.name[-4:].lower() == ".txt" and not self._only:
                folders[file.name.rpartition("/")[0]].append(file)
        for folder, members in folders.items():
            votes: Counter[str] = Counter()
            for file in members[:: len(members) // 15 + 1] if len(members) > 2 else ():
                with suppress(InputError):
                    if (content := text(file)).strip():
                        votes[self._sniff(content, file.name)] += 1
            for format, count in votes.most_common(1):
                if format in _PER_IMAGE and 2 * count > votes.total():
                    self._by_folder[folder] = format

    def _settle_text_rows(self) -> None:
        """Text rows do not state their layout; each folder's numbers suggest one."""
        out, boxes = self._out, self._out.take(self._rows)
        folders = defaultdict(list)
        for at, source in enumerate(out.sources):
            if source.format == detections.TITLE:
                folders[source.file.rpartition("/")[0]].append(at)
        for members in folders.values():
            written = boxes.written[np.isin(boxes.source, members)]
            normalised = columns.looks_normalised(written)
            order = columns.likely_order(written)
            layout = Layout(
                Order.CENTRE_SIZE if normalised and order != Order.CORNERS else order, normalised
            )
            for at in members:
                out.sources[at] = replace(out.sources[at], layout=layout)
