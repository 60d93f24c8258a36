"""Everything that decides a box's fate, apart from the boxes."""

from collections.abc import Hashable, Sequence
from numbers import Integral
from typing import NamedTuple, TypedDict

from nmsviz.core.errors import InputError, quoted
from nmsviz.suppression.frameworks import Framework, framework

OVERLAPS = {"iou": "IoU", "ios": "IoS"}


class Options(TypedDict, total=False):
    """The keyword arguments of `nms`, `sweep` and `trace`; see `Settings`."""

    like: str | None
    score: float
    cap: int | None
    cap_per_class: bool
    agnostic: bool
    groups: Sequence[Sequence[Hashable]]
    overlap: str


# A tuple, because building a frozen dataclass takes as long as suppressing 100 boxes.
class Settings(NamedTuple):
    iou: float = 0.5
    like: str | None = None  # whose arithmetic to follow
    score: float = 0.0  # the score cut; 0 cuts nothing, so logits work too
    cap: int | None = None  # the most boxes to keep
    cap_per_class: bool = False
    agnostic: bool = False  # every class competes with every other
    groups: Sequence[Sequence[Hashable]] = ()  # sets of classes that compete with each other
    overlap: str = "iou"  # or "ios": intersection over the smaller box

    def checked(self) -> Framework:
        """Refuse impossible values; return the arithmetic to use."""
        if not 0 <= self.iou <= 1:
            raise InputError(f"NMS IoU is {self.iou}; give a number from 0 to 1.")
        if self.score != self.score:
            raise InputError("The score cut is NaN; give a number.")
        if self.cap is not None and not (isinstance(self.cap, Integral) and self.cap >= 0):
            raise InputError(f"The cap is {self.cap}; give a whole number of boxes, or none.")
        if self.overlap not in OVERLAPS:
            raise InputError(f"Unknown overlap {quoted(self.overlap)}. Choose iou or ios.")
        if self.groups and any(isinstance(group, str) for group in self.groups):
            raise InputError('Give groups as lists of classes, such as [["car", "truck"]].')
        return framework(self.like)
