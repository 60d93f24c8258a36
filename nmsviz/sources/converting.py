"""A Dataset as COCO, YOLO, Pascal VOC or CSV, with a list of what that format cannot hold."""

import re
from collections.abc import Callable, Iterator
from math import isnan
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import msgspec
import numpy as np
import yaml

from nmsviz.core.arrays import Flags, Floats
from nmsviz.core.dataset import Dataset, File
from nmsviz.core.errors import InputError, quoted
from nmsviz.core.layout import corner_and_size
from nmsviz.core.spreadsheet import to_csv
from nmsviz.sources.files import base_name, suffix
from nmsviz.sources.formats.voc import CORNERS
from nmsviz.sources.pictures import SUFFIXES
from nmsviz.sources.writing import Tree, safe


class Output(NamedTuple):
    content: bytes | Tree
    losses: list[str]


def convert(dataset: Dataset, to: str) -> Output:
    if to.lower() not in WRITERS:
        raise InputError(f"Cannot write {quoted(to)}. Choose from {', '.join(WRITERS)}.")
    content, losses = WRITERS[to.lower()](dataset)
    if set(dataset.formats) - {"table", "keras-yolo3", "text rows"}:
        losses.append(
            "Only boxes are converted: any polygons, keypoints or other attributes are not."
        )
    if problems := dataset.problems:
        losses.append(
            f"{len(problems):,} unreadable rows or files are left out, first {problems[0]}"
        )
    return Output(content, losses)


def _lost(flags: Flags, words: str) -> list[str]:
    return [words.format(f"{flags.sum():,}")] * bool(flags.any())


def _numbers(ids: list[str], first: int) -> list[int]:
    """The ids that things have, if all are different whole numbers; else a count."""
    usable = all(key.isdecimal() and len(key) < 16 for key in ids) and len({*map(int, ids)}) == len(
        ids
    )
    return [int(key) for key in ids] if usable else list(range(first, first + len(ids)))


def _classes(dataset: Dataset) -> list[str]:
    used = (dataset.boxes.names[code] for code in np.unique(dataset.boxes.classes))
    return list(
        dict.fromkeys(
            [
                *dataset.classes,
                *sorted(used, key=lambda name: name.rjust(9) if name.isdecimal() else name),
            ]
        )
    )


def _plain(value: float) -> float | int:
    return int(value) if value.is_integer() else value


def to_coco(dataset: Dataset) -> Output:
    boxes, images, names = dataset.boxes, dataset.images, _classes(dataset)
    from_coco = any(source.format == "COCO" for source in dataset.sources)
    declared = dataset.classes if from_coco else {}
    category = dict(
        zip(names, _numbers([declared.get(name, name) for name in names], 1), strict=True)
    )
    ids, entries = _numbers(list(images.ids), 1), list[dict[str, Any]]()
    unscaled = np.isin(np.arange(len(images)), dataset.image[dataset.unscaled])
    for at, (width, height) in enumerate(images.sizes.tolist()):
        entry: dict[str, Any] = {"id": ids[at], "file_name": images.names[at]}
        entry |= {} if isnan(width) else {"width": _plain(width), "height": _plain(height)}
        entries.append(entry | {"split": images.splits[at]} if images.splits[at] else entry)
        if unscaled[at]:
            entries[-1]["normalised"] = True
    xywh = corner_and_size(boxes.xyxy).round(10)
    areas = np.where(np.isnan(boxes.areas), np.abs(xywh[:, 2] * xywh[:, 3]).round(10), boxes.areas)
    rows = zip(
        dataset.image.tolist(),
        boxes.labels,
        xywh.tolist(),
        areas.tolist(),
        boxes.crowd.tolist(),
        strict=True,
    )
    annotations = [
        {
            "id": number,
            "image_id": ids[image],
            "category_id": category[label],
            "bbox": box,
            "area": area,
            "iscrowd": int(crowd),
        }
        for number, (image, label, box, area, crowd) in enumerate(rows, 1)
    ]
    for at in np.flatnonzero(~boxes.truth).tolist():
        annotations[at]["score"] = float(boxes.scores[at])
    content = {
        "info": {
            "description": "Simulated boxes." if boxes.simulated.any() else "Written by nmsviz."
        },
        "licenses": [],
        "images": entries,
        "categories": [{"id": number, "name": name} for name, number in category.items()],
        "annotations": annotations,
    }
    words = (
        "{} images have no known size, "
        'so their boxes stay between 0 and 1 and they are marked "normalised".'
    )
    return Output(msgspec.json.encode(content), _lost(unscaled, words))


