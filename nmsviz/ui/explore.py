"""Explore: what does NMS do to these boxes, step by step, and why?"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from nmsviz.core.errors import InputError
from nmsviz.render import tables
from nmsviz.render.offline import offline_page
from nmsviz.render.payload import Payload, explore_payload
from nmsviz.scene.saved import StoredSettings, to_coco
from nmsviz.ui import canvas, nms_form, opening, parts
from nmsviz.ui.state import workspace
from nmsviz.workspace.workspace import Workspace


def page() -> None:
    with opening.bar():
        opening.controls()
        _settings(workspace())
        with st.popover("Export", icon=":material/download:"), st.container(gap=None):
            _downloads(workspace())
    canvas.viewer("explore", _payload)


def _payload(own: Workspace) -> Payload:
    try:
        return explore_payload(own.scene, own.view)
    except InputError as error:  # a method that these scores do not suit
        own.error = str(error)
        own.look(other=None)
        own.sheet(own.key).adjust(own.scene.settings._replace(method="greedy"))
        return explore_payload(own.scene, own.view)


def _settings(own: Workspace) -> None:
    settings, names = own.scene.settings, own.scene.boxes.names
    if own.view.name != "compare":
        return nms_form.popover(settings, names, _change, methods=True)
    other = own.view.sides(settings)[1]

    def change_first(**changes: Any) -> None:
        own.look(
            other=StoredSettings.of(other),
            compare=(
                round(100 * changes.get("iou", own.view.compare[0] / 100)),
                own.view.compare[1],
            ),
        )
        _change(**changes)

    def change_other(**changes: Any) -> None:
        changed = other._replace(**changes)
        own.look(other=StoredSettings.of(changed), compare=(own.view.compare[0], changed.stop))

    nms_form.popover(settings, names, change_first, "Side A", methods=True)
    return nms_form.popover(other, names, change_other, "Side B", methods=True)


def _change(**changes: Any) -> None:
    sheet = workspace().sheet(workspace().key)
    sheet.adjust(sheet.scene.settings._replace(**changes))


def _downloads(own: Workspace) -> None:
    """Each file is made on the click, from the scene as it then is."""

    def drawn(kind: str) -> bytes:
        from nmsviz.render import gif, still  # OpenCV is slow to import, and only these need it

        if kind == "png":
            return still.encode(still.still(own.scene, own.view))
        return (gif.steps_gif if kind == "steps" else gif.sweep_gif)(own.scene)

    def kept() -> bytes:
        trace = own.scene.trace
        boxes = own.scene.candidates
        if trace.settings.method != "greedy":
            boxes = replace(boxes, xyxy=trace.boxes, scores=trace.scores)
        return tables.kept_csv(boxes, trace.kept)

    files: list[tuple[str, str, Callable[[], bytes]]] = [
        ("Picture, at full resolution (PNG)", "nms.png", partial(drawn, "png")),
        ("The steps (GIF)", "steps.gif", partial(drawn, "steps")),
        ("A sweep of the threshold (GIF)", "sweep.gif", partial(drawn, "sweep")),
        ("Offline page (HTML)", "nms.html", lambda: offline_page(own.scene, own.view)),
        ("Kept boxes (CSV)", "kept.csv", kept),
        (
            "Every box’s fate (CSV)",
            "trace.csv",
            lambda: tables.trace_csv(own.scene.candidates, own.scene.trace),
        ),
        ("Whole scene, to open again (COCO)", "scene.json", lambda: to_coco(own.scene)),
    ]
    for label, ending, make in files:
        name = f"{own.scene.name.rsplit('.', 1)[0]}.{ending}"
        parts.download(label, make, name)
