"""From every anchor to about 2,000 proposals, with the recall that each stage leaves."""

from dataclasses import dataclass

import numpy as np

from nmsviz.anchors.assign import Assignment
from nmsviz.anchors.coder import decode
from nmsviz.anchors.network import Predictions
from nmsviz.core.arrays import Floats, Ints, kernel
from nmsviz.core.overlap import FLOAT64, overlap
from nmsviz.suppression.greedy import nms
from nmsviz.suppression.ranking import best_first

NMS_IOU, KEPT = 0.7, 2000


@dataclass(frozen=True)
class Stage:
    name: str
    count: int
    found: int  # truths that some box of this stage matches


@dataclass(frozen=True, eq=False)
class Proposals:
    stages: list[Stage]
    boxes: Floats  # (N, 4) every anchor, decoded and clipped, in the network's pixels
    levels: Ints  # (N,) boxes compete only within a level
    entering: Ints  # the anchors that go into NMS, best first
    kept: Ints
    # For each truth, how many boxes it takes to find it, best first; more than there are if none.
    needed_with_nms: Ints
    needed_without: Ints


def propose(found: Assignment, said: Predictions, match_iou: float = 0.5) -> Proposals:
    """With the settings for training: py-faster-rcnn's under the extra pixel, else torchvision's."""
    extra, frame = found.preset.extra, found.frame
    decoded = decode(said.offsets, found.anchors, extra)
    corner = np.array(frame.offset * 2)
    boxes = decoded.clip(corner, corner + np.array(frame.resized * 2) - extra)
    spans = [level.span for level in found.grid.levels]
    levels = np.repeat(np.arange(len(spans)), [span.stop - span.start for span in spans])
    stages: list[Stage] = []

    def needed(these: Floats) -> Ints:
        return _needed(these, found.truths, match_iou, extra)

    def record(name: str, these: Floats) -> None:
        stages.append(Stage(name, len(these), int((needed(these) <= len(these)).sum())))

    def large(anchors: Ints) -> Ints:
        sides = boxes[anchors, 2:] - boxes[anchors, :2] + extra
        anchors = np.compress(
            sides.min(axis=1) >= (16 * frame.scale[0] if extra else 1e-3), anchors
        )
        record("Drop small", boxes[anchors])
        return anchors

    def best(anchors: Ints, count: int) -> Ints:
        return np.asarray(anchors[best_first(said.logits[anchors])[:count]])

    record("Decode", decoded)
    if extra:
        record("Clip", boxes)
        entering = best(large(np.arange(len(found))), 12_000)
        record("Top 12,000", boxes[entering])
    else:  # torchvision picks first, and on each level apart
        picked = np.concatenate([best(np.arange(s.start, s.stop), KEPT) for s in spans])
        record("Top 2,000 a level", decoded[picked])
        record("Clip", boxes[picked])
        entering = best(large(picked), len(picked))
    survivors = entering[
        nms(
            boxes[entering], -np.arange(len(entering)), NMS_IOU,
            classes=levels[entering], like="classic" if extra else "torchvision",
        )
    ]  # fmt: skip
    record(f"NMS at {NMS_IOU}", boxes[survivors])
    kept = survivors[:KEPT]
    record(f"Top {KEPT:,}", boxes[kept])
    return Proposals(
        stages, boxes, levels, entering, kept, needed(boxes[kept]), needed(boxes[entering])
    )


@kernel
def _needed(boxes: Floats, truths: Floats, match_iou: float, extra: float) -> Ints:
    needed = np.full(len(truths), len(boxes) + 1)
    for g in range(len(truths)):
        truth = (truths[g, 0], truths[g, 1], truths[g, 2], truths[g, 3])
        for i in range(len(boxes)):
            if boxes[i, 0] > truth[2] + extra or boxes[i, 2] + extra < truth[0]:
                continue
            box = (boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3])
            if overlap(box, truth, extra, FLOAT64, False) >= match_iou:
                needed[g] = i + 1
                break
    return needed
