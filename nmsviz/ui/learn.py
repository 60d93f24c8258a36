"""Learn: teach me, or my class."""

from functools import partial

import streamlit as st

from nmsviz.demo.lessons import LESSONS, title_of
from nmsviz.ui import canvas, opening
from nmsviz.ui.state import mirror, workspace
from nmsviz.workspace import learning


def page() -> None:
    own, keys = workspace(), list(LESSONS)
    with own.lock:
        if not own.lesson:
            learning.begin(own, own.last_lesson or keys[0])
    with opening.bar():
        st.selectbox(
            "Lesson", keys, format_func=title_of,
            label_visibility="collapsed", filter_mode=None, width=350,
            **mirror("lesson", own.lesson, partial(learning.begin, own)),
        )  # fmt: skip
        st.button(
            "Start again", icon=":material/replay:", on_click=learning.begin, args=(own, own.lesson)
        )
    canvas.viewer("learn", learning.payload)
