import json
from collections import Counter

import numpy as np
import pytest
from PIL import Image

import nmsviz
from nmsviz.demo.faults import faulty
from nmsviz.demo.streets import streets
from tests import naive, samples
from tests.samples import picture


def coco(boxes=(), names=("cat", "dog"), **more):
    """One sound box on a 400×360 image, then `boxes`: a bbox each, or a bbox and a category."""
    rows = [([200, 200, 90, 60], 1), *((b, 1) if isinstance(b, list) else b for b in boxes)]
    return {
        "images": [{"id": 1, "file_name": "a.png", "width": 400, "height": 360}],
        "categories": [{"id": k, "name": name} for k, name in enumerate(names, 1)],
        "annotations": [
            {"id": k, "image_id": 1, "category_id": kind, "bbox": box}
            for k, (box, kind) in enumerate(rows, 1)
        ],
    } | more


def checks(path, **options):
    return Counter(finding.check for finding in nmsviz.audit(nmsviz.load(path), **options))


@pytest.mark.parametrize(
    ("check", "fault", "control"),
    [
        ("unreadable", [1, 2, 3], [1, 2, 30, 30]),
        ("non-finite", [1, 2, float("nan"), 9], [1, 2, 9, 9]),
        ("inverted", [50, 50, -20, 20], [30, 50, 20, 20]),
        ("zero-area", [50, 50, 0, 20], [50, 50, 2, 20]),
        ("outside", [400, 50, 20, 20], [380, 50, 20, 20]),
        ("past-edge", [390, 50, 20, 20], [381, 50, 20, 20]),
        ("tiny", [50, 50, 3, 3], [50, 50, 4, 3]),
        ("thin", [50, 50, 210, 10], [50, 50, 200, 10]),
        ("duplicate", [200, 200, 90, 57], [200, 200, 90, 29]),
        ("two-classes", ([200, 200, 90, 57], 2), ([200, 200, 90, 56], 2)),
        ("crowded", [200, 200, 90, 56], [200, 200, 90, 30]),
        ("unknown-class", ([9, 9, 50, 50], 7), ([9, 9, 50, 50], 2)),
    ],
)
def test_a_planted_fault_is_found_and_its_control_is_clean(write, check, fault, control):
    (finding,) = nmsviz.audit(nmsviz.load(write("bad.json", coco([fault]))))
    assert (finding.check, finding.image, finding.place) == (check, "a.png", "annotation 2")
    assert finding.file.endswith("bad.json")
    assert not checks(write("good.json", coco([control])))


@pytest.mark.parametrize(
    ("names", "alike"),
    [
        (("traffic light", "Traffic_Light"), True),
        (("person", "persons"), True),
        (("bicycle", "bicylce"), True),
        (("horse", "house"), False),
        (("limit 30", "limit 50"), False),
        (("A+", "A-"), False),
    ],
)
def test_class_names_that_look_alike(write, names, alike):
    boxes = [([20 * k, 0, 15, 15], 1 + (k == 0)) for k in range(12)]
    assert checks(write("a.json", coco(boxes, names))) == ({"similar-classes": 1} if alike else {})


def test_repeated_ids(write):
    labels = coco([[9, 9, 50, 50]])
    labels["annotations"][1]["id"] = 1
    labels["images"].append({"id": 1, "file_name": "b.png"})
    labels["categories"].append({"id": 2, "name": "bird"})
    assert checks(write("a.json", labels)) == {"repeated-id": 3}


def test_yolo_background_unlabelled_and_repeated_rows(write, tmp_path):
    for seed, name in enumerate("abc"):
        write(f"images/{name}.png", picture(seed=seed))
    write("labels/a.txt", "0 .5 .5 .2 .4\n1 .2 .2 .1 .1\n0 .5 .5 .2 .4")
    write("labels/b.txt", "")
    found = [(f.check, f.image, f.place) for f in nmsviz.audit(nmsviz.load(tmp_path))]
    assert found == [("duplicate", "a.png", "line 3"), ("unlabelled-image", "c.png", "")]


