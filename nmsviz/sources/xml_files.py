"""XML, with its tags in lower case and without namespaces."""

import re
from xml.etree import ElementTree

import defusedxml
import defusedxml.ElementTree

from nmsviz.core.dataset import File
from nmsviz.core.errors import InputError
from nmsviz.sources.files import text

_UNUSUAL_TAG = re.compile(rb"<[a-z]*[A-Z]")


def parse(file: File) -> ElementTree.Element:
    data = file.read().lstrip(b" \t\r\n")
    # The guarded parser is several times slower, and entities cannot be declared without "<!".
    plain = b"<!" not in data and b"\0" not in data
    try:
        root: ElementTree.Element = (ElementTree if plain else defusedxml.ElementTree).fromstring(
            data
        )
    except ElementTree.ParseError as error:
        if b"encoding" not in data[:100]:
            text(file)  # raises, if the fault is a legacy code page
        message = "not well-formed XML. Correct it, or export it again."
        raise InputError(message, file.name, f"line {error.position[0]}") from None
    except defusedxml.DefusedXmlException:
        raise InputError(
            "declares XML entities, which are refused. Remove them.", file.name
        ) from None
    except (ValueError, LookupError):
        raise InputError("its encoding is not supported. Save it as UTF-8.", file.name) from None
    if not plain or "}" in root.tag or _UNUSUAL_TAG.search(data):
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2].lower()
    return root
