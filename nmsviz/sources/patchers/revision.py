"""What differs between a dataset as opened and as revised."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from nmsviz.core.arrays import Flags, Ints
from nmsviz.core.dataset import Dataset
from nmsviz.core.errors import InputError


@dataclass(frozen=True, eq=False)
class Revision:
    opened: Dataset
    revised: Dataset
    origin: Ints  # each revised box's position in `opened`; -1 for a new one
    drop_unreadable: bool
    rewritten: Flags  # revised boxes to write anew, changed or not
    renamed: dict[str, str]  # classes that keep their id under a new name

    @cached_property
    def changed(self) -> Ints:
        """Positions in `revised`."""
        old, new, known = self.opened.boxes, self.revised.boxes, np.flatnonzero(self.origin >= 0)
        code = {name: at for at, name in enumerate(old.names)}
        classes = np.array([code.get(name, -1) for name in new.names], np.int64)[new.classes[known]]
        was, same = self.origin[known], np.zeros(len(new), bool)
        same[known] = (old.xyxy[was] == new.xyxy[known]).all(axis=1) & (old.classes[was] == classes)
        return np.flatnonzero(~same | self.rewritten)

    @cached_property
    def removed(self) -> Ints:
        """Positions in `opened`."""
        return np.flatnonzero(
            np.bincount(self.origin + 1, minlength=len(self.opened.boxes) + 1)[1:] == 0
        )

    @property
    def dropped_rows(self) -> list[InputError]:
        return [
            problem for problem in self.opened.problems if problem.row > 0 and self.drop_unreadable
        ]


@dataclass
class Patch:
    rows: dict[int, int] = field(default_factory=dict)  # row number to revised box; -1 drops it
    added: list[int] = field(default_factory=list)
