"""Running the user's ONNX detector, and keeping its boxes from before NMS."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from nmsviz.core.arrays import Floats, Ints
from nmsviz.core.errors import InputError
from nmsviz.sources import heads

MOST = 30_000  # candidates an image, as in Ultralytics


class Detector:
    def __init__(self, path: Path, names: Sequence[str] = ()) -> None:
        import onnxruntime

        self.name, self._path = path.name, str(path)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # its failures come back as exceptions
        try:
            self._session = onnxruntime.InferenceSession(
                str(path), options, ["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime's errors share no closer base
            reason = str(error).rpartition("failed")[2].strip(":. ") or "no such file"
            raise InputError(
                f"not a model that onnxruntime can open ({reason}). Export it as ONNX.", str(path)
            ) from None
        facts = {
            key: _literal(value)
            for key, value in self._session.get_modelmeta().custom_metadata_map.items()
        }
        stated, inputs = facts.get("names"), self._session.get_inputs()
        self.names = list(names) or [
            str(name)
            for name in (
                stated.values()
                if isinstance(stated, dict)
                else stated
                if isinstance(stated, list)
                else ()
            )
        ]
        shape = inputs[0].shape
        if (
            len(inputs) != 1
            or len(shape) != 4
            or shape[1] != 3
            or "float" not in inputs[0].type
            or facts.get("task") == "obb"
        ):
            given = ", ".join(f"{each.type} {each.shape}" for each in inputs)
            raise InputError(
                f"takes {given}. nmsviz runs detectors of upright boxes that take one float "
                "picture, [1, 3, H, W].",
                str(path),
            )
        usual = facts["imgsz"] if isinstance(facts.get("imgsz"), list) else (640, 640)
        self._height, self._width = (
            side if isinstance(side, int) else int(usual[k]) for k, side in enumerate(shape[2:])
        )
        self._batch = shape[0] if isinstance(shape[0], int) else 1
        self._type = np.float16 if "16" in inputs[0].type else np.float32
        outputs = self._run(np.zeros((self._height, self._width, 3)))
        head = heads.recognise(outputs[0], self._width, self._height, len(self.names))
        if head is None:
            shapes = ", ".join(str(list(np.shape(output))) for output in outputs)
            raise InputError(
                f"gives {shapes}, which is none of the known layouts: {heads.KNOWN}.", str(path)
            )
        self.head = head

    def _run(self, pixels: Any) -> list[Any]:
        batch = np.repeat(pixels.transpose(2, 0, 1)[None].astype(self._type), self._batch, axis=0)
        try:
            return list(self._session.run(None, {self._session.get_inputs()[0].name: batch}))
        except Exception as error:
            raise InputError(
                f"failed to run ({str(error).splitlines()[0][:200]}).", self._path
            ) from None

    def letterboxed(self, photo: Image.Image) -> tuple[Any, Floats, Floats]:
        """The network's input, and the scale and offset that took the photo there."""
        import cv2

        own, size = self.head == "yolox", np.array(photo.size)
        factor = min(self._width / photo.width, self._height / photo.height)
        width, height = (
            max(int(side * factor) if own else round(side * factor), 1) for side in photo.size
        )
        left, top = (
            (0, 0)
            if own
            else (round((self._width - width) / 2 - 0.1), round((self._height - height) / 2 - 0.1))
        )
        pixels = np.full((self._height, self._width, 3), 114, np.uint8)
        pixels[top : top + height, left : left + width] = cv2.resize(
            np.asarray(photo), (width, height)
        )
        scale = np.full(2, factor) if own else (width, height) / size
        return pixels[..., ::-1] if own else pixels / np.float32(255), scale, np.array([left, top])

    def __call__(self, photo: Image.Image, least: float) -> tuple[Floats, Floats, Ints]:
        """Unclipped corners, scores and classes: each box with its best class, if that scores `least`."""
        pixels, scale, offset = self.letterboxed(photo)
        output = np.asarray(self._run(pixels)[0][0], np.float64)
        xyxy, scores, classes = heads.decode(
            self.head, output, self._width, self._height, len(self.names)
        )
        if not (np.isfinite(xyxy).all() and np.isfinite(scores).all()):
            raise InputError("gave NaN or infinite values.", self._path)
        keep = np.flatnonzero((scores >= least) & (scores > 0))
        keep = np.sort(keep[(-scores[keep]).argsort(kind="stable")[:MOST]])
        return (xyxy[keep] - np.tile(offset, 2)) / np.tile(scale, 2), scores[keep], classes[keep]


def _literal(text: str) -> Any:
    """Exporters write their metadata as Python, not JSON."""
    with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
        return ast.literal_eval(text)
    return text
