"""Pieces that the pages about datasets share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import Any, Literal

import streamlit as st

from nmsviz.core.errors import InputError
from nmsviz.ui.state import escaped, workspace
from nmsviz.workspace.exchange import changing


@contextmanager
def reporting() -> Iterator[None]:
    """Bad input ends this part of the page with its message."""
    try:
        yield
    except InputError as error:
        st.error(escaped(str(error)))


def figures(items: Iterable[tuple[str, str, str]]) -> None:
    """Headline numbers, each with its name and a line that says what it means."""
    cards = "".join(
        f"<div><p><b>{escape(value)}</b> {escape(name)}</p><small>{escape(words)}</small></div>"
        for value, name, words in items
    )
    st.html(f'<div class="figures">{cards}</div>')


def chart(figure: Any, key: str, modes: Sequence[Literal["points", "box"]] = ()) -> dict[str, Any]:
    """Show a Plotly chart; with `modes`, returns what the user has selected on it."""
    config = {"displayModeBar": False}
    if not modes:
        st.plotly_chart(figure, key=key, config=config)
        return {}
    event = st.plotly_chart(figure, key=key, config=config, on_select="rerun", selection_mode=modes)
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
