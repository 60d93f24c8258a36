import gzip
import json
import os
from collections import Counter

import numpy as np
import pytest

import nmsviz
from nmsviz.sources.naming import stem
from tests.samples import picture, zipped

SQUARE = picture(100, 100)


def boxes(dataset):
    return dataset.boxes.xyxy.round(6).tolist()


def test_every_real_export_gives_its_expected_values(data, subtests):
    for name, expected in json.loads((data / "formats/expected.json").read_text()).items():
        with subtests.test(name):
            dataset = nmsviz.load(data / "formats" / name.split("/")[0])
            these = np.arange(len(dataset.boxes))
            if "file" in expected:
                these = these[[dataset.place(box)[0].endswith(expected["file"]) for box in these]]
            found, first = dataset.boxes[these], expected["first_box"]
            assert (len(dataset.images), dataset.problems) == (expected["images"], ())
            counts = Counter(label or "(none in file)" for label in found.labels)
            assert counts == expected["boxes_per_class"]
            image = first["image"].removeprefix("frame ")
            there = found[
                np.array(
                    [stem(dataset.images.names[at]) == stem(image) for at in dataset.image[these]]
                )
            ]
            wanted = first.get("xyxy") or first["xyxy_normalised"]
            (match, *_) = np.flatnonzero(np.abs(there.xyxy - wanted).max(axis=1) < 1e-4)
            assert (there.labels[match] or "(none in file)") == first["class"]
            assert there.scores[match] == pytest.approx(first.get("score", np.nan), nan_ok=True)
            if "embedded" not in name:
                assert sum(map(bool, dataset.images.files)) == expected["image_files_present"]


def test_yolo_rows_of_every_kind(write):
    write("images/a.png", SQUARE)
    write("data.yaml", "names: [no, '010']")
    rows = "0 .5 .5 .2 .4\n1 .1 .1 .3 .1 .2 .3\n\n0 .5 .5 .2 .4 .9\n0 .5 .5 .2 .4 .8 17\n0 .5 oops"
    dataset = nmsviz.load(write("labels/a.txt", rows).parents[1] / "data.yaml")
    assert boxes(dataset)[:2] == [[40, 30, 60, 70], [10, 10, 30, 30]]
    assert dataset.boxes.labels.tolist() == ["no", "010", "no", "no"]
    assert dataset.boxes.scores[2:].tolist() == [0.9, 0.8]
    assert [problem.place for problem in dataset.problems] == ["line 6"]


def test_yolo_pose_rows(write):
    write("data.yaml", "names: {0: person}\nkpt_shape: [2, 3]")
    dataset = nmsviz.load(write("labels/a.txt", "0 .5 .5 .2 .4 .1 .1 2 .9 .9 2").parents[1])
    assert (boxes(dataset), dataset.unscaled.all()) == ([[0.4, 0.3, 0.6, 0.7]], True)


def test_a_score_in_second_place_is_one_option_away(write):
    path = write("a.txt", "0 0.9 0.5 0.5 0.2 0.4")
    assert nmsviz.load(path).boxes.scores.tolist() == [0.4]
    dataset = nmsviz.load(path, format="text", layout="cxcywh")
    assert (dataset.boxes.scores.tolist(), boxes(dataset)) == ([0.9], [[0.4, 0.3, 0.6, 0.7]])


def test_loosely_typed_coco(write):
    dataset = nmsviz.load(write("a.json", {
        "images": [{"id": "0007", "file_name": "a.jpg", "width": "64", "height": 48}],
        "categories": [{"id": 13, "name": "sign"}, {"id": 1, "name": "person"}],
        "annotations": [
            {"image_id": 7, "category_id": "13", "bbox": ["1", "2", "3.5", 4]},
            {"image_id": 8, "category_id": 1, "bbox": [1, 2, 3, 4]},
            {"image_id": 7, "category_id": 1, "bbox": [1, 2, float("nan"), 4]},
            {"image_id": [7], "category_id": 1, "bbox": 5},
            None,
        ],
    }))  # fmt: skip
    assert (boxes(dataset), dataset.boxes.labels.tolist()) == ([[1, 2, 4.5, 6]], ["sign"])
    assert dataset.images.sizes.tolist() == [[64, 48]]
    assert sorted(problem.row for problem in dataset.problems) == [2, 3, 4, 5]


