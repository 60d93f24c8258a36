"""`nms` and `sweep` beside torchvision, OpenCV, lsnms and powerboxes."""

import time
from functools import partial

import cv2
import lsnms
import numpy as np
import powerboxes
import torch
import torchvision

import nmsviz
from benchmarks.common import clustered, ms, report, seconds


def peers(boxes, scores):
    """Each peer as a function of the threshold, its input already in the form it prefers."""
    tensors = torch.tensor(boxes, dtype=torch.float32), torch.tensor(scores, dtype=torch.float32)
    xywh, scores32 = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]), scores.astype("f4")
    positive = boxes - boxes.min()
    return {
        "torchvision": lambda t: torchvision.ops.nms(*tensors, t),
        "OpenCV": lambda t: cv2.dnn.NMSBoxes(xywh, scores32, 0.0, t),
        "lsnms": lambda t: lsnms.nms(positive, scores, t, 0.0),
        "powerboxes": lambda t: powerboxes.nms(boxes, scores, t, 0.0),
        "powerboxes R-tree": lambda t: powerboxes.rtree_nms(boxes, scores, t, 0.0),
    }


def compare(what, boxes, scores, iou, target, only=None):
    ours = nmsviz.nms(boxes, scores, iou)
    times = {}
    for name, peer in peers(boxes, scores).items():
        if only in (None, name):
            assert abs(len(peer(iou)) - len(ours)) <= len(ours) / 1000, f"{name} disagrees"
            times[name] = seconds(partial(peer, iou))
    mine, best = seconds(partial(nmsviz.nms, boxes, scores, iou)), min(times, key=times.get)
    detail = f"{ms(mine)}; {best} {ms(times[best])}"
    report(f"`nms`, {what}, at {iou}", detail, times[best] / mine, at_least=target)
    return best


def awkward(count):
    """Shapes that a spatial index likes least."""
    rng = np.random.default_rng(1)
    at = np.arange(count)[:, None]
    pile = np.array([100, 100, 300, 300]) + rng.normal(0, 12, (count, 4))
    yield "one pile", pile
    yield "six piles", pile + at % 6 * [250, 0, 250, 0]
    yield "one column", np.array([0.0, 0, 50, 50]) + at * [0, 5, 0, 5]
    yield (
        "nothing overlapping",
        np.array([0.0, 0, 8, 8]) + np.tile(np.hstack([at % 100, at // 100]), 2) * 10,
    )


def main():
    for iou in (0.5, 0.7):
        compare("100 boxes", *clustered(100), iou, 1, only="torchvision")
    for count, sweep_target in ((1000, 100), (8400, 250), (30000, None)):
        boxes, scores = clustered(count)
        best = compare(f"{count:,} boxes", boxes, scores, 0.5, 2)
        compare(f"{count:,} boxes", boxes, scores, 0.7, 2)
        if sweep_target:
            peer, start = peers(boxes, scores)[best], time.perf_counter()
            for stop in range(101):
                peer(min(stop / 100, 0.9999))  # lsnms refuses 1
            theirs = time.perf_counter() - start
            mine = seconds(partial(nmsviz.sweep, boxes, scores))
            detail = f"{ms(mine)}; {best} 101 times {ms(theirs)}"
            report(f"`sweep`, {count:,} boxes", detail, theirs / mine, at_least=sweep_target)
    for name, boxes in awkward(8400):
        compare(f"8,400 boxes, {name}", boxes, clustered(8400)[1], 0.5, 2)


if __name__ == "__main__":
    main()
