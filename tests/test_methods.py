import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some
from PIL import Image

import nmsviz
from nmsviz.core.paths import ASSETS
from nmsviz.demo.streets import streets
from nmsviz.suppression.edges import thin
from nmsviz.suppression.settings import Settings
from nmsviz.tuning.methods import contest
from tests import naive, samples

THREE = [[0, 0, 100, 100], [0, 0, 100, 60], [0, 0, 100, 20]], [0.9, 0.8, 0.7]
seeds = some.integers(0, 10**6).map(lambda seed: 2 * seed)


def test_the_published_values():
    gaussian = nmsviz.trace(*THREE, method="soft-gaussian")
    assert gaussian.scores == pytest.approx([0.9, 0.311809, 0.646181], abs=1e-6)
    assert gaussian.kept.tolist() == [0, 2, 1]
    linear = nmsviz.trace(*THREE, 0.3, method="soft-linear")
    assert linear.scores == pytest.approx([0.9, 0.213333, 0.7], abs=1e-6)
    fused = nmsviz.trace(*THREE, 0.55, method="fusion")
    assert (fused.boxes[0, 3], fused.scores[0]) == pytest.approx((81.1765, 0.85), abs=1e-4)
    crowd = [[0, 0, 40, 100], [10, 0, 50, 100], [1, 0, 41, 100]]
    assert nmsviz.trace(crowd, THREE[1], method="soft-gaussian").scores[1] == pytest.approx(
        0.389, abs=1e-3
    )


@given(seeds, some.sampled_from(["soft-linear", "soft-gaussian"]))
def test_soft_nms_equals_live_opencv(seed, method):
    boxes, scores, _ = samples.scene(seed, 200)
    boxes = boxes.round()
    xywh = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]).astype(int)
    kind = 1 if method == "soft-linear" else 2
    decayed, kept = cv2.dnn.softNMSBoxes(xywh, scores.astype("f4"), 0.05, 0.3137, 0, 0.4, kind)
    found = nmsviz.trace(boxes, scores, 0.3137, method=method, sigma=0.4, score=0.05)
    assert found.kept.tolist() == list(kept)
    assert found.scores[found.kept] == pytest.approx(decayed, abs=1e-5)
    assert sum(len(step.removed) + 1 for step in found.steps) == (scores >= 0.05).sum()


@given(seeds)
def test_soft_nms_keeps_classes_apart(seed):
    boxes, scores, classes = samples.scene(seed)
    found = nmsviz.trace(boxes, scores, classes=classes, method="soft-gaussian").scores
    alone = nmsviz.trace(boxes[classes == 1], scores[classes == 1], method="soft-gaussian").scores
    assert found[classes == 1].tolist() == alone.tolist()


@given(seeds)
def test_fusion_equals_a_naive_loop(seed):
    (boxes, scores, classes), clusters = samples.scene(seed), []

    def fused(members):
        return np.average(boxes[members], axis=0, weights=scores[members])

    for i in (-scores).argsort():
        near = [(naive.iou(fused(c), boxes[i]), c) for c in clusters if classes[c[0]] == classes[i]]
        overlap, home = max(near, default=(0, None))
        home.append(i) if overlap > 0.4 else clusters.append([i])
    clusters.sort(key=lambda members: -scores[members].mean())
    found = nmsviz.trace(boxes, scores, 0.4, classes=classes, method="fusion")
    assert found.kept.tolist() == [members[0] for members in clusters]
    np.testing.assert_allclose(found.boxes[found.kept], [fused(members) for members in clusters])


@given(seeds, some.integers(0, 100))
def test_diou_equals_a_naive_loop(seed, stop):
    (boxes, scores, _), kept = samples.scene(seed), []

    def diou(a, b):
        diagonal = np.maximum(a[2:], b[2:]) - np.minimum(a[:2], b[:2])
        return naive.iou(a, b) - (((a - b)[:2] + (a - b)[2:]) ** 2).sum() / 4 / (diagonal**2).sum()

    for i in (-scores).argsort():
        kept += [i] * all(diou(boxes[k], boxes[i]) <= stop / 100 for k in kept)
    assert nmsviz.sweep(boxes, scores, overlap="diou").kept_at(stop / 100).tolist() == kept


def test_edge_thinning_equals_canny():
    photo = np.asarray(Image.open(ASSETS / "scenes/dog.jpg").convert("L"))
    blocks = np.random.default_rng(0).integers(0, 3, (40, 50), np.uint8) * 100
    for grey in (photo, blocks, blocks[:1], blocks[:, :1].copy()):
        for threshold in (0, 60, 300):
            assert (
                thin(grey).thinned(threshold) == (cv2.Canny(grey, threshold, threshold) > 0)
            ).all()


def test_the_contest_with_greedy():
    tuned = nmsviz.tune(streets())
    idle = contest(tuned, Settings(1.0, method="soft-linear"))
    assert (idle.ap, idle.gain[1] < 0) == (pytest.approx(tuned.ap[100]), True)
    assert contest(tuned, Settings(0.6, method="fusion")).ap > idle.ap


def test_the_command_gives_decayed_scores_and_every_kind_of_file(run, write, tmp_path):
    rows = write("a.json", [[*box, score] for box, score in zip(*THREE, strict=True)])
    found = json.loads(run("nms", rows, "--method", "soft-gaussian", "--score", 0.5, "--json")[1])
    assert found["scores"] == pytest.approx([0.9, 0.646181], abs=1e-6)
    for name, more in (
        ("a.gif", []),
        ("b.gif", ["--sweep"]),
        ("a.html", []),
        ("a.csv", []),
        ("a.png", []),
    ):
        assert run("nms", rows, "--method", "fusion", "--out", tmp_path / name, *more)[0] == 0
    assert [Image.open(tmp_path / name).n_frames for name in ("a.gif", "b.gif")] == [5, 19]
    assert "negative" in run("nms", write("b.json", [[0, 0, 9, 9, -1.5]]), "--method", "fusion")[2]
