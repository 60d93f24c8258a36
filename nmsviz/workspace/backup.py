"""The copy of a workspace that the browser keeps, to outlive a reload or a server restart."""

from dataclasses import replace

import msgspec
import numpy as np

from nmsviz.anchors.presets import Preset
from nmsviz.core.boxes import Boxes, require_usable
from nmsviz.core.dataset import Source
from nmsviz.demo.lessons import LESSONS
from nmsviz.demo.scenes import BUNDLED
from nmsviz.scene.saved import StoredSettings
from nmsviz.scene.scene import Scene
from nmsviz.scene.view import View
from nmsviz.workspace.sheet import Sheet
from nmsviz.workspace.workspace import Collection, Key, Workspace


class StoredSheet(msgspec.Struct):
    """All of a scene but its picture and settings. Sent only when its token is new."""

    key: Key
    token: str
    edited: bool
    title: str
    image_title: str
    name: str
    size: tuple[float, float]
    sized: bool
    credit: str
    sources: tuple[Source, ...]
    names: tuple[str, ...]
    columns: dict[str, bytes]
    ids: bytes
    based_on: Key | None


class State(msgspec.Struct):
    """The small part, sent every time."""

    current: Key
    launched: str
    view: View
    preset: Preset
    settings: list[tuple[Key, StoredSettings]]
    tuning: StoredSettings
    lesson: str
    before_lesson: tuple[str, View, Preset]
    link: str  # what the address bar holds


def worth_keeping(workspace: Workspace) -> dict[Key, Sheet]:
    return {key: s for key, s in workspace.sheets.items() if s.edited or key[0] not in BUNDLED}


def store_state(workspace: Workspace, link: str = "") -> str:
    settings = [(key, StoredSettings.of(s.scene.settings)) for key, s in workspace.sheets.items()]
    state = State(
        workspace.key,
        workspace.launched,
        workspace.view,
        workspace.preset,
        settings,
        StoredSettings.of(workspace.tuning),
        workspace.lesson,
        workspace.before_lesson,
        link,
    )
    return msgspec.json.encode(state).decode()


def store_sheet(workspace: Workspace, key: Key) -> bytes:
    sheet, collection = workspace.sheets[key], workspace.collections[key[0]]
    scene = sheet.scene
    columns = {name: column.tobytes() for name, column in scene.boxes.columns().items()}
    return msgspec.msgpack.encode(StoredSheet(
        key, sheet.token, sheet.edited, collection.title, collection.images[key[1]], scene.name,
        (scene.width, scene.height), scene.sized, scene.credit, scene.sources,
        scene.boxes.names, columns, scene.ids.tobytes(), collection.based_on,
    ))  # fmt: skip


def restore(
    workspace: Workspace, stored_state: str, stored_sheets: list[bytes], reconnected: bool = False
) -> None:
    """Raises ValueError on a damaged backup, having restored what came before the damage."""
    for data in stored_sheets:
        _take(workspace, msgspec.msgpack.decode(data, type=StoredSheet))
    state = msgspec.json.decode(stored_state, type=State)
    # A link that is not this tab's own last address was pasted, and goes before what was here.
    pasted = workspace.linked not in ("", state.link) and not reconnected
    for key, settings in state.settings:
        if workspace.knows(key) and not (pasted and key == workspace.key):
            sheet = workspace.sheet(key)
            sheet.show(replace(sheet.scene, settings=settings.settings()))
    if pasted:
        return
    known = {*BUNDLED, *(key[0] for key, _ in state.settings)}
    if workspace.linked and workspace.current not in known:
        workspace.forget(workspace.current)  # the address only repeated what is now back
    workspace.preset, workspace.tuning, workspace.error = state.preset, state.tuning.settings(), ""
    if workspace.knows(state.current) and workspace.launched in ("", state.launched):
        workspace.go_to(*state.current)
        workspace.view, workspace.lesson = state.view, state.lesson
        workspace.before_lesson = state.before_lesson


def recover(workspace: Workspace, stored_sheets: list[bytes]) -> None:
    """Take in other tabs' scenes, oldest first, but none that was edited in this one."""
    own = {key for key, sheet in workspace.sheets.items() if sheet.edited}
    for data in stored_sheets:
        stored = msgspec.msgpack.decode(data, type=StoredSheet)
        if stored.key not in own and stored.key[0] not in LESSONS:
            _take(workspace, stored)
            workspace.go_to(*stored.key)


def _take(workspace: Workspace, stored: StoredSheet) -> None:
    scene, key = _scene(stored), stored.key
    if stored.based_on and workspace.knows(stored.based_on):
        images = {0: stored.image_title}
        workspace.collections[key[0]] = Collection(stored.title, images, based_on=stored.based_on)
        here = workspace.original(stored.based_on)
    elif workspace.knows(key):  # bundled or named on the command line: the picture is here
        here = workspace.sheet(key).scene
    else:
        forgotten = Collection(stored.title, {}, image=key[1], forgotten=True)
        workspace.collections.setdefault(key[0], forgotten).images[key[1]] = stored.image_title
        here = scene
    scene = replace(scene, picture=here.picture, settings=here.settings)
    workspace.sheets[key] = Sheet(scene, stored.edited, stored.token)


def _scene(stored: StoredSheet) -> Scene:
    columns = {
        name: np.frombuffer(stored.columns.get(name, b""), like.dtype).reshape(-1, *like.shape[1:])
        for name, like in Boxes.of([]).columns().items()
    }
    boxes, ids = Boxes(**columns, names=stored.names), np.frombuffer(stored.ids, np.int64)
    require_usable(boxes.xyxy, stored.name)
    known = (boxes.classes >= 0) & (boxes.classes < len(boxes.names))
    known &= (boxes.source >= -1) & (boxes.source < len(stored.sources))
    if len(ids) != len(boxes) or not (known & (boxes.truth | np.isfinite(boxes.scores))).all():
        raise ValueError("its columns do not agree")
    return Scene(
        stored.name,
        *stored.size,
        boxes,
        ids,
        stored.sources,
        sized=stored.sized,
        credit=stored.credit,
    )
