"""Boxes on many images, with where each came from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from nmsviz.core.arrays import Flags, Floats, Ints
from nmsviz.core.boxes import Boxes
from nmsviz.core.errors import InputError
from nmsviz.core.layout import Layout


@dataclass(frozen=True, eq=False)
class File:
    """A file on disk, in an archive or uploaded. `name` uses forward slashes."""

    name: str
    read: Callable[[], bytes] = field(repr=False)
    # Its start, if that is quicker.
    head: Callable[[], bytes] | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Source:
    """A label file, and how it was understood."""

    file: str
    format: str
    layout: Layout = field(default_factory=Layout)
    unit: str = "line"  # what `Boxes.row` counts
    assumed: bool = False  # the file does not state its layout

    def place(self, row: int) -> str:
        return f"{self.unit} {row}"


@dataclass(frozen=True)
class Remark:
    """Something that a reader saw and only the audit reports."""

    check: str
    message: str
    file: str
    place: str = ""
    image: int = -1


@dataclass(frozen=True, eq=False)
class Images:
    names: tuple[str, ...]  # as the labels give them
    sizes: Floats  # (M, 2) width and height: as declared, else as needed and found, else NaN
    declared: Flags  # the labels state the size
    files: tuple[File | None, ...]
    splits: tuple[str, ...]  # "train", "val", "test" or ""
    labels: tuple[tuple[str, ...], ...]  # the label files that speak of each
    ids: tuple[str, ...]  # COCO's; else ""

    def __len__(self) -> int:
        return len(self.names)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Boxes in file order. Rows that could not be read are in `problems`, not in `boxes`."""

    boxes: Boxes
    image: Ints  # each box's position in `images`
    images: Images
    sources: tuple[Source, ...]
    problems: tuple[InputError, ...] = ()
    remarks: tuple[Remark, ...] = ()
    classes: dict[str, str] = field(default_factory=dict)  # those declared, each with its id
    files: tuple[File, ...] = ()  # all that was opened
    saved: dict[str, Any] | None = None  # what a scene exported by nmsviz adds to COCO

    @property
    def formats(self) -> list[str]:
        return list(dict.fromkeys(source.format for source in self.sources))

    @property
    def unscaled(self) -> Flags:
        """Normalised boxes that stay between 0 and 1, because their image's size is unknown."""
        normalised = np.array([source.layout.normalised for source in self.sources] + [False])
        unsized = np.isnan(self.images.sizes[self.image, 0])
        return np.asarray(normalised[self.boxes.source] & unsized)

    @cached_property
    def _by_image(self) -> tuple[Ints, Ints]:
        order = self.image.argsort(kind="stable")
        return order, np.searchsorted(self.image[order], np.arange(len(self.images) + 1))

    def on_image(self, image: int) -> Ints:
        """Positions of one image's boxes, in file order."""
        order, starts = self._by_image
        return order[starts[image] : starts[image + 1]]

    def place(self, box: int) -> tuple[str, str]:
        """The file that a box came from, and where in it."""
        if self.boxes.source[box] < 0:
            return "", "drawn"
        source = self.sources[self.boxes.source[box]]
        return source.file, source.place(int(self.boxes.row[box]))

    def without_images(self, unwanted: Flags) -> "Dataset":
        """For writing: problems and remarks still count images the old way."""
        if not unwanted.any():
            return self
        columns: dict[str, Any] = {
            name: tuple(compress(column, ~unwanted))
            if isinstance(column, tuple)
            else column[~unwanted]
            for name, column in vars(self.images).items()
        }
        stay, numbers = ~unwanted[self.image], np.cumsum(~unwanted) - 1
        image = numbers[self.image[stay]]
        return replace(self, boxes=self.boxes[stay], image=image, images=Images(**columns))

    def require_sound(self) -> None:
        """Refuse to go on when any row or file could not be read."""
        if self.problems:
            first, more = self.problems[0], len(self.problems) - 1
            others = f" ({more:,} more {'problem' if more == 1 else 'problems'} after this one.)"
            raise InputError(first.message + others * bool(more), first.file, first.place)

    def __repr__(self) -> str:
        truths = int(self.boxes.truth.sum())
        return (
            f"Dataset ({', '.join(self.formats) or 'no labels'}): {len(self.images):,} images, "
            f"{len(self.boxes) - truths:,} candidates, {truths:,} truths, "
            f"{len(self.boxes.names):,} classes, {len(self.problems):,} unreadable"
        )
