"""The Anchors page's view of a whole dataset."""

from typing import Any

import numpy as np
import streamlit as st

from nmsviz.anchors.configs import configs
from nmsviz.anchors.coverage import Coverage, coverage
from nmsviz.anchors.fit import fit
from nmsviz.core.arrays import Ints
from nmsviz.render import coverage_charts, coverage_words
from nmsviz.ui import parts
from nmsviz.ui.state import escaped
from nmsviz.workspace.study import Study
from nmsviz.workspace.workspace import Workspace

_LISTED = 500


def view(own: Workspace, studied: Study) -> None:
    inputs = studied.dataset, own.preset
    with st.spinner("Assigning anchors"):
        found = own.remember("coverage", inputs, lambda: coverage(*inputs))
    if not len(found.objects):
        st.info("These files hold no truths. Drop their labels, or draw truths on an image.")
        return
    parts.figures(
        (
            f"{found.counts[name]:,}",
            f"{name} ({found.counts[name] / len(found.objects):.1%})",
            words,
        )
        for name, words in coverage_words.meanings(found).items()
    )
    left, right = st.columns([1, 1], gap="medium")
    with left:
        selection = parts.chart(
            coverage_charts.shapes(found), f"shapes_{id(found)}", ("points", "box")
        )
        st.caption("  \n".join(map(escaped, [*coverage_words.remarks(found), found.preset.caveat])))
    with right:
        _listing(own, studied, found, selection)
        _fitting(own, found)
    makers = coverage_charts.best_iou, coverage_charts.by_size, coverage_charts.by_class
    for column, make in zip(st.columns(3), makers, strict=True):
        with column:
            parts.chart(make(found), make.__name__)


def _selected(found: Coverage, selection: dict[str, Any]) -> Ints:
    """A dragged rectangle takes in the objects that are not drawn, too."""
    rows, points = found.worst_first(), coverage_charts.log_sizes(found)
    chosen = np.zeros(len(rows), bool)
    for point in selection.get("points", []):
        if isinstance(row := point.get("customdata"), int) and row < len(chosen):
            chosen[row] = True
    for box in selection.get("box", []):
        low, high = np.sort([box["x"], box["y"]]).T
        chosen |= ((points >= low) & (points <= high)).all(axis=1)
    return rows[chosen[rows]] if selection.get("points") or selection.get("box") else rows


def _listing(own: Workspace, studied: Study, found: Coverage, selection: dict[str, Any]) -> None:
    rows = _selected(found, selection)
    some = len(rows) < len(found.objects)
    title = f"{len(rows):,} selected, worst first" if some else "Worst first"
    st.markdown(f"**{title}** &nbsp; :gray[Click one to open it. Drag on the chart to select.]")
    table = coverage_words.columns(found, rows[:_LISTED])
    causes = zip(table["verdict"], table.pop("cause"), strict=True)
    table["verdict"] = [cause or verdict for verdict, cause in causes]
    del table["file"], table["place"]

    def opened(row: int) -> None:
        own.open_box(studied.key, *studied.locate(int(found.objects[rows[row]])))
        own.look(whole=False)

    names = {
        "best_iou": st.column_config.NumberColumn("best IoU", format="%.2f"),
        "limit": "limited by",
    }
    parts.rows(table, "objects", opened, height=250, column_config=names)


def _fitting(own: Workspace, found: Coverage) -> None:
    asked = st.session_state.get("fitted_for") is found
    if not asked and not st.button("Fit anchors to this dataset", type="primary"):
        return
    with st.spinner("Searching for better anchors"), parts.reporting():
        fitted = own.remember("fit", found, lambda: fit(found))
        st.session_state.fitted_for = found
        st.markdown(escaped(coverage_words.judgement(fitted)))
        if coverage_words.worthwhile(fitted):
            snippets = configs(fitted.preset)
            for tab, snippet in zip(st.tabs(list(snippets)), snippets.values(), strict=True):
                tab.code(snippet, wrap_lines=True)
        st.button("Look at these anchors", on_click=setattr, args=(own, "preset", fitted.preset))
