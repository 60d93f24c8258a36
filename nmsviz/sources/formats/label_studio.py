"""Label Studio's JSON export: tasks, with rectangles and polygons in percent."""

import re
from typing import Any
from urllib.parse import unquote

from nmsviz.core.dataset import File, Source
from nmsviz.sources.collector import Collector, Rows
from nmsviz.sources.formats.shapes import extent, turned

_UPLOAD_PREFIX = re.compile(r"(?<=/)[0-9a-f]{8}-(?=[^/]+$)")


def recognises(value: Any) -> bool:
    task = value[0] if isinstance(value, list) and value else value
    return (
        isinstance(task, dict)
        and "data" in task
        and bool({"annotations", "predictions"} & task.keys())
    )


def read(value: Any, file: File, out: Collector, rows: Rows) -> None:
    source = out.begin(Source(file.name, "Label Studio", unit="task"))
    for number, task in enumerate(value if isinstance(value, list) else [value], 1):
        try:
            _task(task, number, source, out, rows)
        except (
            TypeError,
            KeyError,
            ValueError,
            AttributeError,
            StopIteration,
            OverflowError,
        ):
            out.complain(source, number, "lacks a size, a position or its image. Export it again.")


def _task(task: dict[str, Any], number: int, source: int, out: Collector, rows: Rows) -> None:
    data = task["data"]
    name = unquote(data.get("image") or next(v for v in data.values() if isinstance(v, str)))
    name = name.split("?d=")[-1].partition("?")[0]
    bare, album = _UPLOAD_PREFIX.sub("", name), out.catalogue.album
    if name not in album and bare in album:
        name = bare
    regions = [
        (region, region.get("score", group.get("score") or 1) if kind == "predictions" else None)
        for kind in ("annotations", "predictions")
        for group in task.get(kind) or ()
        if isinstance(group, dict) and not group.get("was_cancelled")
        for region in group.get("result") or ()
        if region.get("type")
        in ("rectanglelabels", "polygonlabels", "rectangle", "polygon", "labels")
    ]
    # Beside a bare "rectangle" stands a "labels" region with the same id and shape.
    named = {region.get("id") for region, _ in regions if region["type"] == "labels"}
    first = regions[0][0] if regions else {}
    image = out.image(name, source, first.get("original_width"), first.get("original_height"))
    for region, score in regions:
        shape, kind = region["value"], region["type"]
        if (kind in ("rectangle", "polygon") and region.get("id") in named) or not {
            "x",
            "points",
        } & shape.keys():
            continue
        width, height = (
            float(region["original_width"]) / 100,
            float(region["original_height"]) / 100,
        )
        if "points" in shape:
            box = extent(
                [v for x, y in shape["points"] for v in (float(x) * width, float(y) * height)]
            )
        else:
            x, y, w, h = (float(shape[key]) for key in ("x", "y", "width", "height"))
            box = [x * width, y * height, (x + w) * width, (y + h) * height]
            box = (
                turned(box, degrees, box[:2])
                if (degrees := float(shape.get("rotation") or 0))
                else box
            )
        rows.add(source, number, image, box, str(next(iter(shape.get(kind) or [""]))), score)
