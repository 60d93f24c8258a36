"""The conversation with the viewer.

Streamlit can drop a message, so the browser numbers its edits and repeats all of them until a
reply acknowledges them. Large things travel only while the browser does not say that it has them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from nmsviz.core.errors import InputError
from nmsviz.demo.datasets import SIMULATED
from nmsviz.demo.lessons import LESSONS
from nmsviz.demo.scenes import BUNDLED
from nmsviz.render.captions import counted
from nmsviz.render.packet import pack
from nmsviz.render.payload import Payload
from nmsviz.workspace import backup, links
from nmsviz.workspace.edits import AnyEdit, Edit
from nmsviz.workspace.workspace import Workspace


class _Backup(msgspec.Struct):
    state: str
    sheets: list[bytes]
    reconnected: bool = False  # the page stayed open, so its address is not a pasted link


class _Message(msgspec.Struct):
    workspace: str
    edits: list[dict[str, Any]] = []
    held: frozenset[str] = frozenset()
    backup: _Backup | None = None
    earlier: list[bytes] = []  # other tabs' scenes, which the user has asked for


@contextmanager
def changing(workspace: Workspace) -> Iterator[None]:
    """Wrap whatever a user does: bad input becomes the message on screen."""
    with workspace.lock:
        workspace.error = ""
        try:
            yield
        except InputError as error:
            workspace.error = str(error)


def receive(workspace: Workspace, raw: object) -> None:
    try:
        message = msgspec.convert(raw, _Message)
    except msgspec.ValidationError:
        return
    if message.workspace != workspace.id:
        return  # meant for a session that has ended; the browser will offer its backup first
    with workspace.lock:
        workspace.held = message.held
        try:
            if message.backup and not workspace.restored:
                workspace.restored = True
                backup.restore(workspace, *msgspec.structs.astuple(message.backup))
            if message.earlier and not workspace.recovered:
                workspace.recovered = True
                backup.recover(workspace, message.earlier)
        except ValueError as error:
            workspace.error = f"Some of your earlier work could not be restored: {error}"
        fresh = [
            e
            for e in message.edits
            if isinstance(e.get("n"), int) and e["n"] > workspace.acknowledged
        ]
        if fresh:
            workspace.error = ""
        for edit in fresh:
            workspace.acknowledged = edit["n"]
            _apply(workspace, edit)


def _apply(workspace: Workspace, raw: dict[str, Any]) -> None:
    try:
        edit: Edit = msgspec.convert(raw, AnyEdit)
        if workspace.knows(edit.scene):
            edit.apply(workspace.sheet(edit.scene), workspace)
    except InputError as error:
        workspace.error = str(error)
    except msgspec.ValidationError as error:
        workspace.error = f"That change was not made: {error}."


def reply(workspace: Workspace, payload: Payload) -> bytes:
    """Call it under the lock that `payload` was made under."""
    meta, arrays = payload
    sheet, kept = workspace.sheet(workspace.key), backup.worth_keeping(workspace)
    scene, (link, link_note) = sheet.scene, links.link(workspace)
    if meta.get("picture") and scene.picture and scene.picture.digest not in workspace.held:
        arrays["picture"] = scene.picture.preview
    for key, other in kept.items():
        if other.token not in workspace.held:
            arrays[f"backup:{other.token}"] = backup.store_sheet(workspace, key)
    dataset = workspace.collections[workspace.current].dataset
    if dataset and dataset.problems and "notes" in meta:
        count = counted(len(dataset.problems), "row or file", "rows or files")
        meta["notes"].append(
            f"{count} of this dataset could not be read. The Audit page lists them."
        )
    if workspace.current in SIMULATED:
        meta["sources"] = []  # their layout is known
    meta |= {
        "workspace": workspace.id, "acknowledged": workspace.acknowledged,
        "restored": workspace.restored, "state": backup.store_state(workspace, link),
        "link": link, "linkNote": link_note,
        "backups": [other.token for other in kept.values()], "recovered": workspace.recovered,
        "edited": [other.token for at, other in kept.items() if other.edited and at[0] not in LESSONS],
        "key": workspace.key, "token": sheet.token, "view": msgspec.structs.asdict(workspace.view),
        "error": workspace.error,
        "canUndo": bool(sheet.past), "canRedo": bool(sheet.future),
        "canReset": sheet.edited and workspace.can_reset(workspace.key),
        "wantsPicture": scene.picture is None and workspace.current not in BUNDLED and not scene.credit,
    }  # fmt: skip
    return pack(meta, arrays)
