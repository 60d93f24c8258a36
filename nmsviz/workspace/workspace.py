"""Everything that one user has open."""

import threading
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Annotated, Literal

import msgspec

from nmsviz.anchors.presets import PRESETS, Preset
from nmsviz.core.dataset import Dataset
from nmsviz.demo.scenes import BUNDLED, DEFAULT, bundled_scene
from nmsviz.scene.opening import open_scene
from nmsviz.scene.scene import Scene
from nmsviz.workspace.sheet import Sheet

Key = tuple[str, int]  # a collection's id, and an image's number in it
Stop = Annotated[int, msgspec.Meta(ge=0, le=100)]


class View(msgspec.Struct, frozen=True):
    """What the viewer is looking at. The browser changes it; pictures and payloads follow."""

    name: Literal["result", "before", "compare", "steps"] = "result"
    compare: tuple[Stop, Stop] = (40, 60)
    truths: bool = False
    pair: tuple[int, int] | None = None  # box ids
    focus: int | None = None  # the id of a box to close in on
    level: int = -1  # all of them
    anchor: int | None = None
    cell: tuple[int, int, int] | None = None  # level, row, column


@dataclass(eq=False)
class Collection:
    """A bundled scene, or the images of one upload."""

    title: str
    images: dict[int, str]
    dataset: Dataset | None = None  # gone after a reload, which keeps the visited scenes only
    image: int = 0  # the one last shown


@dataclass(eq=False)
class Workspace:
    collections: dict[str, Collection] = field(
        default_factory=lambda: {
            key: Collection(b.title, {0: b.title}) for key, b in BUNDLED.items()
        }
    )
    sheets: dict[Key, Sheet] = field(default_factory=dict)
    current: str = DEFAULT
    launched: str = ""  # the collection named on the command line
    view: View = field(default_factory=View)
    preset: Preset = PRESETS["faster-rcnn"]
    error: str = ""

    id: str = field(default_factory=lambda: token_hex(8))
    acknowledged: int = 0  # the number of the browser's last edit that was applied
    restored: bool = False
    held: frozenset[str] = frozenset()  # pictures and backups that the browser already has
    # An interrupted script run can overlap with the next.
    lock: threading.RLock = field(default_factory=threading.RLock)

    @property
    def key(self) -> Key:
        return self.current, self.collections[self.current].image

    @property
    def scene(self) -> Scene:
        return self.sheet(self.key).scene

    def sheet(self, key: Key) -> Sheet:
        if key not in self.sheets:
            self.sheets[key] = Sheet(self.original(key))
        return self.sheets[key]

    def knows(self, key: Key) -> bool:
        return key[0] in self.collections and key[1] in self.collections[key[0]].images

    def can_reset(self, key: Key) -> bool:
        return key[0] in BUNDLED or self.collections[key[0]].dataset is not None

    def original(self, key: Key) -> Scene:
        dataset = self.collections[key[0]].dataset
        return bundled_scene(key[0]) if dataset is None else open_scene(dataset, key[1])

    def go_to(self, collection: str, image: int | None = None, focus: int | None = None) -> None:
        """Show a scene. If it cannot be opened, the one on screen stays."""
        image = self.collections[collection].image if image is None else image
        scene = self.sheet((collection, image)).scene
        self.current, self.collections[collection].image = collection, image
        truths = collection not in BUNDLED or not len(scene.candidates)
        self.view = msgspec.structs.replace(
            self.view, pair=None, cell=None, anchor=None, focus=focus, truths=truths
        )
