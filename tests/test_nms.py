import json
import tracemalloc

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some

import nmsviz
from nmsviz.suppression.frameworks import FRAMEWORKS
from tests import naive, samples
from tests.record_torchvision import RECORDING, THRESHOLDS

seeds, stops = some.integers(0, 10**6), some.integers(0, 100)
# Flipped, empty, negative and far-apart boxes too.
wild = some.lists(some.tuples(*[some.integers(-9, 9) | some.just(4000)] * 4), max_size=25)


@given(seeds, stops, some.booleans(), some.sampled_from(["iou", "ios"]))
def test_trace_equals_a_naive_loop(seed, stop, per_class, overlap):
    boxes, scores, classes = samples.scene(seed)
    classes = classes if per_class else None
    kept, removed = naive.nms(boxes, scores, stop / 100, classes, over_smaller=overlap == "ios")
    trace = nmsviz.trace(boxes, scores, stop / 100, classes=classes, overlap=overlap)
    assert trace.kept.tolist() == kept == [step.picked for step in trace.steps]
    assert {i: (trace.remover[i], trace.overlap[i]) for i in removed} == removed


@given(wild, stops)
def test_odd_geometry_equals_a_naive_loop(boxes, stop):
    scores = [(7 * k) % 5 for k in range(len(boxes))]
    assert nmsviz.nms(boxes, scores, stop / 100).tolist() == naive.nms(boxes, scores, stop / 100)[0]


@given(seeds, stops)
def test_classic_adds_a_pixel_and_removes_at_equality(seed, stop):
    boxes, scores, _ = samples.scene(seed)
    expected = naive.nms(boxes, scores, stop / 100, extra=1, at_equal=True)[0]
    assert nmsviz.nms(boxes, scores, stop / 100, like="classic").tolist() == expected


def test_a_large_scene_equals_a_naive_loop():
    boxes, scores, classes = samples.scene(4, most=1200)
    assert len(boxes) > 400
    for threshold in (0.3, 0.7):
        expected = naive.nms(boxes.tolist(), scores.round(2), threshold, classes)[0]
        assert nmsviz.nms(boxes, scores.round(2), threshold, classes=classes).tolist() == expected


@given(seeds, some.sampled_from([None, *FRAMEWORKS]), some.sampled_from([None, 3]), some.booleans())
def test_every_sweep_column_equals_a_single_run(seed, like, cap, flag):
    boxes, scores, classes = samples.scene(seed)
    options = {"classes": classes, "like": like, "cap": cap, "score": 0.3, "cap_per_class": flag}
    options["overlap"] = "ios" if seed % 3 == 0 else "iou"
    swept = nmsviz.sweep(boxes, scores, **options)
    for stop in range(101):
        single = nmsviz.nms(boxes, scores, stop / 100, **options)
        assert swept.kept_at(stop / 100).tolist() == single.tolist()


@given(seeds, stops)
def test_like_opencv_equals_live_opencv(seed, stop):
    boxes, scores, _ = samples.scene(seed)
    xywh = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    expected = cv2.dnn.NMSBoxes(xywh.tolist(), scores.tolist(), 0.3, stop / 100)
    found = nmsviz.nms(boxes, scores, stop / 100, score=0.3, like="opencv")
    assert found.tolist() == list(expected)


def test_like_torchvision_equals_the_recording():
    for seed, recorded in enumerate(json.loads(RECORDING.read_text())["nms"]):
        boxes, scores, classes = samples.scene(seed)
        for t, plain, per_class in zip(THRESHOLDS, *recorded.values(), strict=True):
            assert nmsviz.nms(boxes, scores, t, like="torchvision").tolist() == plain
            found = nmsviz.nms(boxes, scores, t, classes=classes, like="torchvision")
            assert sorted(found.tolist()) == per_class


@pytest.mark.parametrize(
    ("like", "removes_at"),
    [
        (None, []),
        ("torchvision", [10, 20, 30, 40, 55, 60, 80]),
        ("opencv", [10]),
        ("tensorflow", []),
        ("ultralytics", []),
        ("keras-yolo3", []),
    ],
)
def test_a_pair_exactly_at_the_threshold(like, removes_at):
    tried = [10, 20, 25, 30, *range(40, 81, 5), 90]
    pairs = {t: [[0, 0, 100, 100], [0, 0, 100, t]] for t in tried}
    found = [t for t in tried if len(nmsviz.nms(pairs[t], [2, 1], t / 100, like=like)) == 1]
    assert found == removes_at


