import json
import tracemalloc
from math import floor

import numpy as np
import pytest

import nmsviz
from nmsviz.anchors.assign import Label, Reason
from nmsviz.anchors.rules import Verdict
from tests import naive, samples
from tests.record_torchvision import RECORDING, digest

TILES = nmsviz.Preset(strides=(32,), sizes=((32,),))
NINE = [
    [-84, -40, 99, 55], [-176, -88, 191, 103], [-360, -184, 375, 199],
    [-56, -56, 71, 71], [-120, -120, 135, 135], [-248, -248, 263, 263],
    [-36, -80, 51, 95], [-80, -168, 95, 183], [-168, -344, 183, 359],
]  # fmt: skip
YOLO = [(10, 13), (16, 30), (33, 23), (30, 61), (62, 45), (59, 119)]
YOLO += [(116, 90), (156, 198), (373, 326)]


def test_the_original_grid():
    found = nmsviz.assign([], 1000, 600)
    assert (len(found), found.inside.sum()) == (21_546, 8_151)
    assert found.anchors[:9].tolist() == NINE
    assert found.counts == {"positive": 0, "negative": 8_151, "ignored": 13_395}


@pytest.mark.parametrize("seed", range(6))
def test_the_original_labels_equal_a_naive_loop(seed):
    width, height, truths = samples.truths(seed)
    found = nmsviz.assign(truths, width, height)
    scale = min(600 / min(width, height), 1000 / max(width, height))
    w, h = round(width * scale), round(height * scale)
    shifts = [(x, y, x, y) for y in range(0, h, 16) for x in range(0, w, 16)]
    anchors = (np.array(shifts)[:, None] + NINE).reshape(-1, 4).tolist()
    inside = [k for k, a in enumerate(anchors) if min(a) >= 0 and a[2] < w and a[3] < h]
    scaled = (truths * scale).tolist()
    overlaps = np.array([[naive.iou(anchors[k], t, extra=1) for t in scaled] for k in inside])
    best = ((overlaps == overlaps.max(axis=0)) & (overlaps > 0)).any(axis=1)
    expected, top = np.full(len(anchors), -1), overlaps.max(axis=1)
    expected[inside] = np.where(best | (top >= 0.7), 1, np.where(top < 0.3, 0, -1))
    assert (found.labels == expected).all()


@pytest.mark.parametrize("preset", ["faster-rcnn-fpn", "retinanet", "ssd300"])
def test_torchvision_presets_equal_the_recording_anchor_for_anchor(preset):
    for seed, recorded in enumerate(json.loads(RECORDING.read_text())[preset]):
        width, height, truths = samples.truths(seed)
        found = nmsviz.assign(truths, width, height, preset)
        matches = np.where(found.labels == Label.POSITIVE, found.truth, found.labels - 1)
        ours = {"anchors": digest(found.anchors, "f4"), "matches": digest(matches, "i8")}
        assert ours == recorded, seed


def test_fpn_counts_on_real_images(data):
    expected = json.loads((data / "coco/expected-anchors.json").read_text())["images"]
    dataset = nmsviz.load(data / "coco/gt.json")
    for image, name in enumerate(dataset.images.names):
        boxes = dataset.boxes[dataset.on_image(image)]
        size = dataset.images.sizes[image]
        found = nmsviz.assign(boxes.xyxy[~boxes.crowd], *size, "faster-rcnn-fpn")
        assert {"anchors": len(found), **found.counts} == expected[name]


def slots(found):
    """The positives as (shape, row, column), shapes counted across levels."""
    return {
        (3 * at + shape, *divmod(cell, level.columns))
        for at, level in enumerate(found.grid.levels)
        for cell, shape in np.argwhere(found.labels[level.span].reshape(-1, 3) == 1).tolist()
    }


@pytest.mark.parametrize("seed", range(20))
def test_yolov3_equals_a_naive_loop(seed):
    width, height, truths = samples.truths(seed)
    found, expected = nmsviz.assign(truths, width, height, "yolov3"), set()
    for x1, y1, x2, y2 in found.truths:
        k = max(range(9), key=lambda k: naive.iou((0, 0, x2 - x1, y2 - y1), (0, 0, *YOLO[k])))
        stride = 8 << k // 3
        expected.add((k, floor((y1 + y2) / 2 / stride), floor((x1 + x2) / 2 / stride)))
    assert slots(found) == expected
    assert len(found) == 10_647


@pytest.mark.parametrize("seed", range(20))
def test_yolov5_equals_a_naive_loop(seed):
    width, height, truths = samples.truths(seed)
    found, expected = nmsviz.assign(truths, width, height, "yolov5"), set()
    for x1, y1, x2, y2 in found.truths:
        for k, (w, h) in enumerate(YOLO):
            if max((x2 - x1) / w, w / (x2 - x1), (y2 - y1) / h, h / (y2 - y1)) >= 4:
                continue
            cells = 80 >> k // 3
            x, y = (x1 + x2) / 2 * cells / 640, (y1 + y2) / 2 * cells / 640

            def beside(g, n=cells):
                return [g - 0.5] * (g % 1 < 0.5 < g - 0.5) + [g + 0.5] * (
                    (n - g) % 1 < 0.5 < n - g - 0.5
                )

            x, y = float(x), float(y)
            points = [(y, x), *((y, c) for c in beside(x)), *((r, x) for r in beside(y))]
            expected |= {(k, floor(r), floor(c)) for r, c in points}
    assert slots(found) == expected
    assert len(found) == 25_200


def test_letterboxing_centres_the_image():
    assert nmsviz.assign([[0, 0, 1280, 640]], 1280, 640, "yolov5").truths.tolist() == [
        [0, 160, 640, 480]
    ]


def test_a_tiny_object_lives_on_the_best_anchor_rule():
    found = nmsviz.assign([[4, 4, 12, 12]], 64, 64, TILES)
    assert found.best_iou.tolist() == [0.0625]
    assert found.reasons.tolist() == [Reason.BEST_ANCHOR, *[Reason.LOW_IOU] * 3]
    without = nmsviz.assign([[4, 4, 12, 12]], 64, 64, TILES, best_anchor_rule=False)
    assert without.counts["positive"] == 0


def test_an_object_that_touches_no_anchor_floods_nothing():
    found = nmsviz.assign([[100, 100, 120, 120]], 64, 64, TILES)
    assert (found.counts["positive"], found.verdicts.tolist()) == (0, [Verdict.UNMATCHED])
    assert "torchvision would make every anchor positive" in found.notes[0]


def test_a_neighbour_takes_the_anchor():
    found = nmsviz.assign([[0, 0, 32, 32], [2, 2, 30, 30]], 64, 64, TILES)
    assert found.best_iou[1] == pytest.approx(0.77, abs=0.005)
    assert found.verdicts.tolist() == [Verdict.MATCHED, Verdict.UNMATCHED]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"negative_iou": 0.8}, "above positive"),
        ({"strides": [0]}, "stride"),
        ({"strides": [1]}, "limit is 5,000,000"),
        ({"sizes": [-4]}, "size"),
    ],
)
def test_impossible_settings_are_refused(changes, words):
    with pytest.raises(nmsviz.InputError, match=words):
        nmsviz.assign([], 1000, 600, **changes)


def test_a_thousand_truths_need_no_matrix():
    corner = np.random.default_rng(0).uniform(0, 500, (1000, 2))
    nmsviz.assign([[0, 0, 9, 9]], 99, 99)
    tracemalloc.start()
    found = nmsviz.assign(np.hstack([corner, corner + 14]), 1000, 600, "faster-rcnn-fpn")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(found) == 268_569
    assert peak < 60e6
