"""Pascal VOC. Coordinates are taken as written: tools disagree on the one-pixel shift."""

from xml.etree.ElementTree import Element

from nmsviz.core.dataset import Source
from nmsviz.sources.collector import Collector, Rows

CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read(root: Element, file: str, out: Collector, rows: Rows) -> None:
    source, size = out.begin(Source(file, "Pascal VOC", unit="object")), root.find("size")
    sides = (None, None) if size is None else (size.findtext("width"), size.findtext("height"))
    objects = root.findall("object")  # <part> boxes are not objects
    scores = [item.findtext("score") or item.findtext("confidence") for item in objects]
    stated = (root.findtext("filename") or "").strip()
    image = out.own_image(source, stated, *sides, scored=any(scores))
    for number, item in enumerate(objects, 1):
        corners = item.find("bndbox")
        if corners is None:
            out.complain(source, number, "has no <bndbox>. Add one, or remove the object.", image)
            continue
        box, label = list(map(corners.findtext, CORNERS)), (item.findtext("name") or "").strip()
        if item.findtext("difficult") == "1":
            rows.difficult.append(len(rows.rows))
        rows.add(source, number, image, box, label, scores[number - 1])
