import io
import json
from math import exp, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some

import nmsviz
from nmsviz.anchors import network
from nmsviz.anchors.coder import decode, encode
from nmsviz.anchors.loss import loss
from nmsviz.anchors.proposals import propose
from nmsviz.anchors.sample import sample
from nmsviz.demo.scenes import bundled_scene
from nmsviz.sources.files import in_memory
from tests import naive, samples
from tests.record_torchvision import RECORDING, guesses

CROWD = bundled_scene("crowd")


def crowd(preset="faster-rcnn", **changes):
    return nmsviz.assign(CROWD.truths.xyxy, CROWD.width, CROWD.height, preset, **changes)


def rng(seed=0):
    return np.random.default_rng(seed)


@given(some.integers(0, 10**6), some.sampled_from([0, 1]))
def test_decoding_undoes_encoding(seed, extra):
    boxes = samples.scene(seed)[0]
    anchors = boxes[::-1]
    found = decode(encode(boxes, anchors, extra), anchors, extra)
    np.testing.assert_allclose(found, boxes + np.array([0, 0, extra, extra]), atol=1e-9)


@pytest.mark.parametrize(("changes", "positives"), [({}, 128), ({"best_anchor_rule": False}, 33)])
def test_a_sample_is_at_most_half_positive_and_seeded(changes, positives):
    found = crowd(**changes)
    drawn = sample(found, rng())
    assert np.bincount(found.labels[drawn]).tolist() == [256 - positives, positives]
    assert len(set(drawn)) == 256
    assert drawn.tolist() == sample(found, rng()).tolist() != sample(found, rng(1)).tolist()


@pytest.mark.parametrize(
    ("weighting", "beta", "factor"), [("paper", 1, 10 / (54 * 38)), ("code", 1 / 9, 1 / 256)]
)
def test_the_loss_equals_a_naive_sum(weighting, beta, factor):
    found = crowd()
    said, drawn, classification, regression = (
        network.simulate(found, 0.4, rng()),
        sample(found, rng()),
        0,
        0,
    )
    for k in drawn:
        p, star = 1 / (1 + exp(-said.logits[k])), found.labels[k]
        classification -= log(p if star else 1 - p) / 256
        if star:
            (xa, ya, wa, ha), (x, y, w, h) = (
                (
                    b[0] + (b[2] - b[0] + 1) / 2,
                    b[1] + (b[3] - b[1] + 1) / 2,
                    b[2] - b[0] + 1,
                    b[3] - b[1] + 1,
                )
                for b in (found.anchors[k], found.truths[found.truth[k]])
            )
            for d in abs(
                said.offsets[k] - [(x - xa) / wa, (y - ya) / ha, log(w / wa), log(h / ha)]
            ):
                regression += factor * (d * d / 2 / beta if d < beta else d - beta / 2)
    result = loss(found, drawn, said, weighting)
    assert result.classification.sum() == pytest.approx(classification)
    assert result.regression.sum() == pytest.approx(regression)
    assert not result.regression[~result.positive].any()


def test_proposals_equal_torchvisions():
    recorded = json.loads(RECORDING.read_text())["proposals"]
    found = nmsviz.assign([], 640, 480, "faster-rcnn-fpn")
    made = propose(found, network.Predictions(*guesses(len(found))))
    assert len(made.kept) == 2000
    np.testing.assert_allclose(made.boxes[made.kept][::20], recorded, atol=0.02)


def test_the_original_funnel_equals_a_naive_one():
    found = crowd(strides=[64])
    said = network.simulate(found, 0.8, rng())
    made, (width, height) = propose(found, said), found.frame.resized
    boxes = decode(said.offsets, found.anchors, 1).clip(0, [width - 1, height - 1] * 2)
    large = np.flatnonzero((boxes[:, 2:] - boxes[:, :2] + 1).min(1) >= 16 * 600 / CROWD.height)
    kept = large[naive.nms(boxes[large].tolist(), said.logits[large], 0.7, extra=1)[0]]
    assert made.kept.tolist() == kept.tolist()
    hits = [[naive.iou(boxes[k], truth, 1) >= 0.5 for k in kept] for truth in found.truths]
    assert made.stages[-1].found == sum(map(any, hits))
    assert made.needed_with_nms.tolist() == [[*row, True].index(True) + 1 for row in hits]


def test_a_better_network_needs_fewer_proposals_and_nms_fewer_still():
    found = crowd("faster-rcnn-fpn")
    poor, good = (propose(found, network.simulate(found, q, rng())) for q in (0, 0.9))
    assert good.needed_with_nms.mean() < good.needed_without.mean() < poor.needed_without.mean()


def npz(**arrays):
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return in_memory("rpn.npz", buffer.getvalue())


def test_a_users_scores_may_be_probabilities_or_logits():
    offsets = np.zeros((1, 2, 4))
    assert network.read(npz(scores=[0.2, 0.9], offsets=offsets)).scores == pytest.approx([0.2, 0.9])
    assert network.read(npz(logits=[0, 1], deltas=offsets)).logits.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("file", "words"),
    [
        (npz(scores=[0.1], offsets=[[0, 0, 0]]), r"offsets \(1, 3\)"),
        (npz(scores=[0.1, np.nan], offsets=np.zeros((2, 4))), "anchor 1"),
        (npz(scores=np.array([{}])), "plain numbers"),
        (in_memory("rpn.npz", b"hello"), "plain numbers"),
    ],
)
def test_a_bad_npz_is_named(file, words):
    with pytest.raises(nmsviz.InputError, match=rf"rpn\.npz.*{words}"):
        network.read(file)
