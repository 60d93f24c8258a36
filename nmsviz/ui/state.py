"""The session's workspace, and widgets that mirror it."""

import re
import sys
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from nmsviz.core.dataset import Dataset, File
from nmsviz.core.progress import in_terminal
from nmsviz.sources.detector import Detector
from nmsviz.sources.load import load
from nmsviz.workspace import links
from nmsviz.workspace.exchange import changing
from nmsviz.workspace.uploads import open_dataset, with_detections
from nmsviz.workspace.workspace import Workspace


class Launched(NamedTuple):
    """What the command line named. All users share it, and none can change it."""

    detector: Detector | None = None
    dataset: Dataset | None = None
    key: str = ""  # changes when the boxes do
    inputs: tuple[str | File, ...] = ()
    message: str = ""


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        fresh = Workspace()
        with changing(fresh):
            given = launched(tuple(sys.argv[1:]))
            fresh.detector, fresh.launched, fresh.error = given.detector, given.key, given.message
            if given.dataset:
                open_dataset(fresh, given.dataset, given.key, given.inputs)
            if link := st.query_params.get("s", ""):
                fresh.linked = link
                links.follow(fresh, link)
        st.session_state.workspace = fresh
    found: Workspace = st.session_state.workspace
    return found


@cache
def launched(arguments: tuple[str, ...]) -> Launched:
    """`arguments` are paths, and perhaps --model=PATH."""
    models = [
        Path(word.removeprefix("--model=")) for word in arguments if word.startswith("--model=")
    ]
    inputs: tuple[str | File, ...] = tuple(
        word for word in arguments if not word.startswith("--model=")
    )
    detector, message = Detector(models[0]) if models else None, ""
    if not inputs:
        return Launched(detector)
    with in_terminal() as progress:
        dataset = load(*inputs, progress=progress)
        if detector and dataset.boxes.truth.all():
            inputs, dataset, message = with_detections(detector, inputs, dataset, progress)
    if len(dataset.images) <= 1:
        dataset.require_sound()
    digest = sha256(repr((arguments, dataset.images.names, dataset.boxes.names)).encode())
    for column in (dataset.image, *dataset.boxes.columns().values()):
        digest.update(np.ascontiguousarray(column).data)
    return Launched(detector, dataset, digest.hexdigest(), inputs, message)


def mirror(key: str, value: Any, apply: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and hands the user's changes to `apply`.

    The workspace stays the only truth, so nothing is lost when a page switch drops a widget.
    """
    # On another page the same key is a new widget, which shows its default until it is told.
    seen, page = st.session_state.setdefault("mirrored_on", {}), workspace().page
    if key not in st.session_state or st.session_state[key] != value or seen.get(key) != page:
        st.session_state[key], seen[key] = value, page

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
