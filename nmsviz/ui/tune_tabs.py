"""The Tune page's tabs."""

from functools import partial

import streamlit as st

from nmsviz.render import tune_cards, tune_charts, tune_words
from nmsviz.render.captions import counted
from nmsviz.render.tune_words import Tuned
from nmsviz.suppression.settings import METHODS
from nmsviz.tuning.methods import contest
from nmsviz.tuning.operating import METRICS, Miss, Mistake
from nmsviz.tuning.snippets import snippets
from nmsviz.ui import parts
from nmsviz.ui.gallery import gallery
from nmsviz.ui.state import escaped, kept, mirror, workspace
from nmsviz.workspace import tuning
from nmsviz.workspace.study import Study


def _curves(studied: Study, shown: Tuned) -> None:
    points, settings, (left, right) = shown.points, shown.settings, st.columns(2, gap="medium")
    with left:
        parts.chart(
            tune_charts.metrics(points.tuned, shown.advice, settings.iou, shown.only), "metrics"
        )

    def adopt() -> None:
        for point in st.session_state.heat["selection"]["points"][:1]:
            workspace().retune(iou=round(point["x"], 2), score=round(point["y"], 8))

    with right:
        metric = st.session_state.get("metric") or "f1"
        figure = tune_charts.heat(
            points, metric, (settings.iou, settings.score), shown.advice, shown.only
        )
        parts.chart(figure, "heat", ["points"], adopt)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.segmented_control(
                "Measure",
                list(METRICS),
                default="f1",
                required=True,
                format_func=METRICS.__getitem__,
                label_visibility="collapsed",
                **kept("metric"),
            )
            st.caption("Click a cell to use it.", width="content")


def _kept(studied: Study, shown: Tuned) -> None:
    parts.chart(tune_charts.kept(shown.points, shown.cut, shown.settings.iou), "kept")


def _errors(studied: Study, shown: Tuned) -> None:
    found = tune_cards.errors(shown.points, shown.stop, shown.cut, shown.only)
    totals = {kind: sum(found[each.name].total for each in kind) for kind in (Miss, Mistake)}
    left, right = st.columns([1, 3.3], gap="medium")

    def words(kind: str) -> str:
        side = "Missed" if kind in Miss.__members__ else "False"
        return f":gray[{side}:] {tune_cards.KINDS[kind][0]} **{found[kind].total:,}**"

    with left:
        st.markdown(f"**{totals[Miss]:,} missed, {totals[Mistake]:,} false**")
        kind = st.radio(
            "Errors", list(found), 2, words, label_visibility="collapsed", **kept("error_kind")
        )
    with right:
        st.markdown(
            tune_cards.KINDS[kind][1]
            + " :gray[Truths are solid green; the detector’s boxes are dashed.]"
        )
        gallery(
            kind,
            shown.points.tuned.dataset,
            *found[kind],
            partial(tuning.open_card, workspace(), studied),
            8,
        )


def _by_eye(studied: Study, shown: Tuned) -> None:
    own, points = workspace(), shown.points
    stops, (left, right) = own.view.compare, st.columns([1, 2.3], gap="medium")
    with left:
        for at, name in enumerate("AB"):

            def move(iou: float, at: int = at) -> None:
                own.look(
                    compare=(*own.view.compare[:at], round(iou * 100), *own.view.compare[at + 1 :])
                )

            st.slider(
                f"NMS IoU {name}",
                0.0,
                1.0,
                step=0.01,
                **mirror(f"side_{name}", stops[at] / 100, move),
            )
        if shown.advice:
            parts.chart(tune_charts.precision_recall(points, stops, shown.only), "precision_recall")
    with right:
        changed = tune_cards.changes(points, stops, shown.cut, shown.only)
        gained, lost, added, removed = points.changes(*stops, shown.cut, shown.only).sum(axis=0)
        words = (
            f"{added:,} boxes are added and {removed:,} removed. :gray[Yellow: "
            "kept on one side only.]"
        )
        if shown.advice:
            words = (
                f"{gained:,} objects are gained and {lost:,} lost; "
                f"{added:,} duplicates or other false boxes are added and {removed:,} removed. "
                ":gray[Yellow: found on this side only. Dashed pink: false on this side only.]"
            )
        st.markdown(
            f"**{counted(changed.total, 'image changes', 'images change')}** from A, "
            f"on the left, to B. {words}"
        )
        gallery("pairs", points.tuned.dataset, *changed, partial(tuning.open_card, own, studied), 4)


