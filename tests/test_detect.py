import io

import numpy as np
import pytest
from PIL import Image

import nmsviz
from nmsviz.core.paths import ASSETS
from nmsviz.sources.detector import Detector
from tests.graphs import constant_model, two_dogs
from tests.samples import picture


def padded(row, rows):
    return np.vstack([row, np.zeros((rows - 1, len(row)))])[None]


# Each finds class 1 at 0.9, 20×10 at the centre of a 64×64 input.
HEADS = {
    "ultralytics": padded([32, 32, 20, 10, 0.1, 0.9], 84).transpose(0, 2, 1),
    "with masks": padded([32, 32, 20, 10, 0.1, 0.9, *[5] * 32], 84).transpose(0, 2, 1),
    "transposed": padded([32, 32, 20, 10, 0.1, 0.9], 84),
    "yolov5": padded([32, 32, 20, 10, 0.9, 0.1, 1], 252),
    "end to end": padded([22, 27, 42, 37, 0.9, 1], 300),
}


@pytest.mark.parametrize("head", HEADS)
def test_each_head_is_decoded_and_its_letterbox_undone(run, write, tmp_path, head):
    model = write("m.onnx", constant_model(HEADS[head], names={0: "cat", 1: "dog"}))
    assert (
        run("detect", model, write("a.png", picture(256, 128)), "--out", tmp_path / "c.json")[0]
        == 0
    )
    boxes = nmsviz.load(tmp_path / "c.json").boxes
    assert (boxes.xyxy.tolist(), boxes.scores.tolist(), boxes.label(0)) == (
        [[88, 44, 168, 84]],
        [0.9],
        "dog",
    )


def test_real_yolox_tensors(data, write):
    tensors = np.load(data / "detector/yolox_nano_dog.npz")
    detector = Detector(write("m.onnx", constant_model(tensors["output"], 416)))
    photo = Image.open(ASSETS / "scenes/dog.jpg").convert("RGB")
    assert (
        np.abs(
            detector.letterboxed(photo)[0].transpose(2, 0, 1) - tensors["input"][0].astype(float)
        ).max()
        <= 1
    )
    xyxy, scores, _ = detector(photo, 0.01)
    expected = nmsviz.load(ASSETS / "scenes/dog.objects.csv").boxes
    np.testing.assert_allclose(xyxy, expected.xyxy, atol=0.051)
    np.testing.assert_allclose(scores, expected.scores, atol=1e-4)


def test_a_failure_on_one_picture_keeps_the_rest(run, write, tmp_path):
    white = io.BytesIO()
    Image.new("RGB", (64, 64), "white").save(white, "PNG")
    for name, content in (
        ("a.png", picture()),
        ("white.png", white.getvalue()),
        ("cut.png", picture()[:99]),
    ):
        write(f"set/{name}", content)
    status, _, error = run(
        "detect",
        write("m.onnx", two_dogs(fussy=True)),
        tmp_path / "set",
        "--out",
        tmp_path / "c.json",
    )
    assert (status, "white.png" in error, "cut.png" in error) == (0, True, True)
    assert nmsviz.load(tmp_path / "c.json").images.names == ("a.png",)


@pytest.mark.parametrize(
    ("model", "words"),
    [(constant_model(np.zeros((1, 1000))), "[1, 1000]"), (b"junk", "ONNX")],
    ids=["classifier", "junk"],
)
def test_an_unknown_model_is_named(run, write, tmp_path, model, words):
    status, _, error = run(
        "detect", write("m.onnx", model), write("a.png", picture()), "--out", tmp_path / "c.json"
    )
    assert (status, words in error, "m.onnx" in error) == (2, True, True)
