"""What newly opened files do to a workspace. Nothing that is open is ever replaced."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from hashlib import sha256
from typing import Any

import numpy as np

from nmsviz.anchors import network
from nmsviz.core.dataset import Dataset, File
from nmsviz.core.progress import Progress, silent
from nmsviz.demo.datasets import SIMULATED
from nmsviz.demo.scenes import BUNDLED
from nmsviz.scene.opening import merged, open_scene, open_viewable, with_picture
from nmsviz.scene.scene import Scene
from nmsviz.sources.album import Album
from nmsviz.sources.detecting import detect
from nmsviz.sources.detector import Detector
from nmsviz.sources.files import base_name, common_folder, in_memory, suffix
from nmsviz.sources.load import load
from nmsviz.sources.naming import stem
from nmsviz.sources.pictures import SUFFIXES, Picture
from nmsviz.sources.sizes import measured
from nmsviz.workspace.sheet import Sheet
from nmsviz.workspace.workspace import Collection, Workspace

Inputs = tuple[str | File, ...]


def open_files(workspace: Workspace, files: Sequence[File], progress: Progress = silent) -> None:
    """Raises `InputError` before anything has changed."""
    if networks := [file for file in files if suffix(file.name) == ".npz"]:
        said = network.read(networks[0])
        if others := [file for file in files if file not in networks]:
            open_files(workspace, others)
        workspace.network, workspace.turn_to = said, "Anchors"
        return workspace.look(stage="proposals", whole=False)
    dataset = load(*files, progress=progress)
    if len(dataset.images) <= 1 and workspace.page != "Audit":
        dataset.require_sound()  # one image's result would be wrong; a dataset still has its use
    key = _digest(files)
    inputs: Inputs = tuple(files)
    if workspace.detector and any(dataset.images.files) and dataset.boxes.truth.all():
        inputs, dataset, workspace.error = with_detections(
            workspace.detector, inputs, dataset, progress
        )
        open_dataset(workspace, dataset, key, inputs)
        return workspace.sheet(workspace.key).rebase(_with_usual_cut)
    if workspace.page != "Audit" and _complete(workspace, dataset, inputs, key, progress):
        return
    if key not in workspace.collections and workspace.current not in (*BUNDLED, *SIMULATED):
        only_pictures, no_pictures = not dataset.sources, not any(dataset.images.files)
        if only_pictures and _add_pictures(workspace, dataset):
            return
        alone = (
            len(dataset.images) == 1 or len(workspace.collections[workspace.current].images) == 1
        )
        joins = no_pictures and alone and workspace.page != "Audit"
        if (
            joins
            and dataset.saved is None
            and not dataset.problems
            and _add_boxes(workspace, dataset, key)
        ):
            return
    open_dataset(workspace, dataset, key, tuple(files))


def _digest(files: Sequence[File]) -> str:
    digest = sha256()
    for file in sorted(files, key=lambda file: file.name):
        digest.update(file.name.encode("utf-8", "replace") + sha256(file.read()).digest())
    return digest.hexdigest()


def _complete(
    workspace: Workspace, new: Dataset, inputs: Inputs, key: str, progress: Progress
) -> bool:
    """Open the truths of many images with candidates that came before or after them.

    Another model's candidates open beside the same truths, as a collection of their own.
    """
    current = workspace.collections[workspace.current]
    old, options = current.dataset, dict[str, Any]()
    if not (old and current.inputs and len(old.images) > 1 and len(new.boxes)):
        return False
    kinds = [set(np.unique(dataset.boxes.truth).tolist()) for dataset in (old, new)]
    if kinds == [{True, False}, {False}]:
        scored, plain = (
            {old.sources[at].file for at in np.unique(old.boxes.source[these]).tolist()}
            for these in (~old.boxes.truth, old.boxes.truth)
        )
        earlier = {*current.options.get("without", ()), *(scored - plain)}
        options["without"] = tuple(sorted(earlier - {file.name for file in new.files}))
    elif kinds not in ([{True}, {False}], [{False}, {True}]):
        return False
    both = load(*current.inputs, *inputs, progress=progress, **options)
    if len(both.images) >= len(old.images) + len(new.images) and workspace.page != "Tune":
        return False
    key = sha256((workspace.current + key).encode()).hexdigest()
    open_dataset(
        workspace,
        both,
        key,
        current.inputs + inputs,
        base_name(new.sources[0].file) if len(new.sources) == 1 else "",
    )
    workspace.collections[key].options = options
    return True


def with_detections(
    detector: Detector, inputs: Inputs, dataset: Dataset, progress: Progress
) -> tuple[Inputs, Dataset, str]:
    """The inputs and the dataset with the model's candidates added, and a message on any failures."""
    content, _, failures = detect(detector, dataset, 0.001, progress)
    beside = "/".join(
        filter(None, (common_folder(dataset.files), f"{detector.name} candidates.json"))
    )
    inputs += (in_memory(beside, content),)
    message = (
        f"The model failed on {len(failures):,} of the pictures. {failures[0]}" if failures else ""
    )
    return inputs, load(*inputs), message


