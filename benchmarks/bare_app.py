"""The floor for browser timings: one line of text, or with "echo" a component that does nothing."""

import sys

import streamlit as st

ECHO = """
export default ({ data, setStateValue }) => {
  window.ask = (n) => setStateValue("n", n);
  requestAnimationFrame(() => window.answered?.(data));
};
"""

st.text("ready")
if sys.argv[1:] == ["echo"]:
    mount = st.components.v2.component("echo", js=ECHO)
    mount(key="echo", data=st.session_state.get("echo", {}).get("n"), on_n_change=lambda: None)
