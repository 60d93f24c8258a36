"""The Audit page's Repair tab: choose fixes, look at them, download a copy."""

import streamlit as st

from nmsviz.auditing.audit import Audit
from nmsviz.auditing.classes import merges
from nmsviz.auditing.repair import FIXES, repair
from nmsviz.render import audit_words
from nmsviz.render.captions import class_name, counted
from nmsviz.render.repaired import CHANGES, repaired_copy, still_wrong
from nmsviz.render.thumbnails import Card
from nmsviz.sources.files import base_name
from nmsviz.sources.writing import zipped
from nmsviz.ui import parts
from nmsviz.ui.gallery import gallery
from nmsviz.ui.state import escaped, kept, workspace
from nmsviz.workspace.study import Study

_PICTURES_IN_ZIP = 2000


def view(studied: Study, found: Audit) -> None:
    own, names = workspace(), found.dataset.boxes.names
    left, right = st.columns([1, 2.4], gap="medium")
    with left:
        fixes = [
            fix for fix, words in FIXES.items() if st.checkbox(words, True, **kept(f"fix_{fix}"))
        ]
        alike = list(own.remember("merges", found, lambda: merges(found.dataset)).items())[:20]
        merge = {
            old: new
            for old, new in alike
            if st.checkbox(escaped(f"Merge “{old}” into “{new}”"), **kept(f"merge_{old}"))
        }
        with st.expander("Merge other classes"):
            chosen = st.multiselect(
                "These", sorted(names), format_func=class_name, **kept("merging")
            )
            into = st.selectbox("become", sorted(names), None, class_name, **kept("merging_into"))
        merge |= {} if into is None else dict.fromkeys(chosen, into)
        made = own.remember(
            "repair",
            (found, fixes, merge),
            lambda: repair(found, fixes, merge, (studied.opened, studied.origin)),
        )
        count = sum(map(bool, found.dataset.images.files))
        pictures = bool(count) and st.checkbox(
            f"Include the {counted(count, 'picture')}", count <= _PICTURES_IN_ZIP
        )

        def copy() -> bytes:
            return zipped(repaired_copy(made, pictures)[0])

        parts.download("Download the repaired copy", copy, "repaired.zip", primary=True)
        st.caption("Your files are not touched. To correct a box by hand, open it from Findings.")
    with right:
        opened = made.revision.opened
        total = counted(len(made.changes), "change")
        st.markdown(
            f"**{total}.** The copy lists them in {CHANGES}."
            if made.changes
            else "Nothing to change."
        )
        for words in still_wrong(made):
            st.caption(words)

        def card(k: int) -> Card:
            change, old = made.changes[k], made.boxes[k]
            words = f"{change.change}: {change.before}" + f" → {change.after}" * bool(change.after)
            image = int(opened.image[old]) if old >= 0 else -1
            where = f"{audit_words.short(change.file)}, {change.place}".lstrip(", ")
            return Card(
                image,
                base_name(change.image or change.file),
                words,
                where,
                [([old], "changed")],
                [old],
            )

        gallery("changes", opened, len(made.changes), card, None, 8)
