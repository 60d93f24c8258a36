import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some
from pycocotools.coco import COCO

import nmsviz
from nmsviz.sources.converting import convert
from nmsviz.sources.files import in_memory
from nmsviz.sources.writing import zipped
from tests import samples

NAMES = ["cat", "no", "010", "7", "traffic light", "猫", '=1+1, "x"', "<b>&amp;", "#1", "a;b\tc"]
number = some.integers(0, 4000).map(lambda n: n / 10)
box = some.tuples(
    some.integers(0, 2),
    some.sampled_from(NAMES),
    some.tuples(*[number] * 4),
    some.none() | some.floats(0, 1),
    some.booleans(),
)


def rows(dataset, crowds):
    boxes = dataset.boxes
    names = [dataset.images.names[at] for at in dataset.image]
    listed = zip(
        names,
        boxes.labels,
        (boxes.xyxy + 1e-5 / 3).round(4).tolist(),
        np.nan_to_num(boxes.scores, nan=-1),
        boxes.crowd & crowds,
        strict=True,
    )
    return sorted(listed)


@pytest.mark.parametrize("to", ["coco", "csv", "yolo", "voc"])
@given(some.lists(box, max_size=8))
def test_formats_round_trip(to, boxes):
    labels = {
        "images": [
            {"id": k, "file_name": f"i{k}.png", "width": 800, "height": 900} for k in range(4)
        ],
        "categories": [{"id": k, "name": name} for k, name in enumerate(NAMES)],
        "annotations": [
            {
                "image_id": image,
                "category_id": NAMES.index(name),
                "bbox": bbox,
                "iscrowd": int(crowd),
                "score": score,
            }
            for image, name, bbox, score, crowd in boxes
        ],
    }
    photos = [in_memory(f"i{k}.png", PHOTO) for k in range(4)]
    original = nmsviz.load(in_memory("a.json", json.dumps(labels).encode()), *photos)
    content, losses = convert(original, to)
    ending = {"coco": "json", "csv": "csv"}.get(to, "zip")
    again = nmsviz.load(in_memory(f"b.{ending}", zipped(content) if ending == "zip" else content))
    assert (rows(again, ending != "zip"), again.problems) == (rows(original, ending != "zip"), ())
    assert sorted(again.images.names) == list(original.images.names)
    assert any("crowd" in loss for loss in losses) == (
        ending == "zip" and original.boxes.crowd.any()
    )


PHOTO = samples.picture(800, 900)


def test_every_real_export_converts_to_coco_and_to_a_table(run, data, tmp_path, subtests):
    for folder in filter(lambda path: path.is_dir(), sorted((data / "formats").iterdir())):
        for ending in ("json", "csv"):
            with subtests.test(f"{folder.name}.{ending}"):
                out, original = tmp_path / f"{folder.name}.{ending}", nmsviz.load(folder)
                assert run("convert", folder, out)[0] == 0
                again = nmsviz.load(out)
                assert rows(again, True) == rows(original, True)
                assert len(again.images) == len(original.images)
                assert ending == "csv" or len(COCO(out).anns) == len(original.boxes)


def test_yolo_needs_sizes(run, write, tmp_path):
    labels = write("a.csv", "image,x1,y1,x2,y2,class\na/1.jpg,0,0,50,20,3\nb/1.jpg,0,0,9,9,0")
    status, _, error = run("convert", labels, tmp_path / "out", "--to", "yolo")
    assert (status, "--size" in error, (tmp_path / "out").exists()) == (2, True, False)
    _, out, _ = run("convert", labels, tmp_path / "out", "--to", "yolo", "--size", "100x40")
    assert (tmp_path / "out/labels/1.txt").read_text() == "3 0.25 0.25 0.5 0.5\n"
    assert "share a name" in out
    assert len(list((tmp_path / "out/labels").iterdir())) == 2


def voc(label, difficult=0):
    corners = "<xmin>1</xmin><ymin>1</ymin><xmax>9</xmax><ymax>9</ymax>"
    item = f"<name>{label}</name><difficult>{difficult}</difficult><bndbox>{corners}</bndbox>"
    return f"<annotation><object>{item}</object></annotation>"


def test_unreadable_labels_never_become_background(write):
    files = {
        "a.xml": voc("cat", 1),
        "b.xml": voc("R&D"),
        "a.png": samples.picture(),
        "b.png": samples.picture(),
    }
    tree, losses = convert(nmsviz.load(write("set.zip", samples.zipped(files))), "voc")
    assert (sorted(tree), "left out (1)" in losses[0]) == (
        ["Annotations/a.xml", "JPEGImages/a.png"],
        True,
    )
    assert b"<difficult>1<" in tree["Annotations/a.xml"]


@pytest.mark.parametrize("out", ["out.csv", "out.json"])
def test_images_with_one_name_stay_apart(run, write, tmp_path, out):
    files = {f"cam{k}/1.xml": voc(k) for k in (1, 2)}
    run("convert", write("set.zip", samples.zipped(files)), tmp_path / out)
    assert nmsviz.load(tmp_path / out).images.names == ("cam1/1", "cam2/1")
