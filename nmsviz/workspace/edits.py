"""What the viewer can ask for. Each edit names its scene, so a late one cannot hit another."""

from dataclasses import replace
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from nmsviz.anchors.presets import preset_for
from nmsviz.core.boxes import Boxes
from nmsviz.core.errors import InputError
from nmsviz.core.layout import Layout, Order
from nmsviz.core.limits import COORDINATE
from nmsviz.demo.lessons import LESSONS
from nmsviz.demo.simulate import scatter
from nmsviz.scene.opening import with_picture
from nmsviz.scene.saved import StoredSettings
from nmsviz.scene.view import Id, View
from nmsviz.workspace.learning import begin
from nmsviz.workspace.rereading import set_kind, set_layout, with_kind
from nmsviz.workspace.sheet import Sheet
from nmsviz.workspace.training import open_proposals
from nmsviz.workspace.workspace import Key, Workspace

Number = Annotated[float, msgspec.Meta(ge=-COORDINATE, le=COORDINATE)]
Box = tuple[Number, Number, Number, Number]


class Edit(msgspec.Struct, tag_field="op", tag=str.lower):
    n: int
    scene: Key

    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        raise NotImplementedError


class Add(Edit):
    id: Id
    box: Box
    label: str
    score: Number | None = None

    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        if self.id not in sheet.scene.ids:
            box = Boxes.of([self.box], self.score, [self.label])
            sheet.commit(sheet.scene.with_boxes(box, np.array([self.id])))


class Change(Edit):
    id: Id
    box: Box | None = None
    score: Number | None = None
    label: str | None = None
    truth: bool | None = None
    gesture: int | None = None

    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        boxes, this = sheet.scene.boxes, sheet.scene.ids == self.id
        if self.box is not None:
            xyxy = np.where(this[:, None], self.box, boxes.xyxy)
            boxes = replace(
                boxes,
                xyxy=xyxy,
                areas=np.where(this, np.nan, boxes.areas),
                written=np.where(this[:, None], np.nan, boxes.written),
            )
        if self.score is not None:
            boxes = replace(boxes, scores=np.where(this, self.score, boxes.scores))
        if self.label is not None:
            names = tuple(dict.fromkeys((*boxes.names, self.label)))
            boxes = replace(
                boxes, names=names, classes=np.where(this, names.index(self.label), boxes.classes)
            )
        if self.truth is not None:
            boxes = with_kind(boxes, this, self.truth)
        if this.any():
            sheet.commit(replace(sheet.scene, boxes=boxes), self.gesture)


class Remove(Edit):
    id: Id

    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        if self.id in sheet.scene.ids:
            sheet.commit(sheet.scene.without(sheet.scene.ids == self.id))


class Clear(Edit):
    truth: bool

    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        sheet.commit(sheet.scene.without(sheet.scene.boxes.truth == self.truth))


class Undo(Edit):
    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        sheet.travel(back=True)


class Redo(Edit):
    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        sheet.travel(back=False)


class Reset(Edit):
    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        if workspace.can_reset(self.scene):
            original = workspace.original(self.scene)
            if sheet.scene.picture and not original.picture:
                original = with_picture(original, sheet.scene.picture)
            sheet.commit(original)
            sheet.edited = False


class Scatter(Edit):
    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        """Replaces earlier simulated candidates, so pressing again deals a new hand."""
        scene = sheet.scene
        if not len(scene.truths):
            raise InputError(
                "Draw a truth first: simulated candidates are scattered around truths."
            )
        scene = scene.without(scene.boxes.simulated & ~scene.boxes.truth)
        size = (scene.width, scene.height) if scene.sized else None
        sheet.commit(
            scene.with_boxes(scatter(scene.truths, np.random.default_rng(abs(self.n)), size))
        )


class Reread(Edit):
    source: int
    order: Order
    normalised: bool

    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        set_layout(workspace, self.scene, self.source, Layout(self.order, self.normalised))


class Kind(Edit):
    source: int
    truth: bool

    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        set_kind(workspace, self.scene, self.source, self.truth)


class Adjust(Edit):
    """Change NMS settings. A slider's move is no step to undo; a remedy is."""

    changes: dict[str, Any]
    undoable: bool = False

    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        settings = msgspec.convert(
            sheet.scene.settings._asdict() | self.changes, StoredSettings
        ).settings()
        sheet.adjust(settings, self.undoable)


class Look(Edit):
    changes: dict[str, Any]

    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        view = msgspec.convert(msgspec.structs.asdict(workspace.view) | self.changes, View)
        if view.other:
            view.other.settings()
        workspace.view = view


class Rule(Edit):
    """Change how anchors are labelled."""

    changes: dict[
        Literal["positive_iou", "negative_iou", "threshold_rule", "best_anchor_rule"], float | bool
    ]

    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        workspace.preset = preset_for(
            workspace.preset, **{str(k): v for k, v in self.changes.items()}
        )


class Turn(Edit):
    """Go on to another lesson."""

    lesson: str

    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        if self.lesson in LESSONS and workspace.lesson:
            begin(workspace, self.lesson)


class Propose(Edit):
    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        if workspace.key == self.scene:
            open_proposals(workspace)


class Dismiss(Edit):
    """Close the message on screen, as any edit does."""

    def apply(self, sheet: Sheet, workspace: Workspace) -> None:
        workspace.error = ""


AnyEdit = (
    Add | Change | Remove | Clear | Undo | Redo | Reset | Scatter | Reread | Kind
    | Adjust | Look | Rule | Propose | Turn | Dismiss
)  # fmt: skip
