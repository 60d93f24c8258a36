"""Everything that decides a box's fate, apart from the boxes."""

from collections.abc import Hashable, Sequence
from difflib import get_close_matches
from numbers import Integral
from typing import NamedTuple, TypedDict

from nmsviz.core.errors import InputError, quoted
from nmsviz.suppression.frameworks import Framework, framework

OVERLAPS = {"iou": "IoU", "ios": "IoS", "diou": "DIoU"}
METHODS = {
    "greedy": "Greedy NMS",
    "soft-linear": "Soft-NMS, linear",
    "soft-gaussian": "Soft-NMS, Gaussian",
    "fusion": "Weighted boxes fusion",
}


class Options(TypedDict, total=False):
    """The keyword arguments of `nms`, `sweep` and `trace`; see `Settings`."""

    like: str | None
    score: float
    cap: int | None
    cap_per_class: bool
    agnostic: bool
    groups: Sequence[Sequence[Hashable]]
    overlap: str
    method: str
    sigma: float


# A tuple, because building a frozen dataclass takes as long as suppressing 100 boxes.
class Settings(NamedTuple):
    iou: float = 0.5
    like: str | None = None  # whose arithmetic to follow
    score: float = 0.0  # the score cut; 0 cuts nothing, so logits work too
    cap: int | None = None  # the most boxes to keep
    cap_per_class: bool = False
    agnostic: bool = False  # every class competes with every other
    groups: Sequence[Sequence[Hashable]] = ()  # sets of classes that compete with each other
    overlap: str = "iou"  # "ios": over the smaller box; "diou": less a penalty for distance
    method: str = "greedy"  # one of `METHODS`
    sigma: float = 0.5  # for "soft-gaussian", which takes no threshold

    @property
    def soft(self) -> bool:
        return self.method.startswith("soft")

    @property
    def dial(self) -> str:
        """The setting that the main slider moves."""
        return "sigma" if self.method == "soft-gaussian" else "iou"

    @property
    def stop(self) -> int:
        return min(round(float(getattr(self, self.dial)) * 100), 100)

    def at(self, stop: int) -> "Settings":
        """With the main slider there; the value in use stands for its own stop."""
        if stop == self.stop:
            return self
        return (
            self._replace(sigma=max(stop, 1) / 100)
            if self.dial == "sigma"
            else self._replace(iou=stop / 100)
        )

    @property
    def title(self) -> str:
        dial = f"σ {self.sigma:g}" if self.dial == "sigma" else f"NMS IoU {self.iou:g}"
        return dial if self.method == "greedy" else f"{METHODS[self.method]}, {dial}"

    def leaders(self) -> dict[Hashable, Hashable]:
        """For each class in a group, the one that stands for it. Groups that share a class merge."""
        leaders: dict[Hashable, Hashable] = {}
        for group in self.groups:
            joined = [leaders.setdefault(name, name) for name in group]
            leaders = {name: joined[0] if old in joined else old for name, old in leaders.items()}
        return leaders

    def idle_groups(self, names: Sequence[str]) -> list[str]:
        """A note on each grouped class that no box has. One that looks mistyped is refused."""
        absent = [name for name in map(str, self.leaders()) if name not in names]
        others = {name.casefold(): name for name in names if name not in self.leaders()}
        for name in absent:
            for meant in get_close_matches(name.casefold(), others, 1, 0.8):
                raise InputError(
                    f"No box has the class {quoted(name)}. Is it {quoted(others[meant])}?"
                )
        return [
            f"No box has the class {quoted(name)}, so grouping it changes nothing."
            for name in absent
        ]

    def require_greedy(self, who: str) -> None:
        if self.method != "greedy":
            raise InputError(
                f"{who} is of greedy NMS. Run {self.method} at one setting, with trace()."
            )

    def checked(self) -> Framework:
        """Refuse impossible values; return the arithmetic to use."""
        if not 0 <= self.iou <= 1:
            raise InputError(f"NMS IoU is {self.iou}; give a number from 0 to 1.")
        if self.score != self.score:
            raise InputError("The score cut is NaN; give a number.")
        if self.cap is not None and not (isinstance(self.cap, Integral) and self.cap >= 0):
            raise InputError(f"The cap is {self.cap}; give a whole number of boxes, or none.")
        if self.overlap not in OVERLAPS:
            raise InputError(f"Unknown overlap {quoted(self.overlap)}. Choose iou, ios or diou.")
        if self.method not in METHODS:
            raise InputError(
                f"Unknown method {quoted(self.method)}. Choose from {', '.join(METHODS)}."
            )
        if not 0 < self.sigma < 1e9:
            raise InputError(f"Sigma is {self.sigma}; give a number above 0.")
        if self.groups and any(isinstance(group, str) for group in self.groups):
            raise InputError('Give groups as lists of classes, such as [["car", "truck"]].')
        return framework(self.like)