def test_an_empty_cell_does_not_shift_a_mot_row(write):
    dataset = nmsviz.load(write("det.txt", "1;-1;5;6;7;8;0.9;-1;-1;-1\n2;-1;;6;7;8;0.9;-1;-1;-1"))
    assert (boxes(dataset), dataset.problems[0].place) == ([[5, 6, 12, 14]], "line 2")


def test_voc_as_written(write):
    xml = """<Annotation><object><part><name>head</name><bndbox><xmin>1</xmin><ymin>1</ymin>
        <xmax>2</xmax><ymax>2</ymax></bndbox></part><bndbox><ymax>30</ymax><ymin>10.7</ymin>
        <xMax>20</xMax><xmin>0</xmin></bndbox><name>person</name></object></Annotation>"""
    dataset = nmsviz.load(write("a.xml", xml))
    assert (boxes(dataset), dataset.boxes.labels.tolist()) == ([[0, 10.7, 20, 30]], ["person"])


def test_turned_boxes_give_their_extent(write):
    cvat = """<annotations><track label="car"><box frame="3" xtl="0" ytl="10" xbr="40" ybr="30"
        rotation="90" outside="0"/><box frame="4" outside="1"/></track></annotations>"""
    assert boxes(nmsviz.load(write("a.xml", cvat))) == [[10, 0, 30, 40]]
    value = {"x": 50, "y": 10, "width": 20, "height": 10, "rotation": 90, "rectanglelabels": ["a"]}
    region = {
        "type": "rectanglelabels",
        "original_width": 200,
        "original_height": 100,
        "value": value,
    }
    task = {
        "data": {"image": "/data/upload/1/a.jpg"},
        "predictions": [{"score": 0.7, "result": [region]}],
    }
    dataset = nmsviz.load(write("b.json", [task]))
    assert (boxes(dataset), dataset.boxes.scores.tolist()) == ([[90, 10, 100, 50]], [0.7])


def coco(x):
    return {
        "images": [{"id": 1, "file_name": "1.jpg"}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [x, 0, 9, 9]}],
    }


@pytest.mark.parametrize(
    "files",
    [
        {"train/labels/1.txt": "0 .5 .5 .2 .2", "valid/labels/1.txt": "0 .4 .5 .2 .2"},
        {"north/1.txt": "0 .5 .5 .2 .2", "south/1.txt": "0 .4 .5 .2 .2"},
        {"instances_train.json": json.dumps(coco(1)), "instances_val.json": json.dumps(coco(2))},
        {"A/gt/gt.txt": "1,1,5,5,9,9,1,1,1", "B/gt/gt.txt": "1,1,6,5,9,9,1,1,1"},
    ],
)
def test_equal_names_in_two_parts_do_not_collide(write, files):
    assert nmsviz.load(write("set.zip", zipped(files))).image.tolist() == [0, 1]


def test_stray_files_do_no_harm_and_broken_ones_are_counted(write):
    files = {f"labels/license_plate_{k}.txt": "0 .5 .5 .2 .2" for k in range(4)}
    files |= {"labels/README.txt": "Hello", "__MACOSX/labels/._a.txt": "\0", "Thumbs.db": "x"}
    files |= {"train.txt": "images/a.jpg\n", "results.csv": "epoch,loss\n1,2", "args.json": "{}"}
    files |= {"labels/words.txt": "not a label", "labels/binary.txt": b"\xff\xd8\xff"}
    dataset = nmsviz.load(write("set.zip", zipped(files)))
    assert (len(dataset.boxes), dataset.formats, len(dataset.problems)) == (4, ["YOLO"], 2)


