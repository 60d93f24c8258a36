"""COCO datasets and results lists."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, compress
from typing import Any

import msgspec

from nmsviz.core.dataset import Source
from nmsviz.core.errors import InputError, NoBoxes, quoted
from nmsviz.core.layout import Layout, Order
from nmsviz.sources.collector import Collector, Rows

LAYOUT = Layout(Order.CORNER_SIZE)
_BATCH = 200_000


# Only these fields are decoded, which skips the segmentations that make up most of a file.
# They take any value, so that a bad one costs its own row and not the whole file.
class Annotation(msgspec.Struct, gc=False):
    id: Any = None
    image_id: Any = None
    category_id: Any = ""
    bbox: tuple[Any, ...] | dict[str, Any] | str | float | bool | None = None
    score: Any = msgspec.UNSET
    iscrowd: Any = 0
    area: Any = None


class Image(msgspec.Struct, gc=False):
    id: Any = None
    file_name: Any = None
    width: Any = None
    height: Any = None
    split: Any = None  # this and the next are what `nmsviz convert` adds
    normalised: Any = None


class Category(msgspec.Struct):
    id: Any = None
    name: Any = None


Other = list[Any] | str | float | bool | None


class Document(msgspec.Struct):
    images: list[Image | Other] | str | None = None
    annotations: list[Annotation | Other] | None = None
    categories: list[Category | Other] | None = None
    nmsviz: Any = None


Shape = Document | list[Annotation | Other]


@dataclass
class Ids:
    """What a dataset's ids stand for; a results list borrows them from the dataset beside it."""

    images: dict[str, int] = field(default_factory=dict)
    classes: dict[str, str] = field(default_factory=dict)


def recognises(value: Shape) -> bool:
    if isinstance(value, Document):
        return isinstance(value.images, list) and (value.annotations, value.categories) != (
            None,
            None,
        )
    return any(isinstance(a, Annotation) and a.image_id is not None and a.bbox for a in value[:20])


def key(identifier: object) -> str:
    """Ids 7, 7.0 and "0007" are one id."""
    if type(identifier) is int:
        return str(identifier)
    text = str(identifier).strip().removesuffix(".0")
    return text.lstrip("0") or "0" if text.isdigit() else text


def read_dataset(document: Document, file: str, out: Collector) -> Ids:
    annotations = document.annotations or []
    if annotations and not any(getattr(item, "bbox", None) for item in annotations):
        raise NoBoxes('no annotation has a "bbox". Export the labels with boxes.', file)
    source, ids, normalised = out.begin(Source(file, "COCO", LAYOUT, "annotation")), Ids(), set()
    for number, image in enumerate(document.images or (), 1):
        if not isinstance(image, Image) or image.id is None:
            out.problems.append(InputError('has no "id". Add one.', file, f"image {number}"))
            continue
        identifier, name = key(image.id), str(image.file_name or image.id)
        at = out.image(name, source, image.width, image.height, str(image.split or ""), identifier)
        if ids.images.setdefault(identifier, at) != at:
            words = f"image id {quoted(image.id)} is used again, by {quoted(name)}."
            out.remark("repeated-id", words, file, f"image {number}", at)
        if image.normalised:
            normalised.add(at)
    scored = bool(annotations) and all(
        getattr(a, "score", None) not in (None, msgspec.UNSET) for a in annotations
    )
    for number, category in enumerate(document.categories or (), 1):
        if not isinstance(category, Category) or category.id is None:
            out.problems.append(InputError('has no "id". Add one.', file, f"category {number}"))
            continue
        name = str(category.id if category.name is None else category.name)
        if ids.classes.setdefault(key(category.id), name) != name:
            words = f"category id {quoted(category.id)} is used again, by {quoted(name)}."
            out.remark("repeated-id", words, file, f"category {number}")
        (out.model_classes if scored else out.classes).setdefault(name, key(category.id))

    rows = _rows(annotations, source, ids, out, closed=True)
    if normalised:
        second = out.begin(Source(file, "COCO", Layout(LAYOUT.order, True), "annotation"))
        rows.sources = [second if image in normalised else source for image in rows.images]
    out.take(rows)
    _note_repeats(annotations, rows, file, out)
    if isinstance(document.nmsviz, dict):
        out.saved = document.nmsviz
    return ids


def read_results(items: list[Any], file: str, out: Collector, known: Ids) -> None:
    source = out.begin(Source(file, "COCO results", LAYOUT, "result"))
    ids = Ids(dict(known.images), known.classes)
    # Each batch's objects go before the next is read.
    for first in range(1, len(items) + 1, _BATCH):
        out.take(_rows(items[:_BATCH], source, ids, out, closed=False, first=first))
        del items[:_BATCH]


def _rows(
    items: list[Any], source: int, ids: Ids, out: Collector, closed: bool, first: int = 1
) -> Rows:
    """`closed`: the file lists its images, so an unknown id is a fault and not a new image."""

    @cache
    def image(identifier: Any) -> int:
        if not closed and identifier is not None and key(identifier) not in ids.images:
            ids.images[key(identifier)] = out.image(
                str(identifier), source, identifier=key(identifier)
            )
        return ids.images.get(key(identifier), -1)

    @cache
    def label(identifier: Any) -> str:
        return ids.classes.get(key(identifier), key(identifier))

    numbers: Any = range(first, first + len(items))
    if set(map(type, items)) != {Annotation}:
        items = [a if type(a) is Annotation else Annotation() for a in items]
    try:
        images = list(map(image, [a.image_id for a in items]))
        labels = list(map(label, [a.category_id for a in items]))
    except TypeError:  # a list or an object where an id belongs
        images = [image(str(a.image_id)) for a in items]
        labels = [label(str(a.category_id)) for a in items]
    boxes: list[Any] = [a.bbox for a in items]
    if set(map(type, boxes)) != {tuple} or set(map(len, boxes)) != {4} or -1 in images:
        sound = [type(box) is tuple and len(box) == 4 for box in boxes]
        for at, item in enumerate(items):
            if not sound[at]:
                words = f"bbox is {quoted(item.bbox)}. Give [left, top, width, height]."
                out.complain(source, at + first, words, images[at])
            elif images[at] < 0:
                sound[at] = False
                words = f'image_id {quoted(item.image_id)} is not in "images". Add it there.'
                out.complain(source, at + first, words)
        items, boxes, numbers, images, labels = (
            list[Any](compress(column, sound)) for column in (items, boxes, numbers, images, labels)
        )
    unscored, null = msgspec.UNSET, None if closed else ""
    return Rows(
        cells=list(chain.from_iterable(boxes)),
        scores=[None if a.score is unscored else null if a.score is None else a.score for a in items],
        labels=labels, images=images, sources=[source] * len(items), rows=numbers,
        crowd=[a.iscrowd != 0 and a.iscrowd in (1, "1") for a in items], areas=[a.area for a in items],
    )  # fmt: skip


def _note_repeats(items: list[Any], rows: Rows, file: str, out: Collector) -> None:
    sound = items if len(items) == len(rows.rows) else [items[row - 1] for row in rows.rows]
    ids = [item.id for item in sound]
    try:
        if len(set(ids)) == len(ids):
            return
    except TypeError:
        return
    seen: Counter[Any] = Counter()
    for identifier, number, image in zip(ids, rows.rows, rows.images, strict=True):
        seen[identifier] += 1
        if identifier is not None and seen[identifier] > 1:
            words = f"annotation id {quoted(identifier)} is used again."
            out.remark("repeated-id", words, file, f"annotation {number}", image)
