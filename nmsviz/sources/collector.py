"""Where every reader puts what it finds, and the one place where rows are judged readable."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import nan
from typing import Any

import numpy as np

from nmsviz.core.arrays import Ints
from nmsviz.core.boxes import Boxes, describe_unusable, unusable
from nmsviz.core.dataset import Remark, Source
from nmsviz.core.errors import InputError
from nmsviz.sources import numbers
from nmsviz.sources.catalogue import UNKNOWN, Catalogue
from nmsviz.sources.class_names import Names
from nmsviz.sources.files import base_name
from nmsviz.sources.naming import stem


@dataclass
class Rows:
    """Boxes as a reader finds them: cells are still text, or whatever the file held."""

    cells: list[Any] = field(default_factory=list)  # four a box
    scores: list[Any] = field(default_factory=list)  # None where a box has none
    labels: list[str] = field(default_factory=list)
    images: list[int] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    crowd: list[bool] = field(default_factory=list)
    areas: list[Any] = field(default_factory=list)  # for all rows, or for none
    difficult: list[int] = field(default_factory=list)  # positions

    def add(
        self, source: int, row: int, image: int, box: Sequence[Any], label: str,
        score: Any = None, crowd: bool = False,
    ) -> None:  # fmt: skip
        self.cells += box
        self.scores.append(score)
        self.labels.append(label)
        self.images.append(image)
        self.sources.append(source)
        self.rows.append(row)
        self.crowd.append(crowd)


@dataclass
class Collector:
    catalogue: Catalogue
    sources: list[Source] = field(default_factory=list)
    parts: list[Boxes] = field(default_factory=list)
    images: list[Any] = field(default_factory=list)  # an array for each part
    problems: list[InputError] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    names: Names = field(default_factory=Names)
    classes: dict[str, str] = field(default_factory=dict)
    model_classes: dict[str, str] = field(default_factory=dict)  # they count if there are no truths
    saved: dict[str, Any] | None = None

    def begin(self, source: Source) -> int:
        self.sources.append(source)
        return len(self.sources) - 1

    def image(
        self, name: str, source: int, width: Any = None, height: Any = None,
        split: str = "", identifier: str = "", scope: str = "",
    ) -> int:  # fmt: skip
        """The number of an image that a file about many images names."""
        entry = self.catalogue.image(
            name, self.sources[source].file, _size(width, height), split, scope
        )
        entry.identifier = entry.identifier or identifier
        return entry.number

    def own_image(
        self, source: int, stated: str = "", width: Any = None, height: Any = None,
        scored: bool | None = False,
    ) -> int:  # fmt: skip
        """The image that a file is about: `city.faces.csv` goes with `city.jpg`."""
        found, catalogue = self.sources[source], self.catalogue
        whole = name = base_name(found.file).removesuffix(".gz").rsplit(".", 1)[0]
        while name and name not in catalogue.album:
            name = name.rpartition(".")[0]
        # Files get renamed after labelling, and the name that they state goes stale.
        if stated and (not name or stem(stated) == stem(name)):
            name = stated
        claim = None if scored is None else (found.format, scored)
        size = _size(width, height)
        return catalogue.image(name or whole, found.file, size, claim=claim, own=True).number

    def complain(self, source: int, row: int, message: str, image: int = -1) -> InputError:
        found = self.sources[source]
        problem = InputError(message, found.file, found.place(row))
        problem.source, problem.row, problem.image = source, row, image
        self.problems.append(problem)
        return problem

    def remark(self, check: str, message: str, file: str, place: str = "", image: int = -1) -> None:
        self.remarks.append(Remark(check, message, file, place, image))

    def take(self, rows: Rows) -> Boxes:
        """Keep the rows whose numbers are usable; each other row becomes a problem."""
        count = len(rows.rows)
        scored = []
        if rows.scores.count(None) < count:
            scored = [at for at, score in enumerate(rows.scores) if score is not None]
        values, reasons = numbers.parse(
            rows.cells + [rows.scores[at] for at in scored] if scored else rows.cells
        )
        written, scores = values[: 4 * count].reshape(count, 4), np.full(count, np.nan)
        scores[scored] = values[4 * count :]
        broken: dict[int, str] = {}
        for cell, reason in reasons.items():
            at = cell // 4 if cell < 4 * count else scored[cell - 4 * count]
            what = f"box value {cell % 4 + 1}" if cell < 4 * count else "the score"
            broken.setdefault(at, f"{what} {reason}. Write a plain number, or remove the box.")
        for at in np.flatnonzero(unusable(written)).tolist():
            broken.setdefault(at, describe_unusable(written[at]))
        for at in np.flatnonzero(np.isinf(scores)).tolist():
            broken.setdefault(at, "the score is infinite. Write a plain number, or remove the box.")
        sound = np.ones(count, bool)
        for at in sorted(broken):
            sound[at] = False
            problem = self.complain(rows.sources[at], rows.rows[at], broken[at], rows.images[at])
            problem.non_finite = bool(re.search(r'finite|"[-+]?nan"', broken[at], re.IGNORECASE))
        source, row, image = map(_whole, (rows.sources, rows.rows, rows.images))
        crowd = np.frombuffer(bytearray(rows.crowd), bool)
        boxes = Boxes.of(
            written, scores, rows.labels, written=written, source=source, row=row,
            crowd=crowd, areas=_areas(rows.areas), difficult=np.bincount(rows.difficult, minlength=count),
        )  # fmt: skip
        boxes = boxes[sound] if broken else boxes
        self.parts.append(boxes)
        self.images.append(image[sound])
        return boxes

    def revise(self, source: int, **changes: Any) -> None:
        self.sources[source] = replace(self.sources[source], **changes)


def _size(width: Any, height: Any) -> tuple[float, float]:
    try:
        return UNKNOWN if width is None else (float(width), float(height))
    except (TypeError, ValueError, OverflowError):
        return UNKNOWN


def _whole(column: Sequence[int]) -> Ints:
    if isinstance(column, range):
        return np.arange(column.start, column.stop)
    return np.fromiter(column, np.int64, len(column))


def _areas(cells: list[Any]) -> Any:
    return nan if all(cell is None for cell in cells) else numbers.parse(cells)[0]
