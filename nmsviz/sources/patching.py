"""A copy of a dataset's own files, with only the revised boxes written anew."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import yaml

from nmsviz.core.arrays import Floats, Ints
from nmsviz.core.dataset import Dataset, File
from nmsviz.core.errors import InputError
from nmsviz.core.layout import Layout, corner_and_size
from nmsviz.sources import class_names, converting, xml_files
from nmsviz.sources.files import common_folder, suffix, text
from nmsviz.sources.formats import coco, voc, yolo
from nmsviz.sources.pictures import SUFFIXES

_NATIVE = {"COCO": coco.LAYOUT, "YOLO": yolo.LAYOUT, "Pascal VOC": Layout()}


@dataclass(frozen=True, eq=False)
class Revision:
    opened: Dataset
    revised: Dataset
    origin: Ints  # each revised box's position in `opened`; -1 for a new one
    drop_unreadable: bool

    @cached_property
    def changed(self) -> Ints:
        """Positions in `revised`."""
        old, new, known = self.opened.boxes, self.revised.boxes, np.flatnonzero(self.origin >= 0)
        code = {name: at for at, name in enumerate(old.names)}
        classes = np.array([code.get(name, -1) for name in new.names], np.int64)[new.classes[known]]
        was, same = self.origin[known], np.zeros(len(new), bool)
        same[known] = (old.xyxy[was] == new.xyxy[known]).all(axis=1) & (old.classes[was] == classes)
        return np.flatnonzero(~same)

    @cached_property
    def removed(self) -> Ints:
        """Positions in `opened`."""
        return np.flatnonzero(
            np.bincount(self.origin + 1, minlength=len(self.opened.boxes) + 1)[1:] == 0
        )

    @property
    def dropped_rows(self) -> list[InputError]:
        return [
            problem for problem in self.opened.problems if problem.row > 0 and self.drop_unreadable
        ]


@dataclass
class _Patch:
    rows: dict[int, int] = field(default_factory=dict)  # row number to revised box; -1 drops it
    added: list[int] = field(default_factory=list)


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
        tree = {key: file for key, file in tree.items() if key not in formats} | {
            "/" * root + name: content
        }
    else:
        numbering = _Numbering(opened)
        for name, patch in patches.items():
            if formats[name] == "YOLO":
                tree[name] = _yolo(files[name], patch, revision, numbering)
            else:
                tree[name] = (_coco if formats[name] == "COCO" else _voc)(
                    files[name], patch, revision
                )
        tree |= numbering.extended("/" * root)
    return {name[root:].lstrip("/").removesuffix(".gz"): item for name, item in tree.items()}, notes


def _patches(revision: Revision) -> dict[str, _Patch] | None:
    """None if a new box has no label file to go to."""
    opened, revised, origin = revision.opened, revision.revised, revision.origin
    patches = defaultdict[str, _Patch](_Patch)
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
            patches[
                min(files, key=lambda file: (file in scored) == revised.boxes.truth[box])
            ].added.append(box)
        else:
            return None
    for box in revision.removed.tolist():
        patches[opened.place(box)[0]].rows[int(opened.boxes.row[box])] = -1
    for problem in revision.dropped_rows:
        patches[problem.file].rows[problem.row] = -1
    return patches


def _coco(file: File, patch: _Patch, revision: Revision) -> bytes:
    document, revised = json.loads(text(file)), revision.revised
    items, categories = (
        document.get("annotations") or [],
        document.setdefault("categories", []) or [],
    )
    ids = {
        str(c.get("name", c.get("id"))): c.get("id")
        for c in reversed(categories)
        if isinstance(c, dict)
    }
    images = {
        coco.key(image.get("id")): image.get("id")
        for image in document["images"]
        if isinstance(image, dict)
    }

    def unused(records: list[Any]) -> int:
        return (
            int(
                max(
                    (r["id"] for r in records if isinstance(r, dict) and type(r.get("id")) is int),
                    default=0,
                )
            )
            + 1
        )

    rows, first = dict(patch.rows), unused(items)
    for k, box in enumerate(patch.added):
        items.append(
            {
                "id": first + k,
                "image_id": images[revised.images.ids[revised.image[box]]],
                "iscrowd": 0,
            }
        )
        rows[len(items)] = box
    for row, box in rows.items():
        if box < 0:
            continue
        item, label, old = items[row - 1], revised.boxes.label(box), revision.origin[box]
        if old < 0 or label != revision.opened.boxes.label(old):
            if label not in ids:
                ids[label] = unused(categories)
                categories.append({"id": ids[label], "name": label})
            item["category_id"] = ids[label]
        xywh = corner_and_size(revised.boxes.xyxy[[box]]).round(10)[0].tolist()
        if item.get("bbox") != xywh:
            item["bbox"] = xywh
            if not item.get("segmentation"):  # else the area is the mask's
                item["area"] = round(xywh[2] * xywh[3], 10)
        if old < 0 and not revised.boxes.truth[box]:
            item["score"] = float(revised.boxes.scores[box])
    document["annotations"] = [item for row, item in enumerate(items, 1) if rows.get(row) != -1]
    document["categories"] = categories
    return json.dumps(document, separators=(",", ":")).encode()


def _voc(file: File, patch: _Patch, revision: Revision) -> bytes:
    root, revised = xml_files.parse(file), revision.revised
    objects = root.findall("object")
    for row, box in patch.rows.items():
        item = objects[row - 1]
        if box < 0:
            root.remove(item)
            continue
        fresh = converting.voc_object(
            Element("draft"), revised.boxes.label(box), revised.boxes.xyxy[box]
        )
        for path in ("name", *(f"bndbox/{tag}" for tag in voc.CORNERS)):
            element = item.find(path)
            (SubElement(item, path) if element is None else element).text = fresh.findtext(path)
    for box in patch.added:
        converting.voc_object(root, revised.boxes.label(box), revised.boxes.xyxy[box])
    return bytes(tostring(root, "utf-8"))


class _Numbering:
    """YOLO's class numbers. Old ones keep their meaning; a new name gets the next."""

    def __init__(self, opened: Dataset) -> None:
        self.names = class_names.read_names(filter(class_names.is_names_file, opened.files), [])
        self._numbers = {name: name for name in opened.boxes.names if name.lstrip("-").isdecimal()}
        self._numbers |= {name: number for number, name in reversed(self.names.by_number.items())}
        self._new: dict[int, str] = {}

    def __getitem__(self, name: str) -> str:
        if name not in self._numbers:
            number = max((int(n) for n in self._numbers.values() if n.isdecimal()), default=-1) + 1
            self._numbers[name], self._new[number] = str(number), name
        return self._numbers[name]

    def extended(self, root: str) -> dict[str, bytes | File]:
        if not self._new:
            return {}
        names, file = (
            [self._new.get(k, self.names[str(k)]) for k in range(max(self._new) + 1)],
            self.names.file,
        )
        if file and class_names.is_yaml(file.name):
            config = yaml.safe_load(text(file)) | {"names": dict(enumerate(names))}
            config |= {"nc": len(names)} if "nc" in config else {}
            return {file.name: yaml.safe_dump(config, sort_keys=False, allow_unicode=True).encode()}
        return {file.name if file else root + "classes.txt": "\n".join([*names, ""]).encode()}


