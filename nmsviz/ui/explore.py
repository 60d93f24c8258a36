"""Explore: what does NMS do to these boxes, step by step, and why?"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from nmsviz.render import captions, tables
from nmsviz.render.payload import Payload, explore_payload
from nmsviz.scene.saved import to_coco
from nmsviz.suppression.frameworks import EXACT, FRAMEWORKS, defaults, framework
from nmsviz.ui import canvas, opening, parts
from nmsviz.ui.state import escaped, mirror, workspace
from nmsviz.workspace.workspace import Workspace


def page() -> None:
    with opening.bar():
        opening.controls()
        with st.popover("NMS settings", icon=":material/tune:"), st.container(width=330):
            _settings(workspace())
        with st.popover("Export", icon=":material/download:"):
            _downloads(workspace())
    canvas.viewer("explore", _payload)


def _payload(own: Workspace) -> Payload:
    comparing = own.view.name == "compare"
    thresholds = (
        [stop / 100 for stop in own.view.compare] if comparing else [own.scene.settings.iou]
    )
    return explore_payload(own.scene, thresholds, own.view.pair)


def _settings(own: Workspace) -> None:
    settings, names = own.scene.settings, own.scene.boxes.names

    def change(**changes: Any) -> None:
        sheet = own.sheet(own.key)
        sheet.show(replace(sheet.scene, settings=sheet.scene.settings._replace(**changes)))

    def bound(name: str) -> dict[str, Any]:
        return mirror(name, getattr(settings, name), lambda value: change(**{name: value}))

    st.toggle("All classes compete", help="Class-agnostic NMS.", **bound("agnostic"))
    groups = [list(group) for group in settings.groups]
    for at, group in enumerate([*groups, []] if len(names) > 1 and not settings.agnostic else []):

        def regroup(chosen: list[str], at: int = at) -> None:
            rows: list[list[Any]] = [*groups[:at], chosen, *groups[at + 1 :]]
            change(groups=tuple(tuple(row) for row in rows if row))

        st.multiselect(
            "Classes that compete with each other" if at == 0 else f"Group {at + 1}",
            list(dict.fromkeys([*sorted(names), *group])),
            format_func=captions.class_name,
            placeholder="Such as car and truck" if at == 0 else "Another group",
            **mirror(f"group_{at}", group, regroup),
        )
    overlaps = {"iou": "Intersection over union (IoU)", "ios": "Intersection over smaller (IoS)"}
    st.selectbox("Overlap", list(overlaps), format_func=overlaps.__getitem__, **bound("overlap"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input(
            "Keep at most", min_value=0, step=1, value=None, placeholder="No cap", **bound("cap")
        )
        st.checkbox("per class", **bound("cap_per_class"))
    st.selectbox(
        "Arithmetic like",
        [EXACT.name, *FRAMEWORKS],
        **mirror(
            "like",
            settings.like or EXACT.name,
            lambda name: change(like=None if name == EXACT.name else name),
        ),
    )
    rules = framework(settings.like)
    st.caption(escaped(rules.summary[0].upper() + rules.summary[1:] + "."))
    if settings.like:
        usual = defaults(settings.like)
        cap = f", cap {usual['cap']}" if usual["cap"] else ""
        label = f"Use its defaults: IoU {usual['iou']}, score {usual['score']:g}{cap}"
        st.button(label, on_click=lambda: change(**usual), width="stretch")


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