def test_labels_kept_in_two_formats_count_once(write, tmp_path):
    write("set/images/a.png", SQUARE)
    write("set/labels/a.txt", "0 .5 .5 .2 .2\n0 .2 .2 .2 .2")
    corners = "<xmin>40</xmin><ymin>40</ymin><xmax>60</xmax><ymax>60</ymax>"
    write("set/voc/a.xml", f"<annotation><object><bndbox>{corners}</bndbox></object></annotation>")
    write("set/train.txt", "images/a.png")
    assert len(nmsviz.load(tmp_path / "set").boxes) == 2
    assert len(nmsviz.load(tmp_path / "set", format="voc").boxes) == 1
    assert nmsviz.load(tmp_path / "set", format="yolo").problems == ()


def test_paths_inside_labels_lead_nowhere(write):
    secret = write("secret.png", SQUARE)
    labels = write(
        "set/a.csv", f"filename,xmin,ymin,xmax,ymax\n{secret},1,1,5,5\n../secret.png,1,1,5,5"
    )
    assert not any(nmsviz.load(labels.parent).images.files)


def test_paths_from_another_machine_match_by_name(write):
    write("set/photos/IMG_1.PNG", SQUARE)
    labels = write("set/train.txt.gz", gzip.compress(b"C:\\my data\\img_1.png 1,2,30,40,0"))
    dataset = nmsviz.load(labels.parent)
    assert (dataset.formats, dataset.images.files[0].read()) == (["keras-yolo3"], SQUARE)


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_linked_folders_are_followed_once(write, tmp_path):
    write("elsewhere/a.png", SQUARE)
    write("set/labels/a.txt", "0 .5 .5 .2 .2")
    (tmp_path / "set/images").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "set/loop").symlink_to(tmp_path / "set")
    assert boxes(nmsviz.load(tmp_path / "set")) == [[40, 40, 60, 60]]


@pytest.mark.parametrize("pictured", [False, True])
@pytest.mark.parametrize("videos", [3, 40])
def test_frames_of_different_videos_stay_apart(write, videos, pictured):
    names = [f"clip{k}/0001.jpg" for k in range(videos)]
    rows = [f"{name},{k},0,99,9" for k, name in enumerate(names)]
    files = {
        "a.csv": "\n".join(["image,x1,y1,x2,y2", *rows]),
        "b.csv": "\n".join(["image,x1,y1,x2,y2,score", *(f"{row},0.5" for row in rows[:0:-1])]),
    }
    files |= {f"frames/{name}": picture() for name in names if pictured}
    dataset = nmsviz.load(write("set.zip", zipped(files)))
    assert dataset.images.names == tuple(names)
    assert dataset.image.tolist() == dataset.boxes.xyxy[:, 0].tolist()
    for name, file in zip(names, dataset.images.files, strict=True):
        assert file.name.endswith(name) if pictured else file is None


def test_each_split_is_read_with_its_own_class_list(write):
    files = {"train/classes.txt": "car\nperson", "val/classes.txt": "person\ncar"}
    files |= {f"{split}/1.txt": "0 .5 .5 .2 .2" for split in ("train", "val")}
    dataset = nmsviz.load(write("set.zip", zipped(files)))
    assert dataset.boxes.labels.tolist() == ["car", "person"]
    assert [finding.check for finding in nmsviz.audit(dataset)] == ["class-lists"]


def test_yolo_labels_with_a_sixth_value_are_still_audited(write):
    files = {"labels/a.txt": "0 .5 .5 .2 .2", "labels/b.txt": "0 .5 .5 0 .2 0.9"}
    found = nmsviz.audit(write("set.zip", zipped(files)))
    assert [finding.check for finding in found] == ["zero-area", "scored-labels"]
