"""Anchors: which are positive, negative or ignored, and why?"""

import streamlit as st

from nmsviz.ui import canvas, opening, parts, preset_form
from nmsviz.ui.state import mirror, workspace
from nmsviz.workspace import training


def page() -> None:
    own = workspace()
    with opening.bar():
        st.segmented_control(
            "Scope",
            [False, True],
            format_func=lambda whole: "Dataset" if whole else "Image",
            required=True,
            label_visibility="collapsed",
            **mirror("whole", own.view.whole, lambda whole: own.look(whole=whole)),
        )
        studied = opening.dataset_controls("streets") if own.view.whole else None
        if not studied:
            opening.controls()
        preset_form.controls(own)
    if not studied:
        return canvas.viewer("anchors", training.payload)
    from nmsviz.ui import coverage  # Plotly is slow to import

    canvas.keeper(studied)
    with parts.reporting():
        coverage.view(own, studied)
