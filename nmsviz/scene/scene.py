"""The scene, and the results that follow from it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from nmsviz.anchors.assign import Assignment, assign
from nmsviz.anchors.presets import Preset
from nmsviz.core import limits
from nmsviz.core.arrays import Flags, Ints
from nmsviz.core.boxes import Boxes
from nmsviz.core.dataset import Source
from nmsviz.sources.pictures import Picture
from nmsviz.suppression import explain
from nmsviz.suppression.ranking import Ranking, rank
from nmsviz.suppression.settings import Settings
from nmsviz.suppression.sweep import Sweep
from nmsviz.suppression.trace import Trace


@dataclass(frozen=True, eq=False)
class Scene:
    """Immutable, so that results are computed once and undo is a list of scenes."""

    name: str
    width: float
    height: float
    boxes: Boxes
    ids: Ints  # stay with a box through edits; the browser's own are negative
    sources: tuple[Source, ...] = ()
    picture: Picture | None = None
    sized: bool = True  # false while width and height are only a canvas around the boxes
    settings: Settings = field(default_factory=Settings)
    credit: str = ""

    def __post_init__(self) -> None:
        limits.require_few(len(self.boxes), self.name)

    @cached_property
    def candidates(self) -> Boxes:
        return self.boxes[~self.boxes.truth]

    @cached_property
    def truths(self) -> Boxes:
        return self.boxes[self.boxes.truth]

    @cached_property
    def ranking(self) -> Ranking:
        found = self.candidates
        return rank(found.xyxy, found.scores, found.labels, self.settings)

    @cached_property
    def sweep(self) -> Sweep:
        return Sweep.of(self.ranking, self.settings)

    @cached_property
    def trace(self) -> Trace:
        return Trace.of(self.ranking, self.settings)

    def under(self, settings: Settings) -> "Scene":
        return self if settings == self.settings else replace(self, settings=settings)

    def pair(self, first_id: int, second_id: int) -> explain.Pair | None:
        """Why two boxes both stayed; None unless they did."""
        kept = self.trace.kept
        both = kept[np.isin(self.ids[~self.boxes.truth][kept], (first_id, second_id))].tolist()
        if len(both) != 2 or self.settings.method != "greedy":
            return None
        found = self.candidates
        return explain.explain_pair(found.xyxy, found.scores, found.labels, self.settings, *both)

    def assign(self, preset: Preset) -> Assignment:
        """Anchors against the truths. Training leaves crowd regions out."""
        return assign(self.truths.xyxy[~self.truths.crowd], self.width, self.height, preset)

    def with_boxes(self, boxes: Boxes, ids: Ints | None = None) -> "Scene":
        """This scene and more boxes."""
        if ids is None:
            ids = np.arange(len(boxes)) + self.ids.max(initial=0) + 1
        return replace(self, boxes=Boxes.joined([self.boxes, boxes]), ids=np.append(self.ids, ids))

    def without(self, unwanted: Flags) -> "Scene":
        return replace(self, boxes=self.boxes[~unwanted], ids=self.ids[~unwanted])
