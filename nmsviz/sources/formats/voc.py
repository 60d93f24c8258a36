"""Pascal VOC. Coordinates are taken as written: tools disagree on the one-pixel shift."""

from xml.etree.ElementTree import Element, ParseError

import defusedxml
import defusedxml.ElementTree

from nmsviz.core.dataset import File, Source
from nmsviz.core.errors import InputError
from nmsviz.sources.collector import Collector, Rows
from nmsviz.sources.formats.table import image_name


def parse(file: File) -> Element:
    """The XML tree, its tags in lower case and without namespaces."""
    data = file.read()
    try:
        root: Element = defusedxml.ElementTree.fromstring(data.lstrip(b" \t\r\n"))
    except ParseError as error:
        place = f"line {error.position[0]}"
        raise InputError(
            "not well-formed XML. Correct it, or export it again.", file.name, place
        ) from None
    except defusedxml.DefusedXmlException:
        raise InputError(
            "declares XML entities, which are refused. Remove them.", file.name
        ) from None
    except (ValueError, LookupError):
        raise InputError("its encoding is not supported. Save it as UTF-8.", file.name) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    return root


def read(root: Element, file: str, out: Collector, rows: Rows) -> None:
    if root.tag != "annotation":
        raise InputError(f"its root is <{root.tag}>, where Pascal VOC has <annotation>.", file)
    source = out.begin(Source(file, "Pascal VOC", unit="object"))
    # Files get renamed after labelling, and <filename> goes stale.
    own, stated = image_name(file, out), (root.findtext("filename") or "").strip()
    renamed = out.catalogue.has_picture(own) and stated.rsplit(".", 1)[0] != own
    name = own if renamed or not stated else stated
    image = out.image(name, source, root.findtext("size/width"), root.findtext("size/height"))
    for number, item in enumerate(root.findall("object"), 1):  # <part> boxes are not objects
        corners = item.find("bndbox")
        if corners is None:
            out.complain(source, number, "has no <bndbox>. Add one, or remove the object.")
            continue
        box = [corners.findtext(tag) for tag in ("xmin", "ymin", "xmax", "ymax")]
        score = item.findtext("score") or item.findtext("confidence")
        rows.add(source, number, image, box, (item.findtext("name") or "").strip(), score)