def _classes(studied: Study, shown: Tuned) -> None:
    own, (left, right) = workspace(), st.columns(2, gap="medium")
    table = tune_words.class_table(shown)
    with left:
        parts.rows(
            table,
            "classes",
            lambda row: st.session_state.update(tuned_class=table["class"][row]),
            height=400,
        )
    with right:
        plain = own.tuning._replace(agnostic=False, groups=())
        ways = {"per class": plain, "all classes compete": plain._replace(agnostic=True)}
        ways |= (
            {"your groups": plain._replace(groups=own.tuning.groups)} if own.tuning.groups else {}
        )
        with st.spinner("Running NMS the other ways"):
            curves = {
                name: tuning.swept(own, studied, way, name).metric("ap", shown.only)
                for name, way in ways.items()
            }
        parts.chart(
            tune_charts.lines("AP, by which classes compete", curves, shown.points.tuned), "ways"
        )
        if not own.tuning.groups:
            st.caption("To add a curve, choose classes that compete under NMS settings.")


def _methods(studied: Study, shown: Tuned) -> None:
    own, tuned = workspace(), shown.points.tuned
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        method = st.selectbox(
            "Method",
            list(METHODS)[1:],
            1,
            METHODS.__getitem__,
            width=240,
            filter_mode=None,
            **kept("rival"),
        )
        settings = own.tuning._replace(method=method, score=0.0)
        dial = st.slider(
            "Sigma" if settings.dial == "sigma" else "Its NMS IoU",
            0.01,
            1.0,
            0.5,
            0.01,
            width=280,
            **kept("rival_dial"),
        )
        inputs = tuned, settings._replace(iou=dial, sigma=dial)
        if st.button("Run it on this dataset", type="primary"):
            st.session_state.contested = id(tuned), inputs[1]
    if st.session_state.get("contested") != (id(tuned), inputs[1]):
        st.caption(
            "Does this method beat the best greedy setting? It is judged by AP, over all classes."
        )
        return
    with parts.reporting(), parts.progress() as progress:
        result = own.remember("contest", inputs, lambda: contest(*inputs, progress))
        low, high = result.gain
        verdict = "beats" if low > 0 else "loses to" if high < 0 else "is level, within noise, with"
        st.markdown(
            f"**{inputs[1].title} {verdict} the best greedy setting.** Its AP is "
            f"{result.ap:.3f}, against "
            f"{result.greedy_ap:.3f} at NMS IoU {result.greedy_iou:.2f}: "
            f"a difference of {low:+.3f} to {high:+.3f}."
        )


def _paste(studied: Study, shown: Tuned) -> None:
    found, (left, right) = snippets(shown.settings), st.columns([1, 3.3], gap="medium")
    code, caveat = found[
        left.radio("Framework", list(found), label_visibility="collapsed", **kept("framework"))
    ]
    right.markdown("For the setting in use:")
    right.code(code, wrap_lines=True)
    if caveat:
        right.warning(escaped(caveat))


WITH_TRUTHS = {
    "Curves": _curves,
    "Errors": _errors,
    "By eye": _by_eye,
    "Classes": _classes,
    "Methods": _methods,
    "Line to paste": _paste,
}
WITHOUT_TRUTHS = {"Kept": _kept, "By eye": _by_eye, "Line to paste": _paste}
