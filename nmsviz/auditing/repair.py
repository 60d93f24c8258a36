"""Deciding what to change. sources/patching.py makes the copy."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from nmsviz.auditing.audit import Audit
from nmsviz.auditing.checks import Group
from nmsviz.auditing.geometry import extents, past_edge
from nmsviz.auditing.neighbours import Neighbours
from nmsviz.core.arrays import Flags, Floats, Ints
from nmsviz.core.dataset import Dataset
from nmsviz.core.errors import InputError, quoted
from nmsviz.sources.formats.columns import NORMALISED_MAX
from nmsviz.sources.patchers.revision import Revision
from nmsviz.sources.sizes import measured, misdeclared

FIXES = {
    "rewrite": "Rewrite YOLO rows that hold pixels, commas or a class name",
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
    left: dict[str, int]  # the errors that the copy still has, by their check's title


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

    xyxy, empty, done = _reshaped(dataset, found.checked, fixes)
    names = tuple(dict.fromkeys([*boxes.names, *merge.values()]))
    classes = np.array([names.index(merge.get(n, n)) for n in boxes.names], np.int64)[boxes.classes]
    done["class merged"] = classes != boxes.classes
    done["rewritten"] = _misspelt(dataset) & ("rewrite" in fixes)
    fixed = replace(dataset, boxes=replace(boxes, xyxy=xyxy, classes=classes, names=names))
    dropped = {"dropped: covers nothing": empty & ("drop-empty" in fixes)}
    if "drop-duplicates" in fixes:  # last, because the other fixes can make some
        dropped["dropped: a duplicate"] = Neighbours(fixed, found.checked & ~empty).duplicates
    kept = ~np.any(list(dropped.values()), axis=0)

    # A class that takes a new name keeps its number, so that trained models still fit.
    known = {*dataset.classes, *boxes.names}
    heirs = {new: old for old, new in reversed(list(merge.items())) if new not in known}
    renamed = {old: new for new, old in heirs.items()}
    declared = {renamed.get(name, name): key for name, key in dataset.classes.items()}
    result = replace(fixed, boxes=fixed.boxes[kept], image=fixed.image[kept], classes=declared)
    revision = Revision(
        measured(opened), result, origin[kept], "drop-unreadable" in fixes,
        done["rewritten"][kept], renamed,
    )  # fmt: skip
    touched = ~kept | (xyxy != boxes.xyxy).any(axis=1)
    left = {
        group.about.title: count
        for group in found.groups
        if group.about.severity == "error" and (count := _left(group, touched, revision, fixes))
    }
    return Repair(revision, *_listed(revision, origin, done, dropped), left)


def _reshaped(
    dataset: Dataset, checked: Flags, fixes: Collection[str]
) -> tuple[Floats, Flags, dict[str, Flags]]:
    """The corrected corners, the boxes that cover nothing, and what was done to which."""
    boxes, sizes = dataset.boxes, extents(dataset)
    xyxy, done = boxes.xyxy.copy(), {}
    normalised = np.array([source.layout.normalised for source in dataset.sources] + [False])
    in_pixels = normalised[boxes.source] & (boxes.written > NORMALISED_MAX).all(axis=1) & checked
    if "rewrite" in fixes:
        pixels = xyxy / np.tile(sizes, 2)
        these = done["read as pixels"] = in_pixels & ~dataset.unscaled & ~past_edge(pixels, sizes)
        xyxy[these] = pixels[these]
    if "uninvert" in fixes:
        these = done["put in order"] = boxes.inverted & checked
        xyxy[these] = np.sort(xyxy[these].reshape(-1, 2, 2), axis=1).reshape(-1, 4)
    # Where the declared size is wrong, it is no guide to where the picture ends.
    reaching = np.unique(dataset.image[(xyxy[:, 2:] > sizes).any(axis=1) & checked])
    sizes[misdeclared(dataset.images, reaching)[dataset.image]] = np.nan
    inside = xyxy.clip(0, np.tile(np.nan_to_num(sizes, nan=np.inf), 2))
    empty = (inside[:, 2:] == inside[:, :2]).any(axis=1) & checked
    if "clip" in fixes:
        these = done["clipped"] = past_edge(xyxy, sizes) & checked & ~empty
        xyxy[these] = inside[these]
    return xyxy, empty, done


def _misspelt(dataset: Dataset) -> Flags:
    flags = np.zeros(len(dataset.boxes), bool)
    for remark in dataset.remarks:
        for box in dataset.on_image(remark.image) if remark.check == "spelling" else ():
            flags[box] |= dataset.place(box) == (remark.file, remark.place)
    return flags


def _left(group: Group, touched: Flags, revision: Revision, fixes: Collection[str]) -> int:
    if group.check == "spelling":
        return 0 if "rewrite" in fixes else len(group)
    if group.check in ("unreadable", "non-finite"):
        dropped = revision.dropped_rows
        return len(group) - sum(p.non_finite == (group.check == "non-finite") for p in dropped)
    if group.check in ("inverted", "zero-area", "outside"):
        return int((~touched[group.boxes[:, 0]]).sum())
    if group.check == "unknown-class":
        boxes, declared = revision.revised.boxes, revision.revised.classes
        return min(len(group), sum(not declared or name not in declared for name in boxes.labels))
    return len(group)


def _listed(
    revision: Revision, origin: Ints, done: Mapping[str, Flags], dropped: Mapping[str, Flags]
) -> tuple[list[Change], list[int]]:
    """`origin` and the flags are for the audited boxes."""
    before, after = revision.opened, revision.revised
    audited = np.full(len(before.boxes) + 1, -1)
    audited[origin[origin >= 0]] = np.flatnonzero(origin >= 0)
    pairs = [(int(revision.origin[new]), new) for new in revision.changed.tolist()]
    pairs += [(old, -1) for old in revision.removed.tolist()]
    changes = []
    for old, new in pairs:
        at, reasons = audited[old], dropped if new < 0 else done
        why = [words for words, flags in reasons.items() if at >= 0 and flags[at]]
        by_hand = "drawn" if old < 0 else "deleted by hand" if new < 0 else "changed by hand"
        owner, box = (before, old) if old >= 0 else (after, new)
        where = owner.images.names[owner.image[box]], *owner.place(box)
        sides = _spelled(before, old), _spelled(after, new)
        changes.append(Change(*where, ", ".join(why) or by_hand, *sides))
    for problem in revision.dropped_rows:
        image = before.images.names[problem.image] if problem.image >= 0 else ""
        changes.append(
            Change(image, problem.file, problem.place, "dropped: unreadable", problem.message, "")
        )
    return changes, [old for old, _ in pairs] + [-1] * len(revision.dropped_rows)


def _spelled(dataset: Dataset, box: int) -> str:
    if box < 0:
        return ""
    corners = ", ".join(f"{value:.6g}" for value in dataset.boxes.xyxy[box])
    return f"{dataset.boxes.label(box)} at {corners}".strip()
