"""Everything that one user has open."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any, TypeVar, cast

import msgspec
import numpy as np

from nmsviz.anchors.network import Predictions
from nmsviz.anchors.presets import PRESETS, Preset
from nmsviz.core.dataset import Dataset, File
from nmsviz.demo.datasets import SIMULATED
from nmsviz.demo.lessons import LESSONS
from nmsviz.demo.scenes import BUNDLED, DEFAULT, bundled_scene
from nmsviz.render.captions import counted
from nmsviz.scene.opening import open_viewable
from nmsviz.scene.scene import Scene
from nmsviz.scene.view import View
from nmsviz.sources.detector import Detector
from nmsviz.sources.files import base_name
from nmsviz.suppression.settings import Settings
from nmsviz.workspace.sheet import Sheet

T = TypeVar("T")
_IDLE_SHEETS = 20
Key = tuple[str, int]  # a collection's id, and an image's number in it


@dataclass(eq=False)
class Collection:
    """A bundled scene, or the images of one upload."""

    title: str
    images: dict[int, str]
    dataset: Dataset | None = None  # gone after a reload, which keeps the visited scenes only
    image: int = 0  # the one last shown
    inputs: tuple[str | File, ...] = ()  # what it was opened from, and with which options
    options: dict[str, Any] = field(default_factory=dict)
    classes_agreed: bool = False  # the user has said how the candidates' classes are meant
    based_on: Key | None = None  # the bundled scene that a link changed
    forgotten: bool = False  # it is what a reload has left

    @classmethod
    def of(cls, title: str, dataset: Dataset) -> "Collection":
        images = dataset.images
        counts = np.bincount(dataset.image, minlength=len(images))
        rows = zip(images.names, images.splits, counts.tolist(), strict=True)
        names = {
            at: f"{split}/" * bool(split) + f"{base_name(name)} · {counted(count, 'box', 'boxes')}"
            for at, (name, split, count) in enumerate(rows)
        }
        pictured = np.array([file is not None for file in images.files])
        return cls(title, names, dataset, int((2 * pictured + (counts > 0)).argmax()))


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
    tuning: Settings = field(default_factory=lambda: Settings(score=0.25))  # the Tune page's
    detector: Detector | None = None
    network: Predictions | None = None  # the user's own RPN output
    error: str = ""
    lesson: str = ""
    last_lesson: str = ""
    before_lesson: tuple[str, View, Preset] = (DEFAULT, View(), PRESETS["faster-rcnn"])
    linked: str = ""  # the link that this session was opened with
    page: str = ""  # the one on show
    turn_to: str = ""  # a page to switch to
    _results: dict[str, tuple[object, Any]] = field(default_factory=dict)

    id: str = field(default_factory=lambda: token_hex(8))
    acknowledged: int = 0  # the number of the browser's last edit that was applied
    restored: bool = False  # this tab's backup has come
    recovered: bool = False  # other tabs' have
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

    def remember(self, name: str, inputs: object, compute: Callable[[], T]) -> T:
        """The last result of this name, if its inputs are the same. One each keeps memory bounded."""
        known = self._results.get(name)
        if known is None or known[0] != inputs:
            self._results.pop(name, None)
            known = self._results[name] = inputs, compute()
        return cast(T, known[1])

    def look(self, **changes: Any) -> None:
        self.view = msgspec.structs.replace(self.view, **changes)

    def retune(self, **changes: Any) -> None:
        self.tuning = self.tuning._replace(**changes)

    def unused(self, title: str) -> str:
        taken = {collection.title for collection in self.collections.values()}
        titles = (title if n == 1 else f"{title} ({n})" for n in range(1, len(taken) + 2))
        return next(title for title in titles if title not in taken)

    def offer(self, key: str) -> str:
        """Make a generated dataset or a lesson one of the collections."""
        if key in SIMULATED and key not in self.collections:
            title, make = SIMULATED[key]
            self.collections[key] = Collection.of(title, make())
        if key in LESSONS:
            self.collections.setdefault(key, Collection(key, {0: key}))
        return key

    def forget(self, key: str) -> None:
        self.current = DEFAULT if self.current == key else self.current
        del self.collections[key]
        self.sheets = {at: sheet for at, sheet in self.sheets.items() if at[0] != key}

    def open_box(self, collection: str, image: int, box: int | None, page: str = "") -> None:
        self.go_to(collection, image, box)
        self.turn_to = page

    def knows(self, key: Key) -> bool:
        self.offer(key[0])
        return key[0] in self.collections and key[1] in self.collections[key[0]].images

    def can_reset(self, key: Key) -> bool:
        return key[0] in BUNDLED or self.collections[key[0]].dataset is not None

    def original(self, key: Key) -> Scene:
        if key[0] in LESSONS:
            return LESSONS[key[0]].scene()
        dataset = self.collections[self.offer(key[0])].dataset
        return bundled_scene(key[0]) if dataset is None else open_viewable(dataset, key[1])

    def go_to(self, collection: str, image: int | None = None, focus: int | None = None) -> None:
        """Show a scene. If it cannot be opened, the one on screen stays."""
        image = self.collections[collection].image if image is None else image
        scene = self.sheet((collection, image)).scene
        self.current, self.collections[collection].image = collection, image
        # Images that were only looked at can be opened again, so they need not all be held.
        idle = [
            key
            for key, sheet in self.sheets.items()
            if self.collections[key[0]].dataset
            and not (sheet.edited or sheet.future or key == self.key)
        ]
        for key in idle[:-_IDLE_SHEETS]:
            del self.sheets[key]
        truths = collection not in BUNDLED or not len(scene.candidates)
        self.look(
            pair=None, cell=None, anchor=None, focus=focus, truths=truths, step=(0, 0), pixel=None
        )
