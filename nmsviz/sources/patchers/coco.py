"""A COCO file with some annotations changed, and all else as it was."""

import json
from typing import Any

from nmsviz.core.dataset import File
from nmsviz.core.layout import corner_and_size
from nmsviz.sources.files import text
from nmsviz.sources.formats import coco
from nmsviz.sources.patchers.revision import Patch, Revision


def _unused_id(records: list[Any]) -> int:
    ids = [record.get("id") for record in records if isinstance(record, dict)]
    return max((number for number in ids if type(number) is int), default=0) + 1


def patched(file: File, patch: Patch, revision: Revision) -> bytes:
    document, revised = json.loads(text(file)), revision.revised
    items, categories = document.get("annotations") or [], document.get("categories") or []
    named = [category for category in categories if isinstance(category, dict)]
    for category in named:
        if str(category.get("name")) in revision.renamed:
            category["name"] = revision.renamed[str(category["name"])]
    ids = {str(c.get("name", c.get("id"))): c.get("id") for c in reversed(named)}
    listed = [image.get("id") for image in document["images"] if isinstance(image, dict)]
    image_ids = {coco.key(identifier): identifier for identifier in listed}

    rows = dict(patch.rows)
    for number, box in enumerate(patch.added, _unused_id(items)):
        image = image_ids[revised.images.ids[revised.image[box]]]
        items.append({"id": number, "image_id": image, "iscrowd": 0})
        rows[len(items)] = box
    for row, box in rows.items():
        if box < 0:
            continue
        item, label, old = items[row - 1], revised.boxes.label(box), revision.origin[box]
        if old < 0 or label != revision.opened.boxes.label(old):
            if label not in ids:
                ids[label] = _unused_id(categories)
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
