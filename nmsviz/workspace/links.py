"""The state of a page as a link: `?s=VERSION.DATA`, where DATA is deflated JSON in Base64."""

import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import replace
from hashlib import sha256
from typing import Annotated, Any

import msgspec
import numpy as np

from nmsviz.anchors.presets import PRESETS, Preset, preset_for
from nmsviz.core.boxes import Boxes
from nmsviz.core.errors import InputError
from nmsviz.demo.datasets import SIMULATED
from nmsviz.demo.lessons import LESSONS
from nmsviz.demo.scenes import BUNDLED
from nmsviz.scene.saved import StoredSettings
from nmsviz.scene.scene import Scene
from nmsviz.scene.view import Id, View
from nmsviz.sources.files import base_name
from nmsviz.workspace.edits import Box, Number
from nmsviz.workspace.sheet import Sheet
from nmsviz.workspace.workspace import Collection, Key, Workspace

VERSION, LONGEST = 1, 6000  # many servers and proxies refuse addresses of 8 kB
_MOST_BOXES, _MOST_BYTES = 400, 200_000
Side = Annotated[float, msgspec.Meta(ge=1, le=1e8)]


class _Shared(msgspec.Struct, omit_defaults=True):
    scene: Key | None = None  # one that every copy of nmsviz has
    needs: str = ""  # else, the name of the sender's
    size: tuple[Side, Side] = (800, 560)
    removed: list[Id] = []
    # Boxes drawn or changed: id, corners, score (none for a truth), class, whether simulated.
    boxes: list[tuple[Id, Box, Number | None, str, bool]] = []
    dropped: bool = False  # there were too many of those
    settings: StoredSettings = msgspec.field(default_factory=StoredSettings)
    tuning: StoredSettings | None = None
    view: View = msgspec.field(default_factory=View)
    preset: dict[str, Any] = {}
    lesson: str = ""


def link(own: Workspace) -> tuple[str, str]:
    """The link's `s`, and what the sender should know about it."""
    scene, key = own.scene, own.collections[own.current].based_on or own.key
    common = key[0] in (*BUNDLED, *SIMULATED, *LESSONS)
    base, usual = own.original(key) if common else None, PRESETS[own.preset.name]
    shared = _Shared(
        key if common else None,
        "" if common else scene.name[:80],
        (max(scene.width, 1), max(scene.height, 1)),
        settings=StoredSettings.of(scene.settings),
        view=own.view,
        lesson=own.lesson,
        tuning=StoredSettings.of(own.tuning) if own.page == "Tune" else None,
        preset={
            name: value
            for name, value in vars(own.preset).items()
            if name == "name" or value != vars(usual)[name]
        },
    )
    drawn = _differing(scene, base)
    removed = (
        np.setdiff1d(base.ids, scene.ids).tolist() if base and base.boxes is not scene.boxes else []
    )
    if len(drawn) <= _MOST_BOXES:
        boxes = scene.boxes[drawn]
        scores = [
            None if truth else score
            for truth, score in zip(boxes.truth, boxes.scores.tolist(), strict=True)
        ]
        rows = zip(
            scene.ids[drawn].tolist(),
            boxes.xyxy.tolist(),
            scores,
            boxes.labels,
            boxes.simulated.tolist(),
            strict=True,
        )
        text = _encoded(msgspec.structs.replace(shared, boxes=list(rows), removed=removed))
    if len(drawn) > _MOST_BOXES or len(text) > LONGEST:
        shared.dropped = True
        text = _encoded(shared)
    notes = ["It leaves out your own files: send those too, or export the offline page."] * (
        not common
    )
    notes += [
        "Your edits are too many for a link: export the scene to pass them on."
    ] * shared.dropped
    return text, " ".join(notes)


def _differing(scene: Scene, base: Scene | None) -> Any:
    """The boxes that are not as in `base`. Of the user's own scenes, only those that they drew."""
    if base is None:
        return np.flatnonzero((scene.ids < 0) | (scene.boxes.simulated & (scene.boxes.source < 0)))
    if base.boxes is scene.boxes or not len(base.ids):
        return np.arange(len(scene.ids) * (base.boxes is not scene.boxes))
    at = base.ids.searchsorted(scene.ids).clip(max=len(base.ids) - 1)
    old, new = base.boxes[at], scene.boxes
    same = (
        (base.ids[at] == scene.ids)
        & (old.xyxy == new.xyxy).all(axis=1)
        & (old.labels == new.labels)
    )
    return np.flatnonzero(
        ~(same & (old.truth == new.truth) & ((old.scores == new.scores) | new.truth))
    )