def _yolo(file: File, patch: _Patch, revision: Revision, numbering: _Numbering) -> bytes:
    lines, revised = text(file).splitlines(), revision.revised
    rows = patch.rows | dict(enumerate(patch.added, len(lines) + 1))
    lines += [""] * len(patch.added)
    for row, box in rows.items():
        if box < 0:
            continue
        size = np.tile(np.nan_to_num(revised.images.sizes[revised.image[box]], nan=1), 2)
        if not revised.sources[revised.boxes.source[box]].layout.normalised and (size == 1).all():
            raise InputError("holds pixels, and normalising them needs its picture.", file.name)
        new, cells = revised.boxes.xyxy[box] / size, lines[row - 1].partition("#")[0].split()
        fresh = converting.yolo_row(numbering[revised.boxes.label(box)], new, np.nan).split()
        count = yolo.parts(cells[1:], numbering.names.keypoint_values)[0] if cells else 4
        if count > 4:
            points = np.array(
                [cell.replace(",", ".") for cell in cells[1 : 1 + count]], float
            ).reshape(-1, 2)
            fresh[1:] = (f"{value:.9g}" for value in _into(points, new).ravel())
        lines[row - 1] = " ".join(fresh + cells[1 + count :])
    return "".join(line + "\n" for row, line in enumerate(lines, 1) if rows.get(row) != -1).encode()


def _into(points: Floats, box: Floats) -> Floats:
    """A polygon made to fill a box: cut off at the image's edge, or else stretched."""
    clipped = points.clip(0, 1)
    if np.allclose([*clipped.min(axis=0), *clipped.max(axis=0)], box):
        return clipped
    spans = np.maximum(np.ptp(points, axis=0), 1e-12)
    return np.asarray(box[:2] + (points - points.min(axis=0)) / spans * (box[2:] - box[:2]))
