"""Pieces that the pages about datasets share."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nmsviz.core.errors import InputError
from nmsviz.core.progress import Progress
from nmsviz.render import report
from nmsviz.render.thumbnails import Card
from nmsviz.ui.state import escaped, kept, workspace
from nmsviz.workspace.exchange import changing
from nmsviz.workspace.study import Study

T = TypeVar("T")


@contextmanager
def reporting() -> Iterator[None]:
    """Bad input ends this part of the page with its message."""
    try:
        yield
    except InputError as error:
        st.error(escaped(str(error)))


@contextmanager
def progress(slot: DeltaGenerator | None = None) -> Iterator[Progress]:
    """A bar that appears only when the work turns out to be long."""
    slot, shown = slot or st.container(key="progress").empty(), time.monotonic()

    def show(doing: str, done: int, total: int) -> None:
        nonlocal shown
        if time.monotonic() - shown > 0.3:
            slot.progress(done / max(total, 1), f"{doing}: {done:,} of {total:,}")
            shown = time.monotonic()

    try:
        yield show
    finally:
        slot.empty()


def figures(items: Iterable[tuple[str, str, str]]) -> None:
    st.html(report.figures(items))


def tabs(key: str, views: Mapping[str, T]) -> T:
    """Like st.tabs, but only the chosen one is computed, and the choice outlives a page switch."""
    st.session_state.setdefault(key, next(iter(views)))
    chosen = st.segmented_control(
        "Show", list(views), required=True, label_visibility="collapsed", **kept(key)
    )
    return views[chosen or next(iter(views))]


def download(
    label: str, make: bytes | Callable[[], bytes], name: str, primary: bool = False
) -> None:
    """A function is called on the click, outside the session."""
    st.download_button(
        label, make, name, key=name, on_click="ignore", type="primary" if primary else "tertiary"
    )


def opener(studied: Study) -> Callable[[Card], None]:
    """What a click on a card does: its image in Explore, zoomed to its box."""

    def opened(card: Card) -> None:
        box = int(studied.ids[card.focus[0]]) if card.focus else None
        workspace().open_box(studied.key, card.image, box, "Explore")
        workspace().look(name="result")

    return opened


def chart(
    figure: Any,
    key: str,
    modes: Sequence[Literal["points", "box"]] = (),
    selected: Callable[[], None] | None = None,
) -> dict[str, Any]:
    """Show a Plotly chart; with `modes`, returns what the user has selected on it."""
    config = {"displayModeBar": False}
    if not modes:
        st.plotly_chart(figure, key=key, config=config)
        return {}
    event = st.plotly_chart(
        figure, key=key, config=config, on_select=selected or "rerun", selection_mode=modes
    )
    return dict(event["selection"])


def rows(
    table: dict[str, list[Any]], key: str, opened: Callable[[int], None], **options: Any
) -> None:
    """A table whose rows open something on a click."""

    def clicked() -> None:
        for row, _ in st.session_state[key]["selection"]["cells"][:1]:
            with changing(workspace()):
                opened(row)

    st.dataframe(
        table, key=key, on_select=clicked, selection_mode="single-cell", hide_index=True, **options
    )