def to_table(dataset: Dataset) -> Output:
    boxes, images = dataset.boxes, dataset.images
    normalised = bool(dataset.unscaled.any())
    numbers = (
        _normalised(dataset, "A table of normalised boxes") if normalised else boxes.xyxy
    ).round(10)
    optional = {"score": not boxes.truth.all(), "kind": boxes.truth.any() and not boxes.truth.all()}
    optional |= {
        "iscrowd": boxes.crowd.any(),
        "simulated": boxes.simulated.any(),
        "split": any(images.splits),
    }
    header = ["filename", "width", "height", "class", *CORNERS, *optional]
    keep = [bool(optional.get(name, True)) for name in header]
    labels, corners, scores = boxes.labels, numbers.tolist(), boxes.scores.tolist()

    def rows() -> Iterator[list[object]]:
        empty = np.setdiff1d(np.arange(len(images)), dataset.image)
        for box, at in [*enumerate(dataset.image.tolist()), *((-1, at) for at in empty.tolist())]:
            cells: list[object] = [""] * 9
            if box >= 0:
                kind = ["", "truth"] if boxes.truth[box] else [scores[box], "candidate"]
                cells = [
                    labels[box],
                    *map(_plain, corners[box]),
                    *kind,
                    int(boxes.crowd[box]),
                    int(boxes.simulated[box]),
                ]
            size = ["" if isnan(side) else _plain(side) for side in images.sizes[at].tolist()]
            yield [
                cell
                for cell, kept in zip(
                    [images.names[at], *size, *cells, images.splits[at]], keep, strict=True
                )
                if kept
            ]

    losses = [
        "Some image sizes are unknown, so all boxes are written between 0 and 1."
    ] * normalised
    return Output(
        to_csv([name for name, kept in zip(header, keep, strict=True) if kept], rows()), losses
    )


def _require_sizes(unknown: Flags, dataset: Dataset, who: str) -> None:
    if unknown.any():
        raise InputError(
            f"{who} needs the size of each image, "
            f"and {len(np.unique(dataset.image[unknown])):,} have none, such as "
            f"{dataset.images.names[dataset.image[unknown.argmax()]]}. Open the pictures too, "
            "or give --size."
        )


def _normalised(dataset: Dataset, who: str) -> Floats:
    sizes = np.where(dataset.unscaled[:, None], 1, dataset.images.sizes[dataset.image])
    _require_sizes(np.isnan(sizes[:, 0]), dataset, who)
    return np.asarray(dataset.boxes.xyxy / np.tile(sizes, 2))


def _stems(dataset: Dataset) -> tuple[list[str], list[str]]:
    """For each image, `split/name` without an extension and unlike any other; and what that cost."""
    stems, taken, renamed = [], set[str](), 0
    for name, split in zip(dataset.images.names, dataset.images.splits, strict=True):
        name = base_name(name)
        wanted = stem = safe(
            f"{split}/{safe(name.rsplit('.', 1)[0] if suffix(name) in SUFFIXES else name).lstrip('.')}"
        )
        while stem.casefold() in taken:
            renamed += 1
            stem = f"{wanted}_{renamed + 1}"
        taken.add(stem.casefold())
        stems.append(stem)
    return stems, [
        f"{renamed:,} images share a name with another, and got a number after it."
    ] * bool(renamed)


def _pictures(dataset: Dataset, folder: str, stems: list[str]) -> dict[str, bytes | File]:
    files = zip(stems, dataset.images.files, strict=True)
    return {f"{folder}/{stem}{suffix(file.name)}": file for stem, file in files if file}


