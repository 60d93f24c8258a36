"""What the viewer needs to colour anchors at any pair of thresholds."""

from typing import Any

import numpy as np

from nmsviz.anchors.assign import Assignment, Label, Reason
from nmsviz.anchors.coverage import shortfalls
from nmsviz.anchors.grid import Level
from nmsviz.anchors.presets import Preset
from nmsviz.anchors.rules import as_compared
from nmsviz.core.arrays import STOPS, Bytes, Ints
from nmsviz.render import captions
from nmsviz.render.payload import Payload, scene_payload
from nmsviz.scene.scene import Scene

# An anchor's code is how many slider stops its IoU reaches (0 to 101), plus BEST if it is a
# truth's best anchor; or FIXED plus its reason, where no threshold can change that.
FIXED, BEST = 110, 128
_UNMOVED = (Reason.SHAPE, Reason.NOT_CHOSEN, Reason.BORDER)


def anchor_payload(
    scene: Scene, found: Assignment, cell: tuple[int, int, int] | None, sampled: Ints | None = None
) -> Payload:
    """`cell` is a level, a row and a column, whose anchors are listed with their IoU."""
    meta, arrays = scene_payload(scene)
    preset, frame, grid = found.preset, found.frame, found.grid
    codes = _codes(found)
    # For each truth: the most stops that an anchor of its own reaches, and whether it has one
    # that is positive at any threshold.
    owned = np.flatnonzero((found.truth >= 0) & (codes % BEST < FIXED))
    reach = np.zeros(len(found.truths), np.uint8)
    np.maximum.at(reach, found.truth[owned], codes[owned] % BEST)
    always = found.positives.by_best_rule | (preset.rule != "iou")
    held = np.isin(np.arange(len(reach)), found.positives.owner[always])
    ids = scene.ids[scene.boxes.truth & ~scene.boxes.crowd]

    limits, taken = shortfalls(found)
    positives = np.unique(found.positives.anchor)
    arrays["codes"], arrays["positives"] = codes, positives.astype(np.int32)
    arrays["owners"] = ids[found.truth[positives]].astype(np.int32)
    for at, level in enumerate(grid.levels):
        for axis, (name, edges) in enumerate((("xs", level.xs), ("ys", level.ys))):
            continuous = edges + np.array([0, grid.extra])
            arrays[f"{name}{at}"] = (continuous - frame.offset[axis]) / frame.scale[axis]
    meta["notes"] += [*found.notes, *filter(None, [preset.caveat])]
    meta |= {
        "page": "anchors", "fixed": FIXED, "best": BEST, "byIou": preset.rule == "iou",
        "reasons": [
            {"name": reason.name, "label": reason.label.name.lower(), "words": full, "short": short}
            for reason, (full, short) in captions.REASONS.items()
        ],
        "possible": [reason.name for reason in _possible(preset)],
        "positive": round(preset.positive_iou * 100), "negative": round(preset.negative_iou * 100),
        "thresholdRule": preset.threshold_rule, "bestAnchorRule": preset.best_anchor_rule,
        "resizing": _resizing(scene, found),
        "resized": frame.resized, "levels": [_level(level, found) for level in grid.levels],
        "objects": {
            "ids": ids.tolist(), "bestIou": found.best_iou.tolist(),
            "reach": reach.tolist(), "held": held.tolist(),
            "limit": limits.tolist(), "taken": taken.tolist(),
        },
        "verdicts": captions.VERDICTS, "limits": list(captions.LIMITS.values()),
        "cell": _cell(found, cell, ids.tolist()) if cell else None,
    }  # fmt: skip
    if sampled is not None:
        left_out = found.labels != Label.IGNORED
        left_out[sampled] = False
        codes[left_out], arrays["sampled"] = FIXED + Reason.NOT_SAMPLED, sampled.astype(np.int32)
        meta["possible"].append(Reason.NOT_SAMPLED.name)
        meta["sample"] = {
            when: [int((labels == label).sum()) for label in (Label.POSITIVE, Label.NEGATIVE)]
            for when, labels in (("before", found.labels), ("after", found.labels[sampled]))
        }
    return meta, arrays


def _possible(preset: Preset) -> list[Reason]:
    if preset.rule != "iou":
        return [Reason.SHAPE, Reason.NOT_CHOSEN]
    by_iou = [Reason.THRESHOLD, Reason.BEST_ANCHOR, Reason.LOW_IOU, Reason.BETWEEN]
    return by_iou + [Reason.BORDER] * preset.ignore_border


def _codes(found: Assignment) -> Bytes:
    codes = np.full(len(found), bool(len(found.truths)), np.uint8)
    touched = np.flatnonzero(found.iou)
    codes[touched] = np.searchsorted(as_compared(STOPS, found.preset), found.iou[touched], "right")
    codes[found.positives.anchor[found.positives.by_best_rule]] |= BEST
    for reason in _UNMOVED:
        codes[found.reasons == reason] = FIXED + reason
    return codes


def _level(level: Level, found: Assignment) -> dict[str, Any]:
    """With the rectangle that its cells cover, in the image's pixels."""
    first = np.array([level.xs[0, 0].mean(), level.ys[0, 0].mean()]) + found.grid.extra / 2
    start = first - np.array(level.step) / 2
    cover = np.append(start, start + np.array(level.step) * (level.columns, level.rows))
    sizes = np.stack([np.diff(level.xs[:, 0])[:, 0], np.diff(level.ys[:, 0])[:, 0]], 1)
    return {
        "stride": level.stride, "first": level.first, "columns": level.columns, "rows": level.rows,
        "sizes": np.round(sizes + found.grid.extra).tolist(),
        "cover": found.frame.to_image(cover).tolist(),
    }  # fmt: skip


def _cell(found: Assignment, cell: tuple[int, int, int], ids: list[int]) -> dict[str, Any]:
    these = found.grid.in_cell(cell)
    owners = [ids[owner] if owner >= 0 else None for owner in found.truth[these].tolist()]
    return {"at": cell, "iou": found.iou[these].tolist(), "owners": owners}


def _resizing(scene: Scene, found: Assignment) -> str:
    frame = found.frame
    (width, height), padded = frame.resized, frame.padded
    padding = f" and pads it to {padded[0]}×{padded[1]}" * (padded != frame.resized)
    return (
        f"{found.preset.title} resizes the {scene.width:.0f}×{scene.height:.0f} image to "
        f"{width}×{height}{padding}. Every cell of a level then gets the same anchor shapes."
    )