def _encoded(shared: _Shared) -> str:
    return f"{VERSION}." + urlsafe_b64encode(
        zlib.compress(msgspec.json.encode(shared), 9)
    ).decode().rstrip("=")


def follow(own: Workspace, text: str) -> None:
    """Raises `InputError` before anything has changed."""
    version, _, data = text.partition(".")
    try:
        if version.isdecimal() and len(version) < 5 and int(version) > VERSION:
            raise InputError(
                "This link is from a newer nmsviz, so the usual scene is shown. "
                "Update nmsviz to open it."
            )
        if version != str(VERSION) or len(text) > 2 * LONGEST:
            raise ValueError
        inflater = zlib.decompressobj()
        content = inflater.decompress(urlsafe_b64decode(data + "==="), _MOST_BYTES)
        shared = msgspec.json.decode(content if inflater.eof else b"", type=_Shared)
        settings, tuning = shared.settings.settings(), shared.tuning and shared.tuning.settings()
        usual = vars(preset_for(str(shared.preset.get("name", own.preset.name))))
        preset = msgspec.convert(usual | shared.preset, Preset)
        common = (*BUNDLED, *SIMULATED, *LESSONS)
        if (
            shared.scene and not (shared.scene[0] in common and own.knows(shared.scene))
        ) or shared.lesson not in ("", *LESSONS):
            raise ValueError
        if shared.view.other:
            shared.view.other.settings()
    except (ValueError, zlib.error, RecursionError, OverflowError) as error:
        if "newer" in str(error):
            raise
        raise InputError(
            "This link is damaged or too long, so the usual scene is shown. Ask for it again."
        ) from None

    # Files named on the command line are there for everybody.
    served = own.collections[own.launched].dataset if own.launched in own.collections else None
    names = [base_name(name) for name in served.images.names] if served else []
    if not shared.scene and names.count(shared.needs) == 1:
        shared.scene = own.launched, names.index(shared.needs)
    empty = Scene(shared.needs, *shared.size, Boxes.of([]), np.empty(0, np.int64))
    scene = own.original(shared.scene) if shared.scene else empty
    if shared.boxes or shared.removed:
        ids, corners, scores, labels, simulated = (
            list[Any](row[k] for row in shared.boxes) for k in range(5)
        )
        drawn = Boxes.of(corners, np.array(scores, float), labels, simulated=simulated)
        scene = scene.without(np.isin(scene.ids, [*shared.removed, *ids])).with_boxes(
            drawn, np.array(ids, np.int64)
        )
        # Back in their old places, and with ids that this browser will not hand out again.
        order = np.where(scene.ids < 0, 2**31 - scene.ids, scene.ids).argsort(kind="stable")
        scene = replace(
            scene,
            boxes=scene.boxes[order],
            ids=np.where(scene.ids < 0, 2**30 - scene.ids % 2**29, scene.ids)[order],
        )
    key = shared.scene
    if key is None or ((shared.boxes or shared.removed) and not shared.lesson):
        key, title = (sha256(text.encode()).hexdigest(), 0), "From a link"
        own.collections[key[0]] = Collection(title, {0: title}, based_on=shared.scene)
    own.sheets[key] = Sheet(replace(scene, settings=settings))
    if shared.lesson:
        own.before_lesson = own.current, own.view, own.preset
    own.go_to(*key)
    own.view, own.preset, own.lesson, own.tuning = (
        shared.view,
        preset,
        shared.lesson,
        (tuning or own.tuning)._replace(method="greedy"),
    )
    notes = [
        f"This link needs the sender’s files for {shared.needs}: ask for them, and drop them here."
    ] * (not shared.scene)
    own.error = " ".join(
        notes + ["The sender’s edits were too many for a link, and are left out."] * shared.dropped
    )
