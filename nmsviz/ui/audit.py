"""Audit: what is wrong with my labels?"""

from functools import partial

import numpy as np
import streamlit as st

from nmsviz.anchors.presets import PRESETS
from nmsviz.auditing.audit import Audit, audit
from nmsviz.auditing.photos import check_pictures
from nmsviz.core.arrays import Ints
from nmsviz.core.progress import Progress
from nmsviz.render import audit_charts, audit_words
from nmsviz.render.captions import class_name, counted
from nmsviz.render.thumbnails import Card
from nmsviz.sources.files import base_name
from nmsviz.ui import canvas, dataset_menus, opening, parts, repair
from nmsviz.ui.gallery import gallery
from nmsviz.ui.state import kept, workspace
from nmsviz.workspace.study import Study

_MARKS = {
    "error": ":red[:material/error:]",
    "warning": ":orange[:material/warning:]",
    "note": ":gray[:material/info:]",
}
_TABS = ("Findings", "Gallery", "Charts", "NMS and anchors", "Repair")


def page() -> None:
    with opening.bar():
        studied = opening.dataset_controls("faults")
        dataset_menus.read_as(studied)
        export = st.popover("Export", icon=":material/download:")
    canvas.keeper(studied)
    with parts.progress() as progress:
        found = _audit(studied, progress)
    with export:
        title = workspace().collections[studied.key].title
        parts.download("Report (HTML)", partial(audit_words.as_html, found, title), "audit.html")
        parts.download("Findings (CSV)", partial(audit_words.as_csv, found), "findings.csv")
        dataset_menus.conversions(found.dataset)
    parts.figures(audit_words.headline(found))
    show = parts.tabs(
        "audit_tab",
        dict(zip(_TABS, (_findings, _images, _charts, _costs, repair.view), strict=True)),
    )
    with parts.reporting():
        show(studied, found)


def _audit(studied: Study, progress: Progress) -> Audit:
    own, images = workspace(), studied.dataset.images
    pictures = own.remember("pictures", images, lambda: check_pictures(images, progress))
    iou, preset = st.session_state.get("crowded_at", 0.5), st.session_state.get("audited_preset")
    if np.isnan(images.sizes).all() and not any(images.files):
        preset = None
    run = partial(audit, studied.dataset, preset, nms_iou=iou, pictures=pictures, progress=progress)
    return own.remember("audit", (studied, iou, preset), run)


def _findings(studied: Study, found: Audit) -> None:
    if not found.groups:
        st.success("Every check passed.", icon=":material/check_circle:")
        return
    groups = {group.check: group for group in found.groups}
    left, right = st.columns([1, 3.3], gap="medium")
    check = left.radio(
        "Findings",
        list(groups),
        format_func=lambda check: (
            f"{_MARKS[groups[check].about.severity]} {groups[check].about.title} "
            f":gray[{len(groups[check]):,}]"
        ),
        label_visibility="collapsed",
        **kept("check"),
    )
    with right:
        group = groups[check]
        st.markdown(f"**{group.about.severity.title()}.** {group.about.meaning}")
        gallery(
            check,
            found.dataset,
            len(group),
            partial(audit_words.card, found.dataset, group),
            parts.opener(studied),
            8,
        )


def _images(studied: Study, found: Audit) -> None:
    dataset, boxes, own = found.dataset, found.dataset.boxes, workspace()
    groups = {group.check: group for group in found.groups}
    splits = own.remember(
        "splits", dataset, lambda: np.unique(dataset.images.splits, return_inverse=True)
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        pick = partial(st.selectbox, index=None, label_visibility="collapsed", width=230)
        name = pick(
            "Class",
            sorted(boxes.names),
            format_func=class_name,
            placeholder="Any class",
            **kept("with_class"),
        )
        split = (
            pick("Split", splits[0].tolist(), placeholder="Any split", **kept("in_split"))
            if len(splits[0]) > 1
            else None
        )
        check = pick(
            "Finding",
            list(groups),
            format_func=lambda c: groups[c].about.title,
            placeholder="With or without findings",
            **kept("with_finding"),
        )

        def matching() -> Ints:
            chosen = (
                np.arange(len(dataset.images))
                if split is None
                else np.flatnonzero(splits[0][splits[1]] == split)
            )
            if name is not None:
                chosen = np.intersect1d(
                    chosen, dataset.image[boxes.classes == boxes.names.index(name)]
                )
            return np.intersect1d(chosen, groups[check].images) if check else chosen

        images = own.remember("gallery", (found, name, split, check), matching)
        st.caption(counted(len(images), "image"), width="content")

    def card(k: int) -> Card:
        image = int(images[k])
        these = dataset.on_image(image)
        these = these[found.checked[these]]
        lit = (
            these[boxes.classes[these] == boxes.names.index(name)]
            if name is not None
            else these[:0]
        )
        words = ", ".join(
            filter(None, (counted(len(these), "box", "boxes"), dataset.images.splits[image]))
        )
        return Card(
            image,
            base_name(dataset.images.names[image]),
            words,
            marks=[(these, "truth"), (lit, "changed")],
        )

    gallery(
        f"images_{abs(hash((name, split, check)))}",
        dataset,
        len(images),
        card,
        parts.opener(studied),
        10,
    )


def _charts(studied: Study, found: Audit) -> None:
    plots = workspace().remember("overview", found, lambda: audit_charts.overview(found))
    for at, (column, plot) in enumerate(zip([*st.columns(2), *st.columns(2)], plots, strict=True)):
        with column:
            parts.chart(plot, f"overview_{at}")


def _costs(studied: Study, found: Audit) -> None:
    left, right = st.columns([3, 2], gap="large")
    names, worst = found.dataset.boxes.names, audit_charts.most_crowded(found)
    counts = {group.check: len(group) for group in found.groups}
    with right:
        st.markdown(audit_words.crowding(found))
        options = dict.fromkeys([*worst, *np.flatnonzero(found.ceiling.objects).tolist()])
        classes = st.multiselect(
            "Classes to draw",
            list(options),
            worst[:3],
            format_func=lambda code: class_name(names[code]),
        )
        st.slider("List the objects lost at NMS IoU", 0.0, 1.0, 0.5, 0.01, **kept("crowded_at"))
        st.selectbox(
            "List the objects that get no anchor from", list(PRESETS), None, lambda name: PRESETS[name].title,
            placeholder="No detector", **kept("audited_preset"),
        )  # fmt: skip
        for check, words in (("crowded", "lost to NMS"), ("no-anchor", "with no anchor")):
            if check in counts:
                jump = {"audit_tab": "Findings", "check": check}
                st.button(
                    f"See the {counts[check]:,} {words}",
                    on_click=st.session_state.update,
                    args=(jump,),
                )
    with left:
        parts.chart(audit_charts.ceiling(found, classes), "ceiling")
