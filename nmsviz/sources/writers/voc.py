"""A dataset as a Pascal VOC folder."""

import re
from math import isnan
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from nmsviz.core.arrays import Floats
from nmsviz.core.dataset import Dataset
from nmsviz.sources.files import base_name, suffix
from nmsviz.sources.formats.voc import CORNERS
from nmsviz.sources.pictures import SUFFIXES
from nmsviz.sources.writers import common

_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def add_object(parent: Element, label: str, box: Floats, difficult: bool = False) -> Element:
    item = SubElement(parent, "object")
    SubElement(item, "name").text = _NOT_XML.sub("", label)
    SubElement(item, "difficult").text = str(int(difficult))
    corners = SubElement(item, "bndbox")
    for tag, value in zip(CORNERS, box.round(10).tolist(), strict=True):
        SubElement(corners, tag).text = str(common.plain(value))
    return item


def write(dataset: Dataset) -> common.Output:
    boxes, images, labels = dataset.boxes, dataset.images, dataset.boxes.labels
    common.require_sizes(dataset.unscaled, dataset, "Pascal VOC")
    stems, losses = common.file_stems(dataset)
    tree = common.picture_files(dataset, "JPEGImages", stems)
    for at, stem in enumerate(stems):
        root, file = Element("annotation"), images.files[at]
        ending = suffix(file.name if file else images.names[at])
        name = base_name(stem) + (ending if ending in SUFFIXES else "")
        SubElement(root, "filename").text = _NOT_XML.sub("", name)
        width, height = images.sizes[at].tolist()
        if not isnan(width):
            size = SubElement(root, "size")
            for tag, value in (("width", width), ("height", height), ("depth", 3.0)):
                SubElement(size, tag).text = str(common.plain(value))
        for box in dataset.on_image(at):
            difficult = boxes.crowd[box] or boxes.difficult[box]
            item = add_object(root, labels[box], boxes.xyxy[box], difficult)
            if not boxes.truth[box]:
                SubElement(item, "score").text = repr(float(boxes.scores[box]))
        indent(root)
        tree[f"Annotations/{stem}.xml"] = tostring(root, "utf-8")
    words = 'Pascal VOC has no crowd flag: {} crowd regions are marked "difficult".'
    return common.Output(tree, losses + common.lost(boxes.crowd, words))
