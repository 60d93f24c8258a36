"""The controls that choose a scene or open files. Every page starts with them."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nmsviz.demo.datasets import SIMULATED
from nmsviz.demo.lessons import LESSONS
from nmsviz.demo.scenes import BUNDLED
from nmsviz.sources.files import in_memory
from nmsviz.ui import parts
from nmsviz.ui.state import mirror, workspace
from nmsviz.workspace.exchange import changing
from nmsviz.workspace.study import Study, choices, study
from nmsviz.workspace.uploads import open_files

_EXAMPLE = "x1, y1, x2, y2, score, class\n187, 82, 337, 317, 0.9, cat\n150, 67, 305, 282, 0.75, cat"


def bar() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", key="bar")


def dataset_controls(demo: str) -> Study:
    """For a page about a whole dataset; `demo` is shown until the user opens one."""
    own = workspace()
    studied = study(own, demo)
    titles = {key: own.collections[key].title for key in choices(own, demo)}
    st.selectbox(
        "Dataset",
        list(titles),
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        filter_mode=None,
        width=270,
        **mirror(f"dataset_{demo}", studied.key, own.go_to),
    )
    _drop_zone()
    return studied


def controls(paste: bool = True) -> None:
    own = workspace()
    with own.lock:
        titles = {
            key: collection.title
            for key, collection in own.collections.items()
            if key not in LESSONS
        }
        current, collection = own.current, own.collections[own.current]
    st.selectbox(
        "Scene",
        sorted(titles, key=lambda key: (key in SIMULATED, key in BUNDLED)),
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        filter_mode=None,
        width=210,
        **mirror("scene", current, own.go_to),
    )
    if len(collection.images) > 1:
        st.selectbox(
            "Image",
            list(collection.images),
            format_func=collection.images.__getitem__,
            label_visibility="collapsed",
            width=220,
            **mirror(f"image_{current}", collection.image, lambda image: own.go_to(current, image)),
        )
    _drop_zone()
    if not paste:
        return
    with (
        st.popover("Paste", icon=":material/content_paste:", key="pasting", on_change="rerun"),
        st.form("paste", border=False, width=420),
    ):
        st.text_area("Rows or a Python list", placeholder=_EXAMPLE, height=160, key="pasted")
        st.form_submit_button("Open these boxes", type="primary", on_click=_pasted)


def _drop_zone() -> None:
    # A new key empties the drop zone, ready for the next drop.
    drop = f"drop_{st.session_state.setdefault('drops', 0)}"
    st.file_uploader(
        "Open a photo and boxes",
        accept_multiple_files=True,
        label_visibility="collapsed",
        key=drop,
        on_change=_dropped,
        args=(drop,),
    )


def _dropped(key: str) -> None:
    if uploads := st.session_state.get(key):
        st.session_state.drops += 1
        st.session_state.dropped = [in_memory(file.name, file.getvalue()) for file in uploads]


def take_drop(slot: DeltaGenerator) -> None:
    """Open what was dropped. A callback could not show how far it has come."""
    if files := st.session_state.get("dropped"):
        with changing(workspace()), parts.progress(slot) as progress:
            open_files(workspace(), files, progress)
        del st.session_state.dropped


def _pasted() -> None:
    text = st.session_state.pasted
    st.session_state.pasting = False
    if text.strip():
        with changing(workspace()):
            open_files(workspace(), [in_memory("pasted boxes", text.encode("utf-8", "replace"))])
