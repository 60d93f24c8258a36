"""What goes wrong for real users of NMS, each with its right answer."""

import numpy as np
import pytest

import nmsviz
from nmsviz import Fate
from nmsviz.suppression import explain
from nmsviz.suppression.settings import Settings


def kept(boxes, iou=0.5, **options):
    """Earlier boxes score higher."""
    return nmsviz.nms(boxes, np.linspace(0.9, 0.6, len(boxes)), iou, **options).tolist()


def pair(boxes, classes, iou):
    scores = np.linspace(0.9, 0.6, len(boxes))
    return explain.explain_pair(np.array(boxes, float), scores, classes, Settings(iou), 0, 1)


def test_a_higher_threshold_can_keep_fewer():
    boxes = [[0, 20, 100, 120], [30, 20, 130, 120], [30, 0, 130, 100], [30, 40, 130, 140]]
    assert (kept(boxes, 0.5), kept(boxes, 0.6)) == ([0, 2, 3], [0, 1])


def test_one_vehicle_as_car_and_truck():
    boxes, classes = [[10, 10, 110, 70], [12, 12, 112, 72]], ["car", "truck"]
    assert set(nmsviz.sweep(boxes, [0.8, 0.6], classes=classes).counts) == {2}
    found = pair(boxes, classes, 0.5)
    assert found.why == "classes"
    assert found.remedies == [explain.Remedy(Settings(groups=(("car", "truck"),)), others=0)]


def test_groups_spare_what_agnostic_nms_eats():
    boxes = [[0, 0, 100, 100], [2, 2, 102, 102], [10, 10, 90, 90]]
    classes = ["car", "truck", "cargo"]
    assert kept(boxes, classes=classes) == [0, 1, 2]
    assert kept(boxes, classes=classes, agnostic=True) == [0]
    assert kept(boxes, classes=classes, groups=[["car", "truck"]]) == [0, 2]


def test_a_nested_box_survives():
    boxes = [[0, 0, 100, 100], [20, 20, 60, 60]]
    assert (kept(boxes, 0.45), kept(boxes, 0.45, overlap="ios")) == ([0, 1], [0])
    found = pair(boxes, ["a", "a"], 0.45)
    assert (found.why, found.overlap, found.contained) == ("nested", 0.16, 1)
    offered = {(remedy.settings.iou, remedy.settings.overlap) for remedy in found.remedies}
    assert offered == {(0.15, "iou"), (0.45, "ios")}


def test_a_remedy_counts_the_other_boxes_that_it_changes():
    boxes = [[0, 0, 100, 100], [0, 0, 100, 40], [500, 0, 600, 100], [500, 0, 600, 45]]
    (remedy, *_) = pair(boxes, ["a"] * 4, 0.5).remedies
    assert remedy.others == 1


def test_neighbours_in_a_crowd():
    boxes = [[0, 0, 40, 100], [10, 0, 50, 100], [1, 0, 41, 100]]
    assert [len(kept(boxes, iou)) for iou in (0.5, 0.7, 0.96)] == [1, 2, 3]


def test_over_the_cap_is_not_removed():
    boxes = [[0, 0, 1, 1], [2, 2, 3, 3], [4, 4, 5, 5], [6, 6, 7, 7]]
    fates = nmsviz.trace(boxes, [0.9, 0.8, 0.7, 0.1], cap=2, score=0.2).fate
    assert fates.tolist() == [Fate.KEPT, Fate.KEPT, Fate.OVER_CAP, Fate.UNDER_CUT]


def test_boxes_that_were_already_suppressed_are_recognised():
    boxes = [[0, 0, 100, 100], [0, 0, 100, 44], [0, 0, 100, 95]]
    assert "more than 0.44" in explain.already_suppressed(nmsviz.sweep(boxes[:2], [2, 1]))
    assert explain.already_suppressed(nmsviz.sweep(boxes, [3, 2, 1])) is None


def test_the_extra_pixel():
    boxes = [[0, 0, 6, 6], [2, 0, 8, 6]]
    overlaps = [nmsviz.trace(boxes, [2, 1], 0.1, like=k).overlap[1] for k in (None, "classic")]
    assert overlaps == pytest.approx([0.5, 0.556], abs=1e-3)


def test_points_are_kept_and_nan_is_refused():
    boxes = [[7, 7, 7, 7], [30, 30, 30, 30], [0, 0, 20, 20]]
    assert kept(boxes) == kept(boxes, like="opencv") == [0, 1, 2]
    assert "zero-area" in next(explain.notes(nmsviz.trace(boxes, [3, 2, 1], like="opencv")))
    with pytest.raises(nmsviz.InputError, match=r"scores\[1\]"):
        nmsviz.nms(boxes, [0.9, np.nan, 0.7])


def test_a_tie_goes_to_the_first_and_is_reported():
    a, b, c = [0, 0, 10, 10], [3, 0, 13, 10], [6, 0, 16, 10]
    assert nmsviz.nms([b, a, c], [0.5] * 3).tolist() == [0]
    trace = nmsviz.trace([a, b, c], [0.5] * 3)
    assert trace.kept.tolist() == [0, 2]
    assert "tie" in next(explain.notes(trace))


def test_negative_coordinates_keep_classes_apart():
    trace = nmsviz.trace([[-100, -100, 10, 10]] * 2, [2, 1], classes=[0, 1], like="torchvision")
    assert trace.kept.tolist() == [0, 1]
    assert "shifting" in next(explain.notes(trace))


@pytest.mark.parametrize("kind", [np.float16, np.int16, np.uint16])
def test_narrow_types(kind):
    boxes = np.array([[0, 0, 300, 300], [10, 10, 310, 310], [200, 200, 500, 500]], kind)
    assert kept(boxes) == [0, 2]
