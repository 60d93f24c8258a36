"""Where every reader puts what it finds, and the one place where rows are judged readable."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import nan
from typing import Any

import numpy as np

from nmsviz.core.boxes import Boxes, describe_unusable, unusable
from nmsviz.core.dataset import Source
from nmsviz.core.errors import InputError
from nmsviz.sources import numbers
from nmsviz.sources.catalogue import Catalogue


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
    saved: dict[str, Any] | None = None

    def begin(self, source: Source) -> int:
        self.sources.append(source)
        return len(self.sources) - 1

    def image(self, name: str, source: int, width: Any = None, height: Any = None) -> int:
        try:
            size = float(width), float(height)
        except (TypeError, ValueError, OverflowError):
            size = nan, nan
        return self.catalogue.image(name, self.sources[source].file, size)

    def complain(self, source: int, row: int, message: str) -> None:
        found = self.sources[source]
        self.problems.append(InputError(message, found.file, found.place(row)))

    def take(self, rows: Rows) -> Boxes:
        """Keep the rows whose numbers are usable; each other row becomes a problem."""
        count = len(rows.rows)
        scored = [at for at, score in enumerate(rows.scores) if score is not None]
        values, reasons = numbers.parse(rows.cells + [rows.scores[at] for at in scored])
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
            self.complain(rows.sources[at], rows.rows[at], broken[at])
        boxes = Boxes.of(
            written, scores, rows.labels,
            written=written, source=rows.sources, row=rows.rows, crowd=rows.crowd,
        )[sound]  # fmt: skip
        self.parts.append(boxes)
        self.images.append(np.array(rows.images, np.int64)[sound])
        return boxes

    def revise(self, source: int, **changes: Any) -> None:
        self.sources[source] = replace(self.sources[source], **changes)
