"""What a viewer is looking at. Links store it, so fields keep their names and meanings."""

from typing import Annotated, Literal

import msgspec

from nmsviz.anchors.loss import Weighting
from nmsviz.scene.saved import StoredSettings
from nmsviz.suppression.settings import Settings

Stop = Annotated[int, msgspec.Meta(ge=0, le=100)]
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Id = Annotated[int, msgspec.Meta(gt=-(2**31), lt=2**31)]


class View(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the viewer is looking at. The browser changes it; pictures and payloads follow."""

    name: Literal["result", "before", "compare", "steps"] = "result"
    compare: tuple[Stop, Stop] = (40, 60)
    other: StoredSettings | None = None  # side B's settings, where they differ from side A's
    step: tuple[Count, Count] = (0, 0)  # round and phase
    presenting: bool = False
    answer: Count | None = None  # to a lesson's question
    pixel: tuple[Count, Count] | None = None  # on the Edges page
    edge: Stop = 30  # its threshold, in fours
    truths: bool = False
    judge: bool = False  # colour by correct, false and missed
    pair: tuple[Id, Id] | None = None  # box ids
    focus: int | None = None  # the id of a box to close in on
    whole: bool = False  # the Anchors page shows the dataset, not one image
    stage: Literal["grid", "labels", "sample", "loss", "proposals"] = "labels"
    seed: Count = 0
    quality: Stop = 80  # of the simulated network
    weighting: Weighting = "paper"
    match: Stop = 50  # the match IoU for proposals
    level: int = -1  # all of them
    anchor: Count | None = None
    cell: tuple[Count, Count, Count] | None = None  # level, row, column

    def sides(self, settings: Settings) -> list[Settings]:
        """The settings of each pane that has its own. Both have the same score cut."""
        if self.name != "compare":
            return [settings]
        other = self.other.settings()._replace(score=settings.score) if self.other else settings
        return [settings.at(self.compare[0]), other.at(self.compare[1])]
