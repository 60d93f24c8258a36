"""Every check, on one dataset."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nmsviz.anchors.coverage import Limit, coverage
from nmsviz.anchors.presets import Preset
from nmsviz.anchors.rules import Verdict
from nmsviz.auditing import classes, geometry, photos
from nmsviz.auditing.checks import CHECKS, SEVERITIES, Finding, Group, Where
from nmsviz.auditing.neighbours import Ceiling, Neighbours
from nmsviz.core.arrays import Flags
from nmsviz.core.dataset import Dataset
from nmsviz.core.progress import Progress, silent
from nmsviz.sources.load import DatasetOrPath, as_dataset
from nmsviz.sources.sizes import measured
from nmsviz.sources.truths import as_truths, scored_labels
from nmsviz.suppression.settings import Settings


@dataclass(frozen=True, eq=False)
class Audit:
    """Iterating gives each `Finding`; `groups` has one entry a check, the most serious first."""

    dataset: Dataset
    groups: list[Group]
    checked: Flags  # the boxes that were judged one by one
    neighbours: Neighbours

    @cached_property
    def findings(self) -> list[Finding]:
        return [finding for group in self.groups for finding in group.findings(self.dataset)]

    @cached_property
    def ceiling(self) -> Ceiling:
        return self.neighbours.ceiling()

    @property
    def counts(self) -> dict[str, int]:
        return {s: sum(len(g) for g in self.groups if g.about.severity == s) for s in SEVERITIES}

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return sum(map(len, self.groups))

    def __repr__(self) -> str:
        lines = [f"  {g.about.severity}: {g.about.title} ({len(g):,})" for g in self.groups]
        return "\n".join([f"Audit of {self.dataset!r}", *(lines or ["  nothing found"])])


def audit(
    dataset: DatasetOrPath,
    preset: str | Preset | None = None,
    *,
    nms_iou: float = 0.5,
    pictures: bool | list[Group] = True,
    progress: Progress = silent,
) -> Audit:
    """Check the truths, or the candidates of a dataset that has no truths.

    `preset` adds the objects that this detector's anchors miss; `nms_iou` decides which are too
    crowded. `pictures` is whether to decode every picture, or the findings from having done so.
    """
    Settings(nms_iou).checked()
    dataset = measured(as_dataset(dataset), progress=progress)
    scored = scored_labels(dataset)
    dataset = as_truths(dataset, scored)
    boxes = dataset.boxes
    subjects = boxes.truth if boxes.truth.any() else ~boxes.truth
    layouts, misread = geometry.check_files(dataset, subjects)
    checked = subjects & ~misread
    neighbours = Neighbours(dataset, checked)
    groups = [
        layouts,
        *_from_reading(dataset),
        _scored(dataset, scored if boxes.truth.any() else _tracked(dataset)),
        *geometry.check_boxes(dataset, checked),
        *classes.check_classes(dataset, subjects),
        *neighbours.groups(float(nms_iou)),
        *photos.check_presence(dataset.images),
        *(photos.check_pictures(dataset.images, progress) if pictures is True else pictures or []),
        *([_without_anchors(dataset, preset, checked)] if preset else []),
    ]
    order = list(CHECKS)
    groups = sorted(filter(len, groups), key=lambda group: order.index(group.check))
    return Audit(dataset, groups, checked, neighbours)


def _from_reading(dataset: Dataset) -> list[Group]:
    found = defaultdict(list)
    for problem in sorted(dataset.problems, key=lambda problem: (problem.source, problem.row)):
        where = Where(problem.message, problem.file, problem.place)
        found["non-finite" if problem.non_finite else "unreadable"].append((problem.image, where))
    for remark in dataset.remarks:
        found[remark.check].append((remark.image, Where(remark.message, remark.file, remark.place)))
    return [Group.listing(check, listed) for check, listed in found.items()]


def _tracked(dataset: Dataset) -> Flags:
    """Where a YOLO row's sixth value counts 1, 2, 3, it is a track's id and no score."""
    scores = dataset.boxes.scores
    counting = dataset.formats == ["YOLO"] and not (scores % 1).any() and (scores > 1).any()
    return np.full(len(scores), counting)


def _scored(dataset: Dataset, flags: Flags) -> Group:
    """One finding for each file."""
    these = np.flatnonzero(flags)
    _, first, counts = np.unique(dataset.boxes.source[these], return_index=True, return_counts=True)

    def message(k: int) -> str:
        value = dataset.boxes.scores[these[first[k]]]
        more = f" In this file, {counts[k]:,} labels have one." if counts[k] > 1 else ""
        return f"it carries the value {value:g}.{more}"

    return Group.of_boxes("scored-labels", dataset, these[first], message)


def _without_anchors(dataset: Dataset, preset: str | Preset, checked: Flags) -> Group:
    found, boxes = coverage(dataset, preset), dataset.boxes
    real = checked[found.objects] & (found.sizes > found.preset.extra).all(axis=1)
    rows = np.flatnonzero((found.verdicts == Verdict.UNMATCHED) & real)

    def message(k: int) -> str:
        row = rows[k]
        return (
            f"{boxes.label(found.objects[row]) or 'the box'} gets no {found.preset.title} anchor: "
            f"its best IoU is {found.best_iou[row]:.2f}, "
            f"limited by {Limit(found.limits[row]).name.lower()}."
        )

    return Group.of_boxes("no-anchor", dataset, found.objects[rows], message)
