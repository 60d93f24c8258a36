"""Tune: which settings are best on my data, and what do they cost?"""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from nmsviz.core.errors import InputError
from nmsviz.render import tune_outputs, tune_words
from nmsviz.render.captions import class_name
from nmsviz.render.tune_words import Tuned
from nmsviz.tuning.advice import advise
from nmsviz.tuning.class_map import ClassMismatch
from nmsviz.tuning.operating import Operating
from nmsviz.tuning.placement import LayoutMismatch
from nmsviz.ui import canvas, nms_form, opening, parts, tune_tabs
from nmsviz.ui.state import escaped, kept, mirror, workspace
from nmsviz.workspace import tuning
from nmsviz.workspace.rereading import set_candidates_layout
from nmsviz.workspace.study import Study

_GOALS = {
    "ap": "Best AP",
    "f1": "Best F1",
    "recall": "Best recall at a precision",
    "count": "Best count",
}


def page() -> None:
    own = workspace()
    with opening.bar():
        studied = opening.dataset_controls("streets")
        nms_form.popover(own.tuning, studied.dataset.boxes.names, own.retune)
        export = st.popover("Export", icon=":material/download:")
    canvas.keeper(studied)
    if studied.dataset.boxes.truth.all():
        st.info(
            "These files hold no candidates. Drop the detector’s boxes from before NMS, "
            "with their scores. "
            "`nmsviz detect MODEL.onnx IMAGES --out candidates.json` makes them."
        )
        return
    try:
        with st.container(key="waiting_for_sweep"), st.spinner("Running NMS at every threshold"):
            points = tuning.operating(own, studied, st.session_state.get("match_iou", 0.5))
    except ClassMismatch as mismatch:
        return _offer(studied, mismatch)
    except LayoutMismatch as mismatch:
        st.warning(escaped(mismatch.problem))
        arguments = own, studied.key, mismatch.layout
        st.button(
            "Read them that way", type="primary", on_click=set_candidates_layout, args=arguments
        )
        return
    except InputError as error:
        st.error(escaped(str(error)))
        return
    shown = _controls(points)
    with export:
        title = own.collections[studied.key].title
        parts.download(
            "Report (HTML)",
            partial(tune_outputs.as_html, shown, title, own.view.compare),
            "tuning.html",
        )
        parts.download("Every threshold (CSV)", partial(tune_outputs.as_csv, shown), "tuning.csv")
    _advice(shown)
    parts.figures(tune_words.headline(shown))
    tabs = tune_tabs.WITH_TRUTHS if shown.advice else tune_tabs.WITHOUT_TRUTHS
    parts.tabs(f"tune_tab_{len(tabs)}", tabs)(studied, shown)


def _offer(studied: Study, mismatch: ClassMismatch) -> None:
    st.warning(escaped(mismatch.problem))
    agree = partial(tuning.agree_classes, workspace(), studied.key)
    with st.container(horizontal=True):
        if mismatch.mapping:
            st.button("Map them as below", type="primary", on_click=agree, args=(mismatch.mapping,))
        st.button("Go on as they are", on_click=agree, args=({},))
    if mismatch.mapping:
        # Results that lie beside their dataset have had their numbers looked up.
        ids = studied.dataset.classes if "COCO results" in studied.dataset.formats else {}
        own = [ids.get(name, name) for name in mismatch.mapping]
        table = {"the candidates’ class": own, "becomes": [*mismatch.mapping.values()]}
        st.dataframe(table, hide_index=True, width=520)


def _controls(points: Operating) -> Tuned:
    own, counts, names = workspace(), points.tuned.truth_counts, points.tuned.dataset.boxes.names
    goal, precision, only, top = "ap", 0.9, None, float(points.cuts[-1])

    def bound(name: str, value: float) -> dict[str, Any]:
        return mirror(f"tune_{name}", value, lambda new: own.retune(**{name: round(new, 8)}))

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium", key="tuning"):
        st.slider("NMS IoU in use", 0.0, 1.0, step=0.01, **bound("iou", own.tuning.iou))
        st.slider(
            "Score cut in use",
            0.0,
            top,
            step=top / 100,
            **bound("score", min(own.tuning.score, top)),
        )
        if counts.any():
            goal = st.selectbox(
                "Goal",
                list(_GOALS),
                0,
                _GOALS.__getitem__,
                width=220,
                filter_mode=None,
                **kept("goal"),
            )
            if goal == "recall":
                precision = st.number_input(
                    "Precision", 0.01, 1.0, 0.9, 0.05, width=120, **kept("precision")
                )
            options = sorted(names[code] for code in np.flatnonzero(counts))
            name = st.selectbox(
                "Class",
                options,
                None,
                class_name,
                placeholder="All",
                width=170,
                **kept("tuned_class"),
            )
            only = None if name is None else names.index(name)
            st.number_input(
                "Match IoU",
                0.05,
                1.0,
                0.5,
                0.05,
                width=120,
                help="A box finds a truth from this overlap on.",
                **kept("match_iou"),
            )
    inputs = (
        points,
        goal,
        own.tuning.iou,
        0.0 if goal == "ap" else own.tuning.score,
        precision,
        only,
    )
    return Tuned(points, own.tuning, own.remember("advice", inputs, lambda: advise(*inputs)), only)


def _advice(shown: Tuned) -> None:
    verdict, reasons = tune_words.advice_words(shown)
    if notes := shown.points.tuned.notes:
        with st.container(key="notes"):
            st.markdown("  \n".join(map(escaped, notes)))
    with st.container(horizontal=True, vertical_alignment="center", key="advice"):
        st.markdown(f"**{verdict}** {reasons}", width="stretch")
        if (advised := shown.advised) != shown.settings:
            st.button(
                "Use it",
                type="primary",
                on_click=partial(workspace().retune, iou=advised.iou, score=advised.score),
            )
