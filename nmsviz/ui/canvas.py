"""The bridge between Streamlit and the viewer."""

from collections.abc import Callable, Hashable

import streamlit as st
from streamlit.components.v2 import component

from nmsviz.demo.datasets import SIMULATED
from nmsviz.demo.scenes import BUNDLED
from nmsviz.render import bundle
from nmsviz.render.payload import Payload
from nmsviz.ui.state import escaped, workspace
from nmsviz.workspace import exchange
from nmsviz.workspace.study import Study
from nmsviz.workspace.workspace import Workspace

# Streamlit sends a component's code again with each change of its data. So the code has a
# component of its own, and the one that carries data only waits for it.
_READY = "(globalThis.nmsviz ??= Promise.withResolvers())"
_LOAD = f"""
export default () => {{ {_READY}.resolve(globalThis.nmsviz.loaded ??= load()); }};
"""
_MOUNT = f"""
const viewer = await {_READY}.promise;
export default ({{ parentElement, data, setStateValue }}) =>
  viewer.show(parentElement, data, (message) => setStateValue("message", message));
"""


def preload() -> None:
    component("nmsviz_code", js=bundle.script() + _LOAD)(key="viewer_code")


def viewer(key: str, payload: Callable[[Workspace], Payload]) -> None:
    """Show the viewer. Its edits rerun nothing else, unless widgets outside it must follow."""
    mount = component("nmsviz", js=_MOUNT)
    own = workspace()
    drawn = _mirrored(own)

    def received() -> None:
        exchange.receive(own, st.session_state[key].get("message"))

    @st.fragment
    def draw() -> None:
        if _mirrored(own) != drawn:
            st.rerun()
        with own.lock:
            data = exchange.reply(own, payload(own))
        mount(key=key, data=data, on_message_change=received)

    draw()


def keeper(studied: Study) -> None:
    """For a page with no picture: keeps the browser's backup going, and shows any message."""
    own = workspace()
    with st.container(key="keeper"):
        viewer("backup", lambda _: ({"page": ""}, {}))
    with st.container(key="messages"):
        if own.error:
            st.error(escaped(own.error))
        if own.current not in BUNDLED and own.collections[own.current].forgotten:
            st.info("A reload keeps your edits, but not whole datasets. Drop the same files again.")
        elif studied.key in SIMULATED:
            st.caption("These pictures and boxes are simulated. Drop your own dataset above.")


def _mirrored(own: Workspace) -> Hashable:
    """What widgets outside the viewer show."""
    with own.lock:
        settings = own.scene.settings._replace(iou=0, score=0, sigma=0)
        page = own.turn_to, own.view.whole, own.view.name == "compare", own.view.other
        return own.key, tuple(own.collections), own.scene.boxes.names, settings, own.preset, page
