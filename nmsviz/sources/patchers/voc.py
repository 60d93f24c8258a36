"""A Pascal VOC file with some objects changed, and all else as it was."""

from xml.etree.ElementTree import Element, SubElement, tostring

from nmsviz.core.dataset import File
from nmsviz.sources import xml_files
from nmsviz.sources.formats import voc
from nmsviz.sources.patchers.revision import Patch, Revision
from nmsviz.sources.writers.voc import add_object


def patched(file: File, patch: Patch, revision: Revision) -> bytes:
    root, revised = xml_files.parse(file), revision.revised
    objects = root.findall("object")
    for row, box in patch.rows.items():
        item = objects[row - 1]
        if box < 0:
            root.remove(item)
            continue
        fresh = add_object(Element("draft"), revised.boxes.label(box), revised.boxes.xyxy[box])
        for path in ("name", *(f"bndbox/{tag}" for tag in voc.CORNERS)):
            element = item.find(path)
            (SubElement(item, path) if element is None else element).text = fresh.findtext(path)
    for box in patch.added:
        add_object(root, revised.boxes.label(box), revised.boxes.xyxy[box])
    return bytes(tostring(root, "utf-8"))
