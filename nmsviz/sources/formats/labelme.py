"""LabelMe: a JSON file for each image. Every shape gives the box around it."""

import binascii
from math import dist
from typing import Any

from nmsviz.core.dataset import File, Source
from nmsviz.core.errors import InputError
from nmsviz.sources.collector import Collector, Rows
from nmsviz.sources.formats.shapes import extent
from nmsviz.sources.json_files import decode


def recognises(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("shapes"), list)


def read(value: dict[str, Any], file: File, out: Collector, rows: Rows) -> None:
    source = out.begin(Source(file.name, "LabelMe", unit="shape"))
    size = value.get("imageWidth"), value.get("imageHeight")
    image = out.own_image(source, str(value.get("imagePath") or ""), *size)
    entry = out.catalogue.entries[image]
    if entry.file is None and value.get("imageData"):
        entry.file = File(entry.name.replace("\\", "/"), lambda: _embedded(file))
    for number, shape in enumerate(value["shapes"], 1):
        try:
            points, kind = shape["points"], shape.get("shape_type")
            if kind == "circle":
                (x, y), radius = points[0], dist(*points)
                points = [[x - radius, y - radius], [x + radius, y + radius]]
            if kind not in ("point", "points"):  # keypoints are not objects
                box = extent([value for point in points for value in point])
                rows.add(
                    source,
                    number,
                    image,
                    box,
                    str(shape.get("label") or "").strip(),
                    shape.get("score"),
                )
        except (TypeError, KeyError, ValueError, IndexError, OverflowError):
            out.complain(source, number, 'has no readable "points". Draw it again.', image)


def _embedded(file: File) -> bytes:
    try:
        return binascii.a2b_base64(decode(file, Any)["imageData"])
    except (ValueError, TypeError):
        raise InputError('its "imageData" is damaged. Save it again.', file.name) from None
