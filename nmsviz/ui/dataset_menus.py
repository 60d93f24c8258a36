"""Reading a dataset's files another way, and saving it in another format."""

from functools import partial
from typing import Any

import streamlit as st

from nmsviz.core.dataset import Dataset
from nmsviz.core.layout import Order
from nmsviz.sources.converting import convert
from nmsviz.sources.dispatch import FORMATS
from nmsviz.sources.writing import zipped
from nmsviz.ui import parts
from nmsviz.ui.state import escaped, mirror, workspace
from nmsviz.workspace.study import Study
from nmsviz.workspace.uploads import reopen

_FILES = {"coco": "COCO", "yolo": "YOLO", "voc": "Pascal VOC", "csv": "CSV"}
_OPTIONS: dict[str, tuple[str, dict[Any, str]]] = {
    "format": ("Format", {name: name for name in FORMATS}),
    "layout": ("Layout", {order.value: order.words for order in Order}),
    "normalised": ("Unit", {False: "pixels", True: "normalised"}),
}


def read_as(studied: Study) -> None:
    own = workspace()
    collection = own.collections[studied.key]
    with st.popover("Read as", icon=":material/tune:", disabled=not collection.inputs):
        for name, (label, options) in _OPTIONS.items():
            words = {None: "As detected"} | options

            def chosen(word: str, name: str = name, words: dict[Any, str] = words) -> None:
                reopen(
                    own, studied.key, {name: next(value for value in words if words[value] == word)}
                )

            shown = words[collection.options.get(name)]
            st.selectbox(
                label, list(words.values()), width=260, **mirror(f"read_{name}", shown, chosen)
            )


def conversions(dataset: Dataset) -> None:
    to = st.selectbox(
        "The labels in another format",
        list(_FILES),
        None,
        _FILES.__getitem__,
        placeholder="Choose one",
        width=300,
    )
    if to is None:
        return
    with parts.reporting():
        content, losses = workspace().remember(
            "converted", (dataset, to), lambda: convert(dataset, to)
        )
        for loss in losses:
            st.caption(escaped(loss), width=300)
        ending = {"coco": "json", "csv": "csv"}.get(to, "zip")
        make = content if isinstance(content, bytes) else partial(zipped, content)
        parts.download(f"Download as {_FILES[to]}", make, f"labels-{to}.{ending}", primary=True)