def yolo_row(number: int | str, box: Floats, score: float) -> str:
    """`box` is normalised corners."""
    values = [*(box[:2] + box[2:]) / 2, *(box[2:] - box[:2])]
    return " ".join(
        [
            str(number),
            *(f"{value:.9g}" for value in values),
            *[repr(float(score))] * (not isnan(score)),
        ]
    )


def to_yolo(dataset: Dataset) -> Output:
    boxes, images, names = dataset.boxes, dataset.images, _classes(dataset)
    if (
        names
        and not dataset.classes
        and all(name.isdecimal() and len(name) < 5 and name == str(int(name)) for name in names)
    ):
        names = [str(number) for number in range(int(names[-1]) + 1)]  # numbers stay what they are
    number = {name: k for k, name in enumerate(names)}
    corners, labels = _normalised(dataset, "YOLO"), boxes.labels
    scores, (stems, losses) = np.where(boxes.truth, np.nan, boxes.scores), _stems(dataset)
    tree = _pictures(dataset, "images", stems)
    for at, stem in enumerate(stems):
        if images.labels[at] or len(dataset.on_image(at)):
            rows = (
                yolo_row(number[labels[box]], corners[box], scores[box])
                for box in dataset.on_image(at)
            )
            tree[f"labels/{stem}.txt"] = "".join(row + "\n" for row in rows).encode()
    splits = {split: f"images/{safe(split)}" for split in dict.fromkeys(images.splits) if split}
    config = (splits or {"train": "images", "val": "images"}) | {"names": dict(enumerate(names))}
    tree["data.yaml"] = yaml.safe_dump(config, sort_keys=False, allow_unicode=True).encode(
        "utf-8", "replace"
    )
    sized = ~np.isnan(images.sizes[:, 0]) & np.array([file is None for file in images.files], bool)
    losses += _lost(boxes.crowd, "YOLO has no crowd flag: {} crowd regions became ordinary boxes.")
    losses += _lost(
        sized, "YOLO takes sizes from the pictures, and {} are missing. Put them in images/."
    )
    return Output(tree, losses)


def voc_object(parent: Element, label: str, box: Floats) -> Element:
    item = SubElement(parent, "object")
    SubElement(item, "name").text, SubElement(item, "difficult").text = _xml(label), "0"
    corners = SubElement(item, "bndbox")
    for tag, value in zip(CORNERS, box.round(10).tolist(), strict=True):
        SubElement(corners, tag).text = str(_plain(value))
    return item


def _xml(text: str) -> str:
    return re.sub("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "", text)


def to_voc(dataset: Dataset) -> Output:
    boxes, images, labels = dataset.boxes, dataset.images, dataset.boxes.labels
    _require_sizes(dataset.unscaled, dataset, "Pascal VOC")
    stems, losses = _stems(dataset)
    tree = _pictures(dataset, "JPEGImages", stems)
    for at, stem in enumerate(stems):
        root, file = Element("annotation"), images.files[at]
        ending = suffix(file.name if file else images.names[at])
        SubElement(root, "filename").text = _xml(base_name(stem) + ending * (ending in SUFFIXES))
        if not isnan(images.sizes[at, 0]):
            size = SubElement(root, "size")
            for tag, value in zip(
                ("width", "height", "depth"), (*images.sizes[at].tolist(), 3.0), strict=True
            ):
                SubElement(size, tag).text = str(_plain(value))
        for box in dataset.on_image(at):
            item = voc_object(root, labels[box], boxes.xyxy[box])
            item[1].text = str(int(boxes.crowd[box]))
            if not boxes.truth[box]:
                SubElement(item, "score").text = repr(float(boxes.scores[box]))
        indent(root)
        tree[f"Annotations/{stem}.xml"] = tostring(root, "utf-8")
    losses += _lost(
        boxes.crowd, 'Pascal VOC has no crowd flag: {} crowd regions are marked "difficult".'
    )
    return Output(tree, losses)


BY_EXTENSION = {".json": "coco", ".csv": "csv"}
WRITERS: dict[str, Callable[[Dataset], Output]] = {
    "coco": to_coco,
    "yolo": to_yolo,
    "voc": to_voc,
    "csv": to_table,
}
