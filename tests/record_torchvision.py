"""Record torchvision's answers, so that the tests need no PyTorch.

Run `python -m tests.record_torchvision` where torchvision is installed.
"""

import json
from hashlib import sha256
from pathlib import Path

import numpy as np

from tests import samples

RECORDING = Path(__file__).with_name("torchvision.json")
THRESHOLDS = (0.0, 0.1, 0.25, 0.3, 0.5, 0.6, 0.7, 0.9)


def digest(array, kind):
    return sha256((np.asarray(array) + 0).astype(kind).tobytes()).hexdigest()[:16]


def record_nms(seed):
    import torch
    from torchvision import ops

    boxes, scores, classes = map(torch.tensor, samples.scene(seed))
    boxes, scores = boxes.float(), scores.float()
    found = {"plain": [], "per_class": []}
    for threshold in THRESHOLDS:
        found["plain"].append(ops.nms(boxes, scores, threshold).tolist())
        kept = ops.boxes._batched_nms_vanilla(boxes, scores, classes, threshold)
        found["per_class"].append(sorted(kept.tolist()))
    return found


def detectors():
    """Each preset's transform, backbone, anchor generator and matcher, from the real models."""
    from torchvision.models import detection

    bare = {"weights": None, "weights_backbone": None}
    fpn, retina = (
        detection.fasterrcnn_resnet50_fpn(**bare),
        detection.retinanet_resnet50_fpn(**bare),
    )
    owners = {"faster-rcnn-fpn": (fpn, fpn.rpn), "retinanet": (retina, retina)}
    owners["ssd300"] = (detection.ssd300_vgg16(**bare),) * 2
    return {
        name: (m.eval().transform, m.backbone.to("meta"), o.anchor_generator, o.proposal_matcher)
        for name, (m, o) in owners.items()
    }


def record_anchors(parts, seed):
    import torch
    from torchvision import ops

    transform, backbone, generator, matcher = parts
    width, height, boxes = samples.truths(seed)
    target = {"boxes": torch.tensor(boxes, dtype=torch.float32)}
    images, (target,) = transform([torch.zeros(3, height, width)], [target])
    features = [torch.empty(f.shape) for f in backbone(images.tensors.to("meta")).values()]
    (anchors,) = generator(images, features)
    overlaps = ops.box_iou(target["boxes"], anchors)
    assert overlaps.max(dim=1).values.min() > 0, "nmsviz does not copy the flood at IoU 0"
    matches = matcher(overlaps)
    return {"anchors": digest(anchors, "f4"), "matches": digest(matches, "i8")}


if __name__ == "__main__":
    import torchvision

    recording = {"version": torchvision.__version__, "nms": [record_nms(s) for s in range(30)]}
    for name, parts in detectors().items():
        recording[name] = [record_anchors(parts, seed) for seed in range(40)]
    RECORDING.write_text(json.dumps(recording, separators=(",", ":")))
