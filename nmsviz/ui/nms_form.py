"""The NMS settings that have no slider."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from nmsviz.render import captions
from nmsviz.suppression.frameworks import EXACT, FRAMEWORKS, defaults, framework
from nmsviz.suppression.settings import METHODS, Settings
from nmsviz.ui.state import escaped, mirror


def popover(
    settings: Settings,
    names: Sequence[str],
    change: Callable[..., None],
    title: str = "NMS settings",
    methods: bool = False,
) -> None:
    """`change` takes the settings to replace, by name."""
    with st.popover(title, icon=":material/tune:"), st.container(width=330):
        if methods:
            method = mirror(f"{title} method", settings.method, lambda name: change(method=name))
            st.selectbox(
                "Method", list(METHODS), format_func=METHODS.__getitem__, filter_mode=None, **method
            )
        _form(settings, names, change, title)


def _form(settings: Settings, names: Sequence[str], change: Callable[..., None], key: str) -> None:
    def bound(name: str) -> dict[str, Any]:
        return mirror(
            f"{key} {name}", getattr(settings, name), lambda value: change(**{name: value})
        )

    st.toggle("All classes compete", help="Class-agnostic NMS.", **bound("agnostic"))
    groups = [list(group) for group in settings.groups]
    for at, group in enumerate([*groups, []] if len(names) > 1 and not settings.agnostic else []):

        def regroup(chosen: list[str], at: int = at) -> None:
            rows: list[list[Any]] = [*groups[:at], chosen, *groups[at + 1 :]]
            change(groups=tuple(tuple(row) for row in rows if row))

        st.multiselect(
            "Classes that compete with each other" if at == 0 else f"Group {at + 1}",
            list(dict.fromkeys([*sorted(names), *group])),
            format_func=captions.class_name,
            placeholder="Such as car and truck" if at == 0 else "Another group",
            **mirror(f"{key} group {at}", group, regroup),
        )
    overlaps = {
        "iou": "Intersection over union (IoU)",
        "ios": "Intersection over smaller (IoS)",
        "diou": "Distance IoU (DIoU)",
    }
    st.selectbox("Overlap", list(overlaps), format_func=overlaps.__getitem__, **bound("overlap"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input(
            "Keep at most", min_value=0, step=1, value=None, placeholder="No cap", **bound("cap")
        )
        st.checkbox("per class", **bound("cap_per_class"))
    st.selectbox(
        "Compute exactly as",
        [EXACT.name, *FRAMEWORKS],
        help="Frameworks differ in rounding, and in what happens right at the threshold.",
        **mirror(
            f"{key} like",
            settings.like or EXACT.name,
            lambda name: change(like=None if name == EXACT.name else name),
        ),
    )
    rules = framework(settings.like)
    st.caption(escaped(rules.summary[0].upper() + rules.summary[1:] + "."))
    if settings.like:
        usual = defaults(settings.like)
        cap = f", cap {usual['cap']}" if usual["cap"] else ""
        label = f"Use its defaults: IoU {usual['iou']}, score {usual['score']:g}{cap}"
        st.button(label, on_click=lambda: change(**usual), width="stretch", key=f"{key} defaults")
