"""One training step of a region proposal network on the scene, computed as far as it is looked at."""

from dataclasses import replace
from secrets import token_hex

import numpy as np

from nmsviz.anchors import network, proposals
from nmsviz.anchors.assign import Assignment
from nmsviz.anchors.presets import PRESETS
from nmsviz.anchors.sample import sample
from nmsviz.core.boxes import Boxes
from nmsviz.core.errors import InputError
from nmsviz.render.anchor_payload import anchor_payload
from nmsviz.render.payload import Payload
from nmsviz.render.rpn_payload import loss_part, network_part, proposals_part
from nmsviz.suppression.settings import Settings
from nmsviz.workspace.sheet import Sheet
from nmsviz.workspace.workspace import Collection, Workspace

_LEGIBLE = 150


def payload(own: Workspace) -> Payload:
    view, scene, found = own.view, own.scene, _assignment(own)
    sampled = None
    if view.stage in ("sample", "loss"):
        sampled = sample(found, np.random.default_rng(view.seed))
    meta, arrays = anchor_payload(scene, found, view.cell, sampled)
    if view.stage not in ("grid", "labels") and not own.preset.name.startswith("faster-rcnn"):
        meta["notes"] = [
            f"{own.preset.title} has no RPN. This is what one would do with its anchors."
        ]
    if view.stage in ("loss", "proposals"):
        said = _predictions(own, found)
        meta["network"] = network_part(found, said, own.network)
        if sampled is not None:
            meta["loss"] = loss_part(found, sampled, said, view.weighting, view.anchor, view.cell)
        else:
            meta["proposals"], more = proposals_part(found, _proposals(own, found))
            arrays |= more
    return meta, arrays


def open_proposals(own: Workspace) -> None:
    """A new scene, whose candidates are the boxes that enter the RPN's NMS."""
    scene, found = own.scene, _assignment(own)
    said, made = _predictions(own, found), _proposals(own, found)
    strides = found.preset.strides
    names = [f"stride {stride}" for stride in strides] if len(strides) > 1 else ["proposal"]
    candidates = Boxes.of(
        found.on_image(made.boxes[made.entering]), said.scores[made.entering],
        map(names.__getitem__, made.levels[made.entering].tolist()), simulated=not said.file,
    )  # fmt: skip
    scene = scene.without(~scene.boxes.truth).with_boxes(candidates)
    # All of them would hide the picture; the score slider lets the rest in.
    cut = float(np.floor(100 * candidates.scores[:_LEGIBLE].min(initial=1)) / 100)
    settings = Settings(proposals.NMS_IOU, score=cut, cap=proposals.KEPT)
    scene = replace(scene, settings=settings, credit="")
    key, title = token_hex(8), own.unused(f"Proposals on {scene.name}")
    own.collections[key], own.sheets[key, 0] = Collection(title, {0: title}), Sheet(scene)
    own.go_to(key)
    own.turn_to = "Explore"


def _assignment(own: Workspace) -> Assignment:
    scene = own.scene
    version = (scene.boxes, scene.width, scene.height, own.preset)
    try:
        return own.remember("assignment", version, lambda: scene.assign(own.preset))
    except InputError as error:  # settings that suited the last image can be too many for this one
        own.error, own.preset = str(error), PRESETS[own.preset.name]
        return scene.assign(own.preset)


def _predictions(own: Workspace, found: Assignment) -> network.Predictions:
    if own.network and len(own.network.logits) == len(found):
        return own.network
    quality, rng = own.view.quality / 100, np.random.default_rng([own.view.seed, 1])
    version = (found, quality, own.view.seed)
    return own.remember("network", version, lambda: network.simulate(found, quality, rng))


def _proposals(own: Workspace, found: Assignment) -> proposals.Proposals:
    inputs = found, _predictions(own, found), own.view.match / 100
    return own.remember("proposals", inputs, lambda: proposals.propose(*inputs))
