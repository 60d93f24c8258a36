"""Deciding what to change. sources/patching.py makes the copy."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from nmsviz.auditing.audit import Audit
from nmsviz.auditing.geometry import extents, past_edge
from nmsviz.auditing.neighbours import Neighbours
from nmsviz.core.arrays import Flags, Ints
from nmsviz.core.dataset import Dataset
from nmsviz.core.errors import InputError, quoted
from nmsviz.sources.patchers.revision import Revision
from nmsviz.sources.sizes import measured

FIXES = {
    "uninvert": "Put inverted corners in order",
    "clip": "Clip boxes to their image",
    "drop-empty": "Drop boxes that cover nothing of their image",
    "drop-duplicates": "Drop duplicates, keeping the first",
    "drop-unreadable": "Drop unreadable rows",
}


class Change(NamedTuple):
    image: str
    file: str
    place: str
    change: str
    before: str
    after: str


@dataclass(frozen=True, eq=False)
class Repair:
    revision: Revision
    changes: list[Change]
    boxes: list[int]  # for each change, the box's position as opened, or -1


def repair(
    found: Audit,
    fixes: Collection[str] = tuple(FIXES),
    merge: Mapping[str, str] | None = None,
    edited_from: tuple[Dataset, Ints] | None = None,
) -> Repair:
    """`merge` renames classes. Files in another layout are left alone: clipping would ruin them.

    If the audited dataset was edited by hand, `edited_from` is the dataset as opened and each
    box's position in it.
    """
    dataset, boxes, merge = found.dataset, found.dataset.boxes, merge or {}
    for fix in set(fixes) - set(FIXES):
        raise InputError(f"Unknown fix {quoted(fix)}. Choose from {', '.join(FIXES)}.")
    for name in set(merge) - set(boxes.names):
        raise InputError(f"No box has the class {quoted(name)}, so it cannot be merged.")
    opened, origin = edited_from or (dataset, np.arange(len(boxes)))
    xyxy, sizes, done = boxes.xyxy.copy(), extents(dataset), {}
    if "uninvert" in fixes:
        these = done["put in order"] = boxes.inverted & found.checked
        xyxy[these] = np.sort(xyxy[these].reshape(-1, 2, 2), axis=1).reshape(-1, 4)
    inside = xyxy.clip(0, np.tile(np.nan_to_num(sizes, nan=np.inf), 2))
    empty = (inside[:, 2:] == inside[:, :2]).any(axis=1) & found.checked
    if "clip" in fixes:
        these = done["clipped"] = past_edge(xyxy, sizes) & found.checked & ~empty
        xyxy[these] = inside[these]
    names = tuple(dict.fromkeys([*boxes.names, *merge.values()]))
    classes = np.array(
        [names.index(merge[n]) if n in merge else k for k, n in enumerate(boxes.names)], np.int64
    )[boxes.classes]
    done["class merged"] = classes != boxes.classes
    fixed = replace(dataset, boxes=replace(boxes, xyxy=xyxy, classes=classes, names=names))
    dropped = {"dropped: covers nothing": empty & ("drop-empty" in fixes)}
    if "drop-duplicates" in fixes:  # last, because the other fixes can make some
        dropped["dropped: a duplicate"] = Neighbours(fixed, found.checked & ~empty).duplicates
    kept = ~np.any(list(dropped.values()), axis=0)
    result = replace(fixed, boxes=fixed.boxes[kept], image=fixed.image[kept])
    revision = Revision(measured(opened), result, origin[kept], "drop-unreadable" in fixes)

    before, changes, shown = revision.opened, [], list[int]()
    now = np.full(len(before.boxes), -1)
    now[origin[origin >= 0]] = np.flatnonzero(origin >= 0)

    def note(old: int, new: int, reasons: Mapping[str, Flags], otherwise: str) -> None:
        owner, at = (before, old) if old >= 0 else (result, new)
        why = [
            words
            for words, flags in reasons.items()
            if old >= 0 and now[old] >= 0 and flags[now[old]]
        ]
        image = owner.images.names[owner.image[at]]
        changes.append(
            Change(
                image,
                *owner.place(at),
                ", ".join(why) or otherwise,
                _spelled(before, old),
                _spelled(result, new),
            )
        )
        shown.append(old)

    for new in revision.changed.tolist():
        note(
            int(revision.origin[new]),
            new,
            done,
            "changed by hand" if revision.origin[new] >= 0 else "drawn",
        )
    for old in revision.removed.tolist():
        note(old, -1, dropped, "deleted by hand")
    for problem in revision.dropped_rows:
        image = dataset.images.names[problem.image] if problem.image >= 0 else ""
        changes.append(
            Change(image, problem.file, problem.place, "dropped: unreadable", problem.message, "")
        )
        shown.append(-1)
    return Repair(revision, changes, shown)


def _spelled(dataset: Dataset, box: int) -> str:
    if box < 0:
        return ""
    corners = ", ".join(f"{value:.6g}" for value in dataset.boxes.xyxy[box])
    return f"{dataset.boxes.label(box)} at {corners}".strip()
