"""Anchors: which are positive, negative or ignored, and why?"""

import streamlit as st

from nmsviz.anchors.presets import PRESETS
from nmsviz.core.errors import InputError
from nmsviz.render.anchor_payload import anchor_payload
from nmsviz.render.payload import Payload
from nmsviz.ui import canvas, opening, preset_form
from nmsviz.ui.state import workspace
from nmsviz.workspace.workspace import Workspace


def page() -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="bar"):
        opening.controls()
        preset_form.controls(workspace())
    canvas.viewer("anchors", _payload)


def _payload(own: Workspace) -> Payload:
    try:
        found = own.scene.assign(own.preset)
    except InputError as error:  # settings that suited the last image can be too many for this one
        own.error, own.preset = str(error), PRESETS[own.preset.name]
        found = own.scene.assign(own.preset)
    return anchor_payload(own.scene, found, own.view.cell)
