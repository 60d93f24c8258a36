"""A scene with its history."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from secrets import token_hex

from nmsviz.scene.scene import Scene
from nmsviz.suppression.settings import Settings

# Undo reaches back this many boxes in all, so that large scenes cannot fill the memory.
_HISTORY_BOXES = 2_000_000


@dataclass(eq=False)
class Sheet:
    scene: Scene
    edited: bool = False
    # Names these boxes in the browser's backup; changes whenever they do.
    token: str = field(default_factory=lambda: token_hex(8))
    # Each scene comes with whether its settings belong to the step, as an applied remedy's do.
    past: list[tuple[Scene, bool]] = field(default_factory=list)
    future: list[tuple[Scene, bool]] = field(default_factory=list)
    gesture: int | None = None

    def commit(self, scene: Scene, gesture: int | None = None) -> None:
        """Take one undoable step. Steps of one gesture, such as a drag, undo together."""
        if gesture is None or gesture != self.gesture:
            self.past.append((self.scene, scene.settings != self.scene.settings))
            del self.past[: -min(max(_HISTORY_BOXES // (len(scene.boxes) + 1), 20), 1000)]
        self.future.clear()
        self.gesture = gesture
        self.show(scene)

    def show(self, scene: Scene) -> None:
        if scene.boxes is not self.scene.boxes:
            self.edited, self.token = True, token_hex(8)
        self.scene = scene

    def adjust(self, settings: Settings, undoable: bool = False) -> None:
        (self.commit if undoable else self.show)(self.scene.under(settings))

    def rebase(self, change: Callable[[Scene], Scene]) -> None:
        """Change the scene and all its history, as no step to undo and no edit."""
        edited = self.edited
        self.show(change(self.scene))
        self.edited = edited
        for history in (self.past, self.future):
            history[:] = [(change(scene), flag) for scene, flag in history]

    def travel(self, back: bool) -> None:
        """Undo or redo."""
        source, target = (self.past, self.future) if back else (self.future, self.past)
        if source:
            scene, with_settings = source.pop()
            target.append((self.scene, with_settings))
            self.gesture = None
            self.show(scene if with_settings else replace(scene, settings=self.scene.settings))
