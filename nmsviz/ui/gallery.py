"""Pages of cards. Only the cards on show are made, so a page costs the same at any size."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from nmsviz.core.dataset import Dataset
from nmsviz.core.threads import spread
from nmsviz.render.thumbnails import Card, card_html
from nmsviz.ui.state import escaped, workspace
from nmsviz.workspace.exchange import changing


def gallery(
    key: str, dataset: Dataset, count: int, card: Callable[[int], Card],
    opened: Callable[[Card], None] | None, each: int = 12,
) -> None:  # fmt: skip
    """Show `count` cards, `each` to a page. A new `key` starts again at the first page."""

    def clicked(chosen: Card) -> None:
        with changing(workspace()):
            if opened:
                opened(chosen)

    pages = -(-count // each)
    shelf = st.container(key=f"cards_{key}")
    page = st.pagination(pages, key=f"page_{key}_{pages}") - 1 if pages > 1 else 0
    cards = [card(k) for k in range(page * each, min((page + 1) * each, count))]
    drawn = spread(partial(card_html, dataset), cards)
    for at, (chosen, html) in enumerate(zip(cards, drawn, strict=True)):
        with shelf.container(key=f"card_{key}_{at}"):
            st.html(html)
            if opened and chosen.image >= 0:
                st.button(
                    f"Open {escaped(chosen.title)}",
                    f"open_{key}_{at}",
                    on_click=clicked,
                    args=(chosen,),
                )