def test_a_turned_photo_is_explained(write, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    write("a.png", picture(exif=exif))
    write("a.json", coco())
    (finding,) = nmsviz.audit(nmsviz.load(tmp_path))
    assert (finding.check, "360×400" in finding.message) == ("exif-rotation", True)


def test_identical_pictures(write, tmp_path):
    for name in ("train/a.png", "train/b.png", "val/c.png"):
        write(name, picture())
    assert checks(tmp_path) == {"identical-images": 1, "split-leak": 1}


def test_the_generated_datasets():
    planted = "inverted zero-area outside duplicate two-classes similar-classes tiny unreadable"
    planted += " size-mismatch corrupt-image split-leak missing-image past-edge crowded"
    assert {finding.check for finding in nmsviz.audit(faulty())} == set(planted.split())
    assert {finding.severity for finding in nmsviz.audit(streets())} == {"note"}


def spread(count=60):
    rng = np.random.default_rng(0)
    size = rng.uniform(10, 120, (count, 2))
    return np.hstack([rng.uniform(0, 1, (count, 2)) * ((400, 360) - size), size])


@pytest.mark.parametrize(
    ("written", "words"),
    [
        (np.hstack([spread()[:, :2], spread()[:, :2] + spread()[:, 2:]]), "--layout xyxy --pixels"),
        (spread() / [400, 360, 400, 360], "--layout xywh --normalised"),
        (spread() * 3, "shrunk after labelling"),
    ],
)
def test_a_file_in_another_layout_is_one_finding(write, written, words):
    labels = coco(written.tolist())
    del labels["annotations"][0]
    (finding,) = nmsviz.audit(nmsviz.load(write("a.json", labels)))
    assert (finding.check, words in finding.message) == ("layout", True)


def test_many_yolo_files_in_pixels_are_one_finding(write, tmp_path):
    for k, (x, y, w, h) in enumerate(spread(20).round()):
        write(f"labels/{k}.txt", f"0 {x + w // 2:.0f} {y + h // 2:.0f} {w:.0f} {h:.0f}")
        write(f"images/{k}.png", picture(seed=k))
    (finding,) = nmsviz.audit(nmsviz.load(tmp_path))
    assert "19 more files" in finding.message
    assert "centre and size, pixels" in finding.message


@pytest.mark.parametrize(("seed", "most"), [(1, 60), (2, 60), (3, 60), (6, 60), (4, 600)])
def test_duplicates_and_the_recall_ceiling_equal_a_naive_loop(write, seed, most):
    boxes, _, classes = samples.scene(seed, most)
    boxes, classes = np.vstack([boxes, boxes[:3]]).tolist(), np.append(classes, classes[:3])
    rows = [
        f"a.jpg,{','.join(map(str, box))},k{kind}" for box, kind in zip(boxes, classes, strict=True)
    ]
    found = nmsviz.audit(nmsviz.load(write("a.csv", "\n".join(["image,x1,y1,x2,y2,class", *rows]))))
    twice = [
        j
        for j in range(len(boxes))
        if any(classes[i] == classes[j] and naive.iou(boxes[i], boxes[j]) >= 0.95 for i in range(j))
    ]
    assert [f.place for f in found if f.check == "duplicate"] == [f"line {j + 2}" for j in twice]
    boxes, classes = np.delete(boxes, twice, 0).tolist(), np.delete(classes, twice)
    for stop in (0, 30, 50, 80, 100):
        kept = naive.nms(boxes, [1] * len(boxes), stop / 100, classes)[0]
        per_class = [(classes[kept] == int(name[1])).sum() for name in found.dataset.boxes.names]
        assert found.ceiling.kept[:, stop].tolist() == per_class


def test_real_labels(data):
    clean = nmsviz.audit(nmsviz.load(data / "coco"), "faster-rcnn-fpn")
    assert (clean.counts["error"], sum(f.check == "no-anchor" for f in clean)) == (0, 14)
    errors = [
        f for f in nmsviz.audit(nmsviz.load(data / "formats/voc_bccd")) if f.severity == "error"
    ]
    assert [(f.check, f.image) for f in errors] == [
        ("zero-area", "BloodImage_00338.jpg"),
        ("zero-area", "BloodImage_00343.jpg"),
    ]


def test_the_command_reports_and_fails_on_errors(run, write, tmp_path):
    assert run("audit", write("good.json", coco()))[0] == 0
    bad = write("bad.json", coco([([50, 50, 0, 20], 2)], ["cat", "=<script>x()</script>"]))
    status, out, _ = run(
        "audit", bad, "--json", "--report", tmp_path / "r.html", "--csv", tmp_path / "f.csv"
    )
    (finding,) = json.loads(out)["findings"]
    assert (status, [*finding]) == (1, ["check", "severity", "image", "file", "place", "message"])
    assert "<script>x()" not in (tmp_path / "r.html").read_text()
    assert "'=<script>" in (tmp_path / "f.csv").read_text()
    assert run("audit", tmp_path / "nowhere")[0] == 2
