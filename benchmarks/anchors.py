"""`assign` and `coverage` beside torchvision's generator, `box_iou` and Matcher."""

import time
import tracemalloc

import numpy as np
import torch
from torchvision import ops
from torchvision.models.detection._utils import Matcher
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.image_list import ImageList

import nmsviz
from benchmarks.common import DATA, ms, report, seconds
from nmsviz.anchors.frame import Frame
from nmsviz.anchors.presets import PRESETS

FPN = PRESETS["faster-rcnn-fpn"]
GENERATOR = AnchorGenerator([[32], [64], [128], [256], [512]], [[0.5, 1, 2]] * 5)
MATCHER = Matcher(0.7, 0.3, allow_low_quality_matches=True)


def theirs(truths, width, height):
    """Without resizing the photo or running the backbone, which would only slow it further."""
    frame = Frame.of(width, height, FPN)
    w, h = frame.padded
    features = [torch.empty(1, 0, -(-h // stride), -(-w // stride)) for stride in FPN.strides]
    (anchors,) = GENERATOR(ImageList(torch.empty(1, 0, h, w), [(h, w)]), features)
    return MATCHER(ops.box_iou(torch.tensor(frame.to_network(truths)).float(), anchors))


def each_image(function, images):
    function(*images[0])
    start = time.perf_counter()
    for image in images:
        function(*image)
    return time.perf_counter() - start


def main():
    dataset = nmsviz.load(DATA / "coco/gt.json")
    boxes = [dataset.boxes[dataset.on_image(at)] for at in range(len(dataset.images))]
    images = [
        (b.xyxy[~b.crowd], *size)
        for b, size in zip(boxes, dataset.images.sizes, strict=True)
        if len(b)
    ]
    peer = each_image(theirs, images)
    mine = each_image(lambda *image: nmsviz.assign(*image, FPN).labels, images)
    detail = f"{ms(mine / len(images))} an image; torchvision {ms(peer / len(images))}"
    report("`assign`, FPN, COCO images", detail, peer / mine, at_least=10)
    mine = seconds(lambda: nmsviz.coverage(dataset, FPN))
    detail = f"{ms(mine)}; torchvision {ms(peer)}"
    report(f"`coverage`, FPN, {len(images)} COCO images", detail, peer / mine, at_least=100)

    corner = np.random.default_rng(0).uniform(0, 500, (1000, 2))
    truths = np.hstack([corner, corner + np.geomspace(6, 100, 1000)[:, None]])
    took = seconds(lambda: nmsviz.assign(truths, 1000, 600, FPN))
    tracemalloc.start()
    nmsviz.assign(truths, 1000, 600, FPN)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    report("`assign`, 1,000 truths, peak memory", ms(took), peak, at_most=200, unit=" MB")

    faces = nmsviz.coverage(nmsviz.load(DATA / "crowd/widerface_val.coco.json.gz"), "retinanet")
    fitted, took = nmsviz.fit(faces), seconds(lambda: nmsviz.fit(faces))
    before, after = (100 * fitted.shares(one)["matched"] for one in (faces, fitted.after))
    detail = f"{ms(took)}; {before:.1f}% before"
    report(
        "`fit`, RetinaNet, WIDER FACE, matched when held out", detail, after, at_least=75, unit="%"
    )


if __name__ == "__main__":
    main()
