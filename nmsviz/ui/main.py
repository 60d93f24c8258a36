"""The app's frame: navigation, styles and the wait for the first compile."""

from concurrent.futures import wait
from importlib import import_module
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nmsviz.render import report
from nmsviz.ui import canvas, opening, warmup
from nmsviz.ui.state import workspace
from nmsviz.workspace import learning

_HERE = Path(__file__).parent
_PAGES = {
    "Explore": "filter_none",
    "Anchors": "grid_4x4",
    "Tune": "tune",
    "Audit": "fact_check",
    "Edges": "gradient",
    "Learn": "school",
}


def main() -> None:
    # A Material icon as the page's would be fetched from Google.
    st.set_page_config("nmsviz", _HERE / "icon.svg", layout="wide")
    st.logo(_HERE / "icon.svg")
    st.html(_HERE / "app.css")
    st.html(report.STYLES)
    canvas.preload()
    pages = {title: _page(title, icon) for title, icon in _PAGES.items()}
    current, own = st.navigation(list(pages.values()), position="top"), workspace()
    own.page = current.title
    if own.page != "Learn":
        with own.lock:
            learning.leave(own)
    # Always on the page, or the viewer below it would be mounted anew when it goes.
    slot = st.container(key="waiting").empty()
    _wait_for(current.title, slot)
    opening.take_drop(slot)
    wanted, own.turn_to = own.turn_to, ""
    if wanted not in ("", current.title):
        st.switch_page(pages[wanted])
    current.run()


def _page(title: str, icon: str) -> st.Page:
    def run() -> None:
        import_module(f"nmsviz.ui.{title.lower()}").page()

    first = title == "Explore"
    return st.Page(
        run, title=title, icon=f":material/{icon}:", url_path=title.lower(), default=first
    )


def _wait_for(page: str, slot: DeltaGenerator) -> None:
    job = warmup.job(page)
    if wait([job], timeout=0.7).not_done:
        with (
            slot,
            st.spinner("Compiling for this machine. This happens only once.", show_time=True),
        ):
            job.result()