@pytest.mark.parametrize("like", [None, *FRAMEWORKS])
def test_the_classic_three_boxes(like):
    kept = [nmsviz.nms(*samples.CLASSIC, t, like=like).tolist() for t in (0.4, 0.5, 0.6)]
    assert kept == [[0], [0, 2], [0, 2, 1]]


def test_a_score_at_the_cut_passes_only_where_the_framework_lets_it():
    box = [[0, 0, 1, 1]]
    passing = [k for k in FRAMEWORKS if len(nmsviz.nms(box, [0.3], score=0.3, like=k))]
    assert passing == ["classic", "torchvision", "keras-yolo3"]


def test_tensorflow_puts_flipped_corners_in_order():
    boxes = [[0, 0, 10, 10], [10, 10, 0, 0]]
    assert nmsviz.nms(boxes, [2, 1], like="tensorflow").tolist() == [0]
    assert nmsviz.nms(boxes, [2, 1], like="torchvision").tolist() == [0, 1]


def test_defaults_bring_the_frameworks_settings():
    boxes = [[20 * k, 0, 20 * k + 9, 9] for k in range(60)]
    kept = nmsviz.nms(boxes, [0.9] * 60, classes=[0, 1] * 30, **nmsviz.defaults("keras-yolo3"))
    assert kept.tolist() == list(range(40))


def test_nothing_in_gives_nothing_out():
    assert nmsviz.nms([], []).shape == nmsviz.sweep([], []).kept_at(0.4).shape == (0,)
    assert nmsviz.trace([], [], classes=[]).steps == []


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: nmsviz.nms([[0, 0, 1]], [1]), r"shape \(1, 3\)"),
        (lambda: nmsviz.nms([[0, 0, 1, 1]], [1, 2]), "one for each"),
        (lambda: nmsviz.nms([[0, 0, 1, np.inf]], [1]), r"boxes\[0\]"),
        (lambda: nmsviz.nms(*samples.CLASSIC, 50), "from 0 to 1"),
        (lambda: nmsviz.nms(*samples.CLASSIC, like="yolo"), "Choose from"),
        (lambda: nmsviz.sweep(*samples.CLASSIC).kept_at(0.405), "Use nms"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(nmsviz.InputError, match=words):
        call()


def test_memory_is_linear():
    rng = np.random.default_rng(0)
    corner = rng.uniform(0, 2000, (20_000, 2))
    boxes, scores = np.hstack([corner, corner + 60]), rng.uniform(size=20_000)
    nmsviz.sweep(boxes[:9], scores[:9])
    tracemalloc.start()
    nmsviz.sweep(boxes, scores)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 16 * len(boxes) < peak < 400 * len(boxes)


def test_groups_merge_through_a_class_that_this_image_lacks():
    groups = [["car", "truck"], ["bus", "truck"]]
    kept = nmsviz.nms([[0, 0, 9, 9]] * 2, [2, 1], classes=["car", "bus"], groups=groups)
    assert kept.tolist() == [0]


@given(seeds, stops, some.sampled_from([None, *FRAMEWORKS]), some.sampled_from(["iou", "ios"]))
def test_tall_piles_give_what_the_trace_gives(seed, stop, like, overlap):
    rng = np.random.default_rng(seed)
    piles = rng.integers(1 + seed % 5, size=(1500, 1)) * 25
    boxes = piles + np.array([0, 0, 40, 40]) + rng.integers(-4, 5, (1500, 4))
    scores, classes = rng.integers(40, size=1500) / 40, rng.integers(1 + seed % 2, size=1500)
    options = {"classes": classes, "like": like, "overlap": overlap, "score": seed % 7 / 6}
    kept = nmsviz.nms(boxes, scores, stop / 100, **options)
    assert kept.tolist() == nmsviz.trace(boxes, scores, stop / 100, **options).kept.tolist()
