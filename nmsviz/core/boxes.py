"""Boxes as a struct of arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nmsviz.core import limits
from nmsviz.core.arrays import Flags, Floats, Ints
from nmsviz.core.errors import InputError


@dataclass(frozen=True, eq=False)
class Boxes:
    """N boxes. Construction checks shapes only: bad geometry is kept, so it can be pointed at."""

    xyxy: Floats  # (N, 4) corners in pixels
    scores: Floats  # NaN where a box has none
    classes: Ints  # positions in `names`
    truth: Flags  # an annotation, not a detector's candidate
    crowd: Flags
    difficult: Flags  # Pascal VOC's mark; only carried along
    simulated: Flags
    areas: Floats  # COCO's own figure, which its size ranges use; else NaN
    written: Floats  # (N, 4) as in the file, so that another layout can be tried; else NaN
    source: Ints  # position in the owner's `sources`; -1 for a box from no file
    row: Ints  # place in that source, from 1
    names: tuple[str, ...]

    def __post_init__(self) -> None:
        for name, column in self.columns().items():
            shape = (len(self), 4) if name in ("xyxy", "written") else (len(self),)
            if column.shape != shape:
                raise InputError(f"{name} has shape {column.shape}; expected {shape}.")

    @classmethod
    def of(
        cls,
        xyxy: ArrayLike,
        scores: ArrayLike | None = None,
        labels: Iterable[str] | None = None,
        **columns: ArrayLike,
    ) -> "Boxes":
        """Boxes from corners. Those without a score are truths; other columns are broadcast."""
        corners = as_corners(xyxy)
        count = len(corners)

        def column(name: str, default: Any, kind: type, *width: int) -> Any:
            """Not a copy, where what was given will do."""
            values: Any = np.asarray(columns.get(name, default), kind)
            fits = values.shape == (count, *width) and values.flags.carray
            return values if fits else np.full((count, *width), values)

        ranks = column("scores", np.nan if scores is None else scores, np.float64)
        names = [""] * count if labels is None else list(labels)
        codes = {name: code for code, name in enumerate(dict.fromkeys(names))}
        return cls(
            xyxy=corners,
            scores=ranks,
            classes=np.fromiter(map(codes.__getitem__, names), np.int64, len(names)),
            truth=column("truth", np.isnan(ranks), bool),
            crowd=column("crowd", False, bool),
            difficult=column("difficult", False, bool),
            simulated=column("simulated", False, bool),
            areas=column("areas", np.nan, np.float64),
            written=column("written", np.nan, np.float64, 4),
            source=column("source", -1, np.int64),
            row=column("row", 0, np.int64),
            names=tuple(codes),
        )

    @classmethod
    def joined(cls, parts: Sequence["Boxes"]) -> "Boxes":
        """All the parts in order, with classes matched by name."""
        codes: dict[str, int] = {}
        tables = []
        for part in parts or [cls.of([])]:
            recode = np.array([codes.setdefault(n, len(codes)) for n in part.names], np.int64)
            tables.append(part.columns() | {"classes": recode[part.classes]})
        columns: dict[str, Any] = {
            name: np.concatenate([table[name] for table in tables]) for name in tables[0]
        }
        return cls(**columns, names=tuple(codes))

    def columns(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "names"}

    def __len__(self) -> int:
        return len(self.xyxy)

    def __getitem__(self, index: Ints | Flags) -> "Boxes":
        return replace(self, **{name: column[index] for name, column in self.columns().items()})

    def __repr__(self) -> str:
        truths = int(self.truth.sum())
        return f"Boxes({len(self) - truths} candidates, {truths} truths)"

    @property
    def labels(self) -> NDArray[np.object_]:
        """Each box's class name."""
        return np.array(self.names, dtype=object)[self.classes]

    def label(self, box: int) -> str:
        return self.names[int(self.classes[box])]

    @property
    def inverted(self) -> Flags:
        return np.asarray((self.xyxy[:, 2:] < self.xyxy[:, :2]).any(axis=1))

    @property
    def zero_area(self) -> Flags:
        return np.asarray((self.xyxy[:, 2:] == self.xyxy[:, :2]).any(axis=1) & ~self.inverted)


def as_numbers(values: ArrayLike, name: str) -> Floats:
    try:
        return np.ascontiguousarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numbers, in rows of equal length ({error}).") from None


def as_corners(boxes: ArrayLike, name: str = "boxes") -> Floats:
    """Anything array-like as `(N, 4)` float64; an empty list is no boxes."""
    corners = as_numbers(boxes, name)
    if corners.ndim == 2 and corners.shape[1] == 4:
        return corners
    if corners.size == 0:
        return corners.reshape(0, 4)
    raise InputError(f"{name} has shape {corners.shape}; give (N, 4) rows of x1, y1, x2, y2.")


def unusable(xyxy: Floats) -> Flags:
    """Rows that hold NaN, an infinity or a number too large to compute with."""
    if xyxy.min(initial=0) >= -limits.COORDINATE and xyxy.max(initial=0) <= limits.COORDINATE:
        return np.zeros(len(xyxy), bool)
    return np.asarray(~(np.abs(xyxy) <= limits.COORDINATE).all(axis=1))


def require_usable(xyxy: Floats, name: str) -> None:
    for row in np.flatnonzero(unusable(xyxy))[:1]:
        raise InputError(describe_unusable(xyxy[row]), place=f"{name}[{row}]")


def describe_unusable(box: Floats) -> str:
    return (
        f"the box is {box.tolist()}, and every coordinate must be a finite number within "
        f"±{limits.COORDINATE:g}. Correct or remove it."
    )
