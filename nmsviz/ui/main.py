"""The app's frame: navigation, styles and the wait for the first compile."""

from concurrent.futures import wait
from importlib import import_module
from pathlib import Path

import streamlit as st

from nmsviz.ui import canvas, warmup
from nmsviz.ui.state import workspace

_HERE = Path(__file__).parent


def main() -> None:
    # A Material icon as the page's would be fetched from Google.
    st.set_page_config("nmsviz", _HERE / "icon.svg", layout="wide")
    st.logo(_HERE / "icon.svg")
    st.html(_HERE / "app.css")
    canvas.preload()
    pages = [
        _page("Explore", ":material/filter_none:", "suppression"),
        _page("Anchors", ":material/grid_4x4:", "anchors"),
    ]
    current, own = st.navigation(pages, position="top"), workspace()
    wanted, own.turn_to = own.turn_to, ""
    if wanted not in ("", current.title):
        st.switch_page(next(page for page in pages if page.title == wanted))
    current.run()


def _page(title: str, icon: str, kernels: str) -> st.Page:
    def run() -> None:
        _wait_for(kernels)
        import_module(f"nmsviz.ui.{title.lower()}").page()

    return st.Page(run, title=title, icon=icon, url_path=title.lower(), default=title == "Explore")


def _wait_for(kernels: str) -> None:
    # Always on the page, or the viewer below it would be mounted anew when it goes.
    slot, job = st.container(key="waiting").empty(), warmup.job(kernels)
    if wait([job], timeout=1).not_done:
        with (
            slot,
            st.spinner("Compiling for this machine. This happens only once.", show_time=True),
        ):
            job.result()