def _with_usual_cut(scene: Scene) -> Scene:
    return replace(scene, settings=scene.settings._replace(score=0.25))


def reopen(workspace: Workspace, key: str, changes: dict[str, Any]) -> None:
    """Read a collection's files with other options. Edits stay with the reading they were made in."""
    old = workspace.collections[key]
    options = {name: value for name, value in (old.options | changes).items() if value is not None}
    dataset, new = (
        load(*old.inputs, **options),
        key[:64] + "".join(map(str, sorted(options.items()))),
    )
    if not any(sheet.edited for (owner, _), sheet in workspace.sheets.items() if owner == key):
        workspace.forget(key)
    open_dataset(workspace, dataset, new, old.inputs)
    workspace.collections[new].options = options


def open_dataset(
    workspace: Workspace, dataset: Dataset, key: str, inputs: Inputs = (), name: str = ""
) -> None:
    """Show a dataset. Opening the same one again brings back its edits, and its photos."""
    images = dataset.images
    if not len(images):
        return workspace.go_to("blank")
    known, collection = workspace.collections.get(key), Collection.of("", dataset)
    first = known.image if known else collection.image
    scene = _shown(open_scene(dataset, 0)) if len(images) == 1 else open_viewable(dataset, first)
    one_file = dataset.sources[0].file if len(dataset.sources) == 1 else ""
    name = name or base_name(one_file or common_folder(dataset.files)).strip(".")
    title = f"{name or '/'.join(dataset.formats) or 'Pictures'}: {len(images):,} images"
    title = scene.name if len(images) == 1 else title
    collection.title = known.title if known else workspace.unused(title)
    workspace.collections[key], collection.inputs = collection, inputs
    for (owner, image), sheet in workspace.sheets.items():
        if owner == key and sheet.scene.picture is None:
            _attach(sheet, open_viewable(dataset, image).picture)
    workspace.sheets.setdefault((key, first), Sheet(scene))
    return workspace.go_to(key, first)


def _shown(scene: Scene) -> Scene:
    """Decode the picture now, so that a damaged one is refused before anything changes."""
    if scene.picture:
        _ = scene.picture.preview
    return scene


def _attach(sheet: Sheet, picture: Picture | None) -> None:
    if picture:
        _ = picture.preview
        sheet.rebase(partial(with_picture, picture=picture))


def _add_pictures(workspace: Workspace, new: Dataset) -> bool:
    """Put pictures under the open boxes that lack them."""
    collection = workspace.collections[workspace.current]
    files, old = [*filter(None, new.images.files)], collection.dataset
    album = Album(files)

    def picture_of(image: int, name: str) -> File | None:
        if old is None:
            return album.find(name)
        beside = "".join(old.images.labels[image][:1])
        return album.find(old.images.names[image], beside, old.images.splits[image])

    waiting = {
        image: sheet for (owner, image), sheet in workspace.sheets.items()
        if owner == workspace.current and sheet.scene.picture is None
    }  # fmt: skip
    found = {
        at: file for at, sheet in waiting.items() if (file := picture_of(at, sheet.scene.name))
    }
    if not found and len(files) == 1 and len(collection.images) == 1 and waiting:
        scene, file = workspace.scene, files[0]
        picture = Picture.of(file)
        if not scene.sized or {scene.width, scene.height} == {picture.width, picture.height}:
            found = {collection.image: file}
    for image, file in found.items():
        _attach(waiting[image], Picture.of(file))
    if old and len(collection.images) > 1:
        filled = tuple(file or picture_of(at, "") for at, file in enumerate(old.images.files))
        if filled != old.images.files:
            pictured = replace(
                old, images=replace(old.images, files=filled), files=old.files + new.files
            )
            collection.dataset, collection.inputs = (
                measured(pictured),
                collection.inputs + new.files,
            )
            workspace.go_to(
                workspace.current,
                next(at for at, f in enumerate(filled) if f is not old.images.files[at]),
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
