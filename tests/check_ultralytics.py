"""Hold `Detector` against Ultralytics' own pre- and post-processing, on real exports.

Run `python -m tests.check_ultralytics` where Ultralytics is installed. The networks are built from
their configurations with random weights, so nothing is downloaded.
"""

import os
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import nmsviz
from nmsviz.core.paths import ASSETS
from nmsviz.sources.detector import Detector


def exported(config, **options):
    import torch
    from ultralytics import YOLO

    torch.manual_seed(0)
    model = YOLO(config)
    for layer in model.model.modules():  # or the signal dies out, and every box scores the same
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
    photo = np.asarray(Image.open(ASSETS / "scenes/city.jpg").resize((320, 320)), np.float32) / 255
    model.model.train()(torch.tensor(photo).permute(2, 0, 1)[None])
    return Path(model.export(format="onnx", imgsz=320, simplify=False, **options))


def check(config, **options):
    from ultralytics import YOLO

    path = exported(config, **options)
    detector = Detector(path)
    for name in ("dog.jpg", "city.jpg"):
        photo = Image.open(ASSETS / "scenes" / name).convert("RGB")
        xyxy, scores, classes = detector(photo, 1e-9)
        cut = float(np.unique(scores)[-101:-99].mean())
        theirs = YOLO(path, task="detect").predict(photo, conf=cut, iou=0.5, verbose=False)[0].boxes
        iou = 1 if detector.head == "end-to-end" else 0.5
        kept = nmsviz.nms(xyxy, scores, iou, classes=classes, score=cut, like="ultralytics")
        np.testing.assert_allclose(xyxy[kept].clip(0, photo.size * 2), theirs.xyxy, atol=0.01)
        assert len(kept) > 10
        assert classes[kept].tolist() == theirs.cls.tolist()
        print(f"agreed: {config}, {detector.head}, {name}, {len(kept)} boxes")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {
            "YOLO_OFFLINE": "true",
            "YOLO_AUTOINSTALL": "false",
            "YOLO_CONFIG_DIR": scratch,
        }
        os.chdir(scratch)
        check("yolov8n.yaml")
        check("yolo11n.yaml")
        check("yolo26n.yaml", nms=False)
