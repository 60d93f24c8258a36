"""Explore: what does NMS do to these boxes, step by step, and why?"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from nmsviz.render import tables
from nmsviz.render.payload import Payload, explore_payload
from nmsviz.scene.saved import to_coco
from nmsviz.ui import canvas, nms_form, opening, parts
from nmsviz.ui.state import workspace
from nmsviz.workspace.workspace import Workspace


def page() -> None:
    with opening.bar():
        opening.controls()
        nms_form.popover(workspace().scene.settings, workspace().scene.boxes.names, _change)
        with st.popover("Export", icon=":material/download:"):
            _downloads(workspace())
    canvas.viewer("explore", _payload)


def _payload(own: Workspace) -> Payload:
    comparing = own.view.name == "compare"
    thresholds = (
        [stop / 100 for stop in own.view.compare] if comparing else [own.scene.settings.iou]
    )
    return explore_payload(own.scene, thresholds, own.view.pair)


def _change(**changes: Any) -> None:
    sheet = workspace().sheet(workspace().key)
    sheet.show(replace(sheet.scene, settings=sheet.scene.settings._replace(**changes)))


def _downloads(own: Workspace) -> None:
    """Each file is made on the click, from the scene as it then is."""

    def picture() -> bytes:
        from nmsviz.render import still  # OpenCV is slow to import, and only this needs it

        return still.encode(
            still.still(own.scene, own.view.name, [stop / 100 for stop in own.view.compare])
        )

    def kept() -> bytes:
        scene = own.scene
        return tables.kept_csv(scene.candidates, scene.trace.kept)

    def trace() -> bytes:
        scene = own.scene
        return tables.trace_csv(scene.candidates, scene.trace)

    files: list[tuple[str, str, Callable[[], bytes]]] = [
        ("Picture (PNG)", "nms.png", picture),
        ("Kept boxes (CSV)", "kept.csv", kept),
        ("Every box’s fate (CSV)", "trace.csv", trace),
        ("Whole scene, to open again (COCO)", "scene.json", lambda: to_coco(own.scene)),
    ]
    for label, ending, make in files:
        name = f"{own.scene.name.rsplit('.', 1)[0]}.{ending}"
        parts.download(label, make, name)
