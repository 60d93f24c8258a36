import json

import numpy as np
import pytest
import yaml

import nmsviz
from nmsviz.anchors.configs import configs
from nmsviz.anchors.coverage import Limit
from nmsviz.anchors.presets import PRESETS
from nmsviz.demo.streets import streets
from tests import samples


def labelled(write, images):
    rows = [
        f"{name}.jpg,{width},{height},{','.join(map(str, box))}"
        for name, (width, height, boxes) in enumerate(images)
        for box in np.asarray(boxes).tolist()
    ]
    return write("labels.csv", "\n".join(["filename,width,height,xmin,ymin,xmax,ymax", *rows]))


@pytest.mark.parametrize("preset", PRESETS)
def test_a_dataset_gets_the_verdicts_of_its_images_one_by_one(write, preset):
    images = [samples.truths(seed) for seed in (*range(12), 3, 3)]
    found = nmsviz.coverage(nmsviz.load(labelled(write, images)), preset)
    each = [nmsviz.assign(boxes, width, height, preset) for width, height, boxes in images]
    assert found.verdicts.tolist() == [verdict for one in each for verdict in one.verdicts]
    assert found.best_iou.tolist() == [iou for one in each for iou in one.best_iou]
    assert preset[:4] != "yolo" or found.counts["rescued"] == 0


def test_real_labels_equal_torchvision(run, data):
    expected = json.loads((data / "coco/expected-anchors.json").read_text())
    status, out, _ = run("anchors", data / "coco/gt.json", "--json")
    assert (status, json.loads(out)["objects"]) == (0, expected["objects"])


@pytest.mark.parametrize(
    ("box", "limit"),
    [
        ([128, 128, 192, 192], Limit.NONE),
        ([150, 150, 160, 160], Limit.SIZE),
        ([32, 152, 288, 168], Limit.SHAPE),
        ([160, 160, 224, 224], Limit.STRIDE),
        ([320, 128, 384, 192], Limit.BORDER),
    ],
)
def test_what_limits_an_object(write, box, limit):
    tiles = nmsviz.Preset(strides=(64,), sizes=((64,),), ignore_border=True)
    found = nmsviz.coverage(nmsviz.load(labelled(write, [(380, 380, [box])])), tiles)
    assert found.limits.tolist() == [limit]


def test_unmatched_objects_say_why(write):
    boxes = [[0, 0, 32, 32], [2, 2, 30, 30], [100, 100, 120, 120]]
    tiles = nmsviz.Preset(strides=(32,), sizes=((32,),))
    found = nmsviz.coverage(nmsviz.load(labelled(write, [(64, 64, boxes)])), tiles)
    assert (found.counts["unmatched"], found.taken.tolist()) == (2, [False, True, False])


def test_sizes_come_from_the_pictures_or_the_option(run, write):
    labels = write("set/a.csv", "x1,y1,x2,y2\n10,10,110,110")
    status, _, error = run("anchors", labels)
    assert (status, "--size" in error) == (2, True)
    given = run("anchors", labels, "--size", "400x360", "--json")
    write("set/a.png", samples.picture())
    assert run("anchors", labels.parent, "--json") == given


def test_the_fit_on_tiny_faces(data):
    faces = nmsviz.load(data / "crowd/widerface_val.coco.json.gz")
    fitted = nmsviz.fit(nmsviz.coverage(faces, "retinanet"))
    assert fitted.shares(fitted.before)["matched"] == pytest.approx(0.44, abs=0.03)
    assert fitted.shares(fitted.after)["matched"] >= 0.75


@pytest.mark.parametrize("preset", PRESETS)
def test_a_fit_keeps_the_anchor_count_and_helps_on_other_images(preset):
    fitted = nmsviz.fit(nmsviz.coverage(streets(), preset))
    assert len(nmsviz.assign([], 640, 400, fitted.preset)) == len(
        nmsviz.assign([], 640, 400, preset)
    )
    before, after = (fitted.shares(found) for found in (fitted.before, fitted.after))
    assert after["mean_best_iou"] > before["mean_best_iou"]
    image = streets().image[fitted.before.objects]
    assert not set(image[fitted.held_out]) & set(image[~fitted.held_out])

    snippets, found = configs(fitted.preset), {}
    exec(snippets["MMDetection"], found)
    spelled = found["anchor_generator"]
    if "scales" in spelled:
        sizes = np.outer(spelled["base_sizes"], spelled["scales"])
        np.testing.assert_allclose(sizes, fitted.preset.sizes, rtol=1e-4)
    elif "min_sizes" in spelled:
        assert (
            tuple(zip(spelled["min_sizes"], spelled["max_sizes"], strict=True))
            == fitted.preset.sizes
        )
    else:
        assert (
            tuple(map(tuple, yaml.safe_load(snippets["YOLOv5"])["anchors"])) == fitted.preset.sizes
        )


def test_a_fit_needs_images_to_check_on(write):
    with pytest.raises(nmsviz.InputError, match="at least 4 images"):
        nmsviz.fit(nmsviz.coverage(nmsviz.load(labelled(write, [samples.truths(0)]))))
