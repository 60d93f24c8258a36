"""COCO datasets and results lists."""

from dataclasses import dataclass, field
from typing import Any

from nmsviz.core.dataset import Source
from nmsviz.core.errors import InputError, quoted
from nmsviz.core.layout import Layout, Order
from nmsviz.sources.catalogue import stem
from nmsviz.sources.collector import Collector, Rows

LAYOUT = Layout(Order.CORNER_SIZE)


@dataclass
class Ids:
    """What a dataset's ids stand for; a results list borrows them from the dataset beside it."""

    images: dict[str, int] = field(default_factory=dict)
    classes: dict[str, str] = field(default_factory=dict)


def is_dataset(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and "images" in value
        and ("annotations" in value or "categories" in value)
    )


def is_results(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and {"image_id", "bbox"} <= first.keys()


def read_dataset(value: dict[str, Any], file: str, out: Collector) -> Ids:
    source = out.begin(Source(file, "COCO", LAYOUT, "annotation"))
    ids = Ids()
    for image in _records(value, "images", file):
        name = str(image.get("file_name") or image["id"])
        ids.images[_key(image["id"])] = out.image(
            name, source, image.get("width"), image.get("height")
        )
    for category in _records(value, "categories", file):
        ids.classes[_key(category["id"])] = str(category.get("name", category["id"]))
    annotations = value.get("annotations") or []
    if not isinstance(annotations, list):
        raise InputError('"annotations" must be a list.', file)
    _read_annotations(annotations, source, ids, out, closed=True)
    if isinstance(value.get("nmsviz"), dict):
        out.saved = value["nmsviz"]
    return ids


def read_results(value: list[Any], file: str, out: Collector, known: Ids) -> None:
    source = out.begin(Source(file, "COCO results", LAYOUT, "result"))
    _read_annotations(value, source, Ids(dict(known.images), known.classes), out, closed=False)


def _key(identifier: object) -> str:
    """Ids 7, 7.0 and "0007" are one id."""
    text = str(identifier).strip().removesuffix(".0")
    return stem(text) if text.isdigit() else text


def _records(value: dict[str, Any], section: str, file: str) -> list[dict[str, Any]]:
    records = value.get(section) or []
    if not isinstance(records, list):
        raise InputError(f'"{section}" must be a list.', file)
    for number, record in enumerate(records, 1):
        if not (isinstance(record, dict) and "id" in record):
            raise InputError('has no "id". Add one.', file, f"entry {number} of {section}")
    return records


def _read_annotations(
    items: list[Any], source: int, ids: Ids, out: Collector, closed: bool
) -> None:
    """`closed`: the file lists its images, so an unknown id is a fault and not a new image."""
    rows = Rows()
    for number, item in enumerate(items, 1):
        box = item.get("bbox") if isinstance(item, dict) else None
        if not (isinstance(box, list) and len(box) == 4):
            out.complain(source, number, f"bbox is {quoted(box)}. Give [left, top, width, height].")
            continue
        image, category = _key(item.get("image_id")), _key(item.get("category_id", ""))
        if image not in ids.images:
            if closed:
                out.complain(
                    source, number, f'image_id {quoted(image)} is not in "images". Add it there.'
                )
                continue
            ids.images[image] = out.image(str(item.get("image_id")), source)
        crowd = item.get("iscrowd") in (1, "1")
        label = ids.classes.get(category, category)
        score = "" if item.get("score", 0) is None and not closed else item.get("score")
        rows.add(source, number, ids.images[image], box, label, score, crowd)
    out.take(rows)
