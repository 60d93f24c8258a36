"""The checks: how serious each is, and what it means."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nmsviz.core.arrays import Ints
from nmsviz.core.dataset import Dataset

SEVERITIES = ("error", "warning", "note")


class Check(NamedTuple):
    severity: str
    title: str
    meaning: str


# In the order in which they are shown.
CHECKS = {
    "layout": Check(
        "error",
        "Another layout or scale",
        "Whole files fit their images only if their numbers are read another way. "
        "Their boxes are not listed one by one.",
    ),
    "unreadable": Check(
        "error",
        "Unreadable rows and files",
        "These could not be read, so they are in no count. "
        "A training script will crash on them or skip them.",
    ),
    "spelling": Check(
        "error",
        "Rows that training cannot read",
        "nmsviz understands them, but YOLO wants a class number, decimal points and spaces.",
    ),
    "non-finite": Check(
        "error", "NaN or infinite values", "One such value can turn the whole loss into NaN."
    ),
    "inverted": Check(
        "error",
        "Inverted boxes",
        "A far corner lies before the near one, so the width or the height is negative.",
    ),
    "zero-area": Check(
        "error",
        "Zero-area boxes",
        "They have no width or no height: usually a stray click. "
        "The logarithm of their size is infinite.",
    ),
    "outside": Check("error", "Boxes outside the image", "No part of these lies on their image."),
    "unknown-class": Check(
        "error", "Unknown classes", "These boxes have a class that the dataset does not declare."
    ),
    "repeated-id": Check(
        "error", "Repeated ids", "Tools look things up by id, so one of the two is silently lost."
    ),
    "corrupt-image": Check(
        "error", "Damaged pictures", "These files cannot be decoded to the end."
    ),
    "size-mismatch": Check(
        "error",
        "Wrong declared size",
        "The labels state one size and the picture has another, so the boxes may be misplaced.",
    ),
    "split-leak": Check(
        "error",
        "One picture in two splits",
        "A model that trained on it will score too well on it.",
    ),
    "past-edge": Check(
        "warning",
        "Boxes past the edge",
        "They reach more than a pixel past their image. Some datasets mean that; "
        "many loaders drop or clip them.",
    ),
    "duplicate": Check(
        "warning",
        "Duplicate boxes",
        "Two boxes of one class with an IoU of 0.95 or more. "
        "A perfect detector would be charged with a miss.",
    ),
    "two-classes": Check(
        "warning",
        "One object, two classes",
        "Two boxes of different classes with an IoU of 0.95 or more. "
        "They teach the detector to give both.",
    ),
    "similar-classes": Check(
        "warning",
        "Class names that look alike",
        "They train as separate classes, and are probably one.",
    ),
    "class-lists": Check(
        "warning",
        "Class lists that disagree",
        "Training uses one list for all splits, so a number must mean the same class everywhere.",
    ),
    "scored-labels": Check(
        "warning",
        "Labels with a score",
        "They lie among the labels, so they were checked as labels. A model may have made them; "
        "YOLO's training refuses a sixth value.",
    ),
    "exif-rotation": Check(
        "warning",
        "Photos turned by EXIF",
        "Some loaders apply this rotation and some do not. The labels fit only one of the two.",
    ),
    "missing-image": Check(
        "warning",
        "Missing pictures",
        "The labels name them, but they are not among the files opened.",
    ),
    "unlabelled-image": Check(
        "warning",
        "Unlabelled pictures",
        "No label file speaks of these. Training takes them for background, or leaves them out.",
    ),
    "identical-images": Check(
        "warning", "Identical pictures", "The same file under two names counts twice in training."
    ),
    "tiny": Check(
        "warning", "Tiny boxes", "Under 4 pixels each way: a stray click, or too small to learn."
    ),
    "thin": Check("warning", "Very thin boxes", "One side is more than 20 times the other."),
    "crowded": Check(
        "note",
        "Objects that NMS would delete",
        "These truly overlap a neighbour of their class so much that NMS would remove one even "
        "from a perfect detector.",
    ),
    "no-anchor": Check(
        "note",
        "Objects with no anchor",
        "The chosen detector gives these no positive anchor, so it cannot learn from them.",
    ),
    "unused-columns": Check(
        "note", "Columns passed over", "If one holds the class or the image, the counts are wrong."
    ),
    "skipped-file": Check(
        "note", "Files passed over", "They lie among the labels, but were not used."
    ),
}


class Finding(NamedTuple):
    check: str
    severity: str
    image: str | None  # as the labels name it
    file: str
    place: str
    message: str


class Where(NamedTuple):
    message: str
    file: str
    place: str


@dataclass(frozen=True, eq=False)
class Group:
    """All that one check found. Words are made on demand, because there may be a million."""

    check: str
    images: Ints  # -1 where a finding is about no image
    boxes: Ints  # (K, 2) the box, and another that it is about; -1 for none
    describe: Callable[[int], Where]

    @classmethod
    def of_boxes(
        cls,
        check: str,
        dataset: Dataset,
        boxes: Ints,
        message: Callable[[int], str],
        others: Ints | None = None,
    ) -> "Group":
        """`message` takes a position in `boxes`."""
        pairs = np.column_stack([boxes, np.full(len(boxes), -1) if others is None else others])
        return cls(
            check,
            dataset.image[boxes],
            pairs,
            lambda k: Where(message(k), *dataset.place(boxes[k])),
        )

    @classmethod
    def listing(cls, check: str, found: Sequence[tuple[int, Where]]) -> "Group":
        """From image numbers with their words."""
        images = np.array([image for image, _ in found], np.int64)
        return cls(check, images, np.full((len(found), 2), -1), lambda k: found[k][1])

    @property
    def about(self) -> Check:
        return CHECKS[self.check]

    def __len__(self) -> int:
        return len(self.images)

    def findings(self, dataset: Dataset) -> Iterator[Finding]:
        for k, image in enumerate(self.images.tolist()):
            message, file, place = self.describe(k)
            name = dataset.images.names[image] if image >= 0 else None
            yield Finding(self.check, self.about.severity, name, file, place, message)
