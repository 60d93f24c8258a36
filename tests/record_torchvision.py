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


def guesses(count):
    """Logits, all different in float32, and offsets."""
    rng = np.random.default_rng(0)
    return rng.permutation(count) / 2**15 - 4, rng.normal(0, 0.2, (count, 4))


def record_proposals():
    """Every twentieth proposal for a 640×480 image, with the settings for training."""
    import torch
    from torchvision.models import detection

    model = detection.fasterrcnn_resnet50_fpn(weights=None, weights_backbone=None)
    images, _ = model.eval().transform([torch.zeros(3, 480, 640)])
    maps = model.backbone.to("meta")(images.tensors.to("meta")).values()
    rpn = model.rpn.train()
    anchors = rpn.anchor_generator(images, [torch.empty(each.shape) for each in maps])
    logits, offsets = (torch.tensor(part).float() for part in guesses(len(anchors[0])))
    boxes = rpn.box_coder.decode(offsets, anchors).view(1, -1, 4)
    per_level = [3 * each[0, 0].numel() for each in maps]
    (kept,), _ = rpn.filter_proposals(boxes, logits, images.image_sizes, per_level)
    return kept[::20].double().numpy().round(2).tolist()


if __name__ == "__main__":
    import torchvision

    recording = {"version": torchvision.__version__, "nms": [record_nms(s) for s in range(30)]}
    for name, parts in detectors().items():
        recording[name] = [record_anchors(parts, seed) for seed in range(40)]
    recording["proposals"] = record_proposals()
    RECORDING.write_text(json.dumps(recording, separators=(",", ":")))
