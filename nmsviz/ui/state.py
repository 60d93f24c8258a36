"""The session's workspace, and widgets that mirror it."""

import re
import sys
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from typing import Any

import streamlit as st

from nmsviz.core.dataset import Dataset
from nmsviz.core.progress import in_terminal
from nmsviz.sources.load import load
from nmsviz.workspace.exchange import changing
from nmsviz.workspace.uploads import open_dataset
from nmsviz.workspace.workspace import Workspace


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        fresh = Workspace()
        if paths := tuple(sys.argv[1:]):
            with changing(fresh):
                dataset, fresh.launched = launched(paths)
                open_dataset(fresh, dataset, fresh.launched, paths)
        st.session_state.workspace = fresh
    found: Workspace = st.session_state.workspace
    return found


@cache
def launched(paths: tuple[str, ...]) -> tuple[Dataset, str]:
    """The files named on the command line, and an id that changes when their boxes do."""
    with in_terminal() as progress:
        dataset = load(*paths, progress=progress)
    if len(dataset.images) <= 1:
        dataset.require_sound()
    digest = sha256(repr((paths, dataset.images.names, dataset.boxes.names)).encode())
    for column in (dataset.image, *dataset.boxes.columns().values()):
        digest.update(column.tobytes())
    return dataset, digest.hexdigest()


def mirror(key: str, value: Any, apply: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and hands the user's changes to `apply`.

    The workspace stays the only truth, so nothing is lost when a page switch drops a widget.
    """
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value

    def changed() -> None:
        chosen = st.session_state[key]
        with changing(workspace()):
            apply(chosen)

    return {"key": key, "on_change": changed}


def kept(key: str) -> dict[str, Any]:
    """Arguments for a widget that keeps its value while another tab or page is on show."""
    return {"key": key, "persist_state": "session"}


def escaped(text: str) -> str:
    """Users' words for a place where Streamlit reads Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)
