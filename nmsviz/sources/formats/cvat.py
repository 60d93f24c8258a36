"""CVAT's XML, for images and for video."""

from xml.etree.ElementTree import Element

from nmsviz.core.dataset import Source
from nmsviz.sources.collector import Collector, Rows
from nmsviz.sources.formats.shapes import extent, turned


def read(root: Element, file: str, out: Collector, rows: Rows) -> None:
    source = out.begin(Source(file, "CVAT", unit="shape"))
    shapes: list[tuple[Element, str, int]] = []
    for item in root.findall("image"):
        name = item.get("name") or item.get("id", "")
        image = out.image(
            name,
            source,
            item.get("width"),
            item.get("height"),
            item.get("subset", "").replace("default", ""),
        )
        shapes += [(shape, shape.get("label", ""), image) for shape in item]
    size = [root.findtext(f"meta//original_size/{side}") for side in ("width", "height")]
    for track in root.findall("track"):
        for shape in track:
            if shape.get("outside") != "1":
                image = out.image(f"frame_{shape.get('frame', ''):0>6}", source, size[0], size[1])
                shapes.append((shape, track.get("label", ""), image))
    for number, (shape, label, image) in enumerate(shapes, 1):
        if shape.tag == "polygon":
            box = extent(shape.get("points", "").replace(";", ",").split(","))
        elif shape.tag == "box":
            box = [shape.get(name) for name in ("xtl", "ytl", "xbr", "ybr")]
        else:
            continue
        try:
            if degrees := float(shape.get("rotation", 0)):
                x1, y1, x2, y2 = map(float, box)
                box = turned((x1, y1, x2, y2), degrees, ((x1 + x2) / 2, (y1 + y2) / 2))
        except (TypeError, ValueError):
            out.complain(source, number, "has a corner or a rotation that is no number.", image)
            continue
        rows.add(source, number, image, box, label)
