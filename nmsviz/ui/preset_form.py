"""The controls that choose a detector and edit its numbers."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import streamlit as st

from nmsviz.anchors.frame import Frame
from nmsviz.anchors.grid import grid_for
from nmsviz.anchors.presets import PRESETS, preset_for
from nmsviz.core.errors import InputError, quoted
from nmsviz.ui.state import mirror
from nmsviz.workspace.exchange import changing
from nmsviz.workspace.workspace import Workspace

_SIZES = {
    "paired": "Widths and heights (w×h)",
    "ssd": "Sizes (this level’s, the next level’s)",
}


def controls(own: Workspace) -> None:
    preset = own.preset

    def change(**changes: Any) -> None:
        changed = preset_for(own.preset, **changes)
        grid_for(Frame.of(own.scene.width, own.scene.height, changed), changed)  # may refuse
        if changed.strides != own.preset.strides:
            own.look(cell=None, anchor=None)
        own.preset = changed

    def choose(name: str) -> None:
        own.preset = PRESETS[name]
        own.look(cell=None, anchor=None)

    def number(label: str, name: str, step: float = 1) -> None:
        value = getattr(preset, name)
        # Two decimals, so that the thresholds stay on the sliders' stops.
        bound = mirror(name, value, lambda new: change(**{name: round(new, 2)}))
        st.number_input(label, step=step, **bound)

    st.selectbox(
        "Detector",
        list(PRESETS),
        format_func=lambda name: PRESETS[name].title,
        label_visibility="collapsed",
        filter_mode=None,
        width=215,
        **mirror("preset", preset.name, choose),
    )
    with st.popover("Anchor settings", icon=":material/tune:"), st.container(width=380):
        # One form, because the number of levels has to change in all three fields at once.
        with st.form(f"grid_{hash((preset.strides, preset.sizes, preset.ratios))}", border=False):
            several = len(preset.strides) > 1
            texts = {
                "strides": st.text_input(
                    "Strides" if several else "Stride", _spelled([preset.strides])
                )
            }
            hint = "Separate levels with semicolons."
            texts["sizes"] = st.text_input(
                _SIZES.get(preset.grid, "Sizes"),
                _spelled(preset.sizes, preset.grid == "paired"),
                help=hint,
            )
            if preset.grid != "paired":
                texts["ratios"] = st.text_input(
                    "Ratios (height ÷ width)", _spelled(preset.ratios), help=hint
                )
            if st.form_submit_button("Apply", type="primary"):
                with changing(own):
                    rows = {name: _parsed(text) for name, text in texts.items()}
                    change(
                        **rows | {"strides": [stride for row in rows["strides"] for stride in row]}
                    )
                st.rerun()
        with st.container(horizontal=True):
            if preset.resize in ("round", "floor"):
                number("Short side", "short_side")
                number("Long side at most", "long_side")
                number("Pad to", "pad_to")
            else:
                number("Input side", "long_side")
            if preset.rule == "shape-ratio":
                number("Shape limit", "shape_limit", 0.5)
        if preset.rule == "iou":
            with st.container(horizontal=True):
                number("Positive from", "positive_iou", 0.01)
                number("Negative below", "negative_iou", 0.01)
            st.checkbox(
                "Ignore anchors that cross the border",
                **mirror("border", preset.ignore_border, lambda on: change(ignore_border=on)),
            )
        st.button(
            "Back to the defaults",
            on_click=choose,
            args=(preset.name,),
            disabled=preset == PRESETS[preset.name],
        )


def _spelled(rows: Sequence[Sequence[float]], paired: bool = False) -> str:
    rows = rows[:1] if len(set(map(tuple, rows))) == 1 else rows
    text = "; ".join(", ".join(f"{value:.8g}" for value in row) for row in rows)
    return re.sub(r"([\d.]+), ([\d.]+)", r"\1×\2", text) if paired else text


def _parsed(text: str) -> list[list[float]]:
    """Rows split at semicolons; "1/3" and "1:3" are fractions."""
    try:
        rows = [re.findall(r"[^\s,x×()\[\]]+", row) for row in text.split(";") if row.strip()]
        return [
            [
                float(Fraction(word.replace(":", "/")) if re.search("[/:]", word) else word)
                for word in row
            ]
            for row in rows
        ]
    except (ValueError, ZeroDivisionError):
        raise InputError(
            f"Could not read {quoted(text)}. Write numbers with commas between."
        ) from None
