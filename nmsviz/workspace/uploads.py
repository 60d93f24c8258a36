"""What newly opened files do to a workspace. Nothing that is open is ever replaced."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

import numpy as np

from nmsviz.anchors import network
from nmsviz.core.dataset import Dataset, File
from nmsviz.demo.scenes import BUNDLED
from nmsviz.scene.opening import merged, open_scene, with_picture
from nmsviz.scene.scene import Scene
from nmsviz.sources.catalogue import stem
from nmsviz.sources.files import base_name, suffix
from nmsviz.sources.load import load
from nmsviz.sources.pictures import SUFFIXES, Picture
from nmsviz.workspace.sheet import Sheet
from nmsviz.workspace.workspace import Collection, Workspace


def open_files(workspace: Workspace, files: Sequence[File]) -> None:
    """Raises `InputError` before anything has changed."""
    if networks := [file for file in files if suffix(file.name) == ".npz"]:
        said = network.read(networks[0])
        if others := [file for file in files if file not in networks]:
            open_files(workspace, others)
        workspace.network, workspace.turn_to = said, "Anchors"
        return workspace.look(stage="proposals", whole=False)
    dataset = load(*files)
    dataset.require_sound()
    digest = sha256()
    for file in sorted(files, key=lambda file: file.name):
        digest.update(file.name.encode("utf-8", "replace") + sha256(file.read()).digest())
    key = digest.hexdigest()
    if key not in workspace.collections and workspace.current not in BUNDLED:
        only_pictures, no_pictures = not dataset.sources, not any(dataset.images.files)
        if only_pictures and _add_pictures(workspace, dataset):
            return
        if no_pictures and dataset.saved is None and _add_boxes(workspace, dataset, key):
            return
    open_dataset(workspace, dataset, key)


def open_dataset(workspace: Workspace, dataset: Dataset, key: str) -> None:
    """Show a dataset. Opening the same one again brings back its edits, and its photos."""
    images = dataset.images
    if not len(images):
        return workspace.go_to("blank")
    known, collection = workspace.collections.get(key), Collection.of("", dataset)
    first = known.image if known else collection.image
    scene = _shown(open_scene(dataset, first))
    main = (
        base_name(dataset.sources[0].file)
        if len(dataset.sources) == 1
        else "/".join(dataset.formats)
    )
    title = scene.name if len(images) == 1 else f"{main or 'Pictures'}: {len(images):,} images"
    collection.title = known.title if known else workspace.unused(title)
    workspace.collections[key] = collection
    for (owner, image), sheet in workspace.sheets.items():
        if owner == key and sheet.scene.picture is None:
            _attach(sheet, open_scene(dataset, image).picture)
    workspace.sheets.setdefault((key, first), Sheet(scene))
    return workspace.go_to(key, first)


def _shown(scene: Scene) -> Scene:
    """Decode the picture now, so that a damaged one is refused before anything changes."""
    if scene.picture:
        _ = scene.picture.preview
    return scene


def _attach(sheet: Sheet, picture: Picture | None) -> None:
    if picture:
        sheet.show(_shown(with_picture(sheet.scene, picture)))
        for history in (sheet.past, sheet.future):
            history[:] = [(with_picture(scene, picture), flag) for scene, flag in history]


def _add_pictures(workspace: Workspace, new: Dataset) -> bool:
    """Put pictures under the open boxes that lack them."""
    collection = workspace.collections[workspace.current]
    files = {stem(file.name): file for file in new.images.files if file}
    waiting = {
        image: sheet for (owner, image), sheet in workspace.sheets.items()
        if owner == workspace.current and sheet.scene.picture is None
    }  # fmt: skip
    found = {
        image: file
        for image, sheet in waiting.items()
        if (file := files.get(stem(sheet.scene.name)))
    }
    if not found and len(files) == 1 and len(collection.images) == 1 and waiting:
        scene, file = workspace.scene, next(iter(files.values()))
        picture = Picture.of(file)
        if not scene.sized or {scene.width, scene.height} == {picture.width, picture.height}:
            found = {collection.image: file}
    for image, file in found.items():
        _attach(waiting[image], Picture.of(file))
    if collection.dataset and len(collection.images) > 1:
        old = collection.dataset.images
        filled = tuple(
            f or files.get(stem(name)) for f, name in zip(old.files, old.names, strict=True)
        )
        if filled != old.files:
            collection.dataset = replace(collection.dataset, images=replace(old, files=filled))
            workspace.go_to(
                workspace.current, next(at for at, f in enumerate(filled) if f is not old.files[at])
            )
            return True
    return bool(found)


def _add_boxes(workspace: Workspace, new: Dataset, key: str) -> bool:
    """Lay boxes on the user's open picture, if they can be about it."""
    sheet = workspace.sheet(workspace.key)
    scene, names = sheet.scene, new.images.names
    image = next((at for at, name in enumerate(names) if stem(name) == stem(scene.name)), None)
    if image is None:
        if len(names) != 1 or (suffix(names[0]) in SUFFIXES and len(scene.boxes)):
            return False
        image = 0
    other = open_scene(new, image)
    from_files = scene.boxes.truth[scene.boxes.source >= 0]
    if np.isin(other.boxes.truth, from_files).any():
        # A second set of the same kind is a scene of its own, on the same picture.
        open_dataset(workspace, new, key)
        workspace.go_to(key, image)
        _attach(workspace.sheet(workspace.key), scene.picture)
    else:
        sheet.commit(merged(scene, other))
    return True
