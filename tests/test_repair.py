import json
from pathlib import Path

import numpy as np
import pytest
import yaml

import nmsviz
from nmsviz.auditing.repair import repair
from nmsviz.render.repaired import repaired_copy
from nmsviz.sources.files import in_memory
from nmsviz.sources.writing import write_new
from nmsviz.workspace.study import study
from nmsviz.workspace.uploads import open_files
from nmsviz.workspace.workspace import Workspace
from tests.samples import picture, zipped
from tests.test_audit import checks, coco
from tests.test_workspace import send

FAULTS = [
    [50, 50, -20, 20],
    [390, 50, 20, 20],
    [9, 9, 0, 0],
    [200, 200, 90, 60],
    [1, 2],
    ([5, 5, 9, 9], 2),
]


def test_a_coco_copy_keeps_all_that_was_not_repaired(run, write, tmp_path):
    labels = coco(FAULTS, ["cat", "Cat"], info={"mine": [1, 2]})
    for item in labels["annotations"]:
        item |= {"segmentation": [[1, 2, 3, 4, 5, 6]], "area": 7, "mood": "calm"}
    path = write("a.json", labels)
    before = path.read_bytes()
    assert run("audit", path, "--repair", tmp_path / "b.json", "--merge", "Cat=cat")[0] == 1
    kept = [labels["annotations"][k] for k in (0, 1, 2, 6)]
    kept[1]["bbox"], kept[2]["bbox"], kept[3]["category_id"] = (
        [30, 50, 20, 20],
        [390, 50, 10, 20],
        1,
    )
    assert json.loads((tmp_path / "b.json").read_text()) == labels | {"annotations": kept}
    assert len((tmp_path / "b.changes.csv").read_text().splitlines()) == 1 + 6
    assert (path.read_bytes(), checks(tmp_path / "b.json")) == (before, {})
    assert run("audit", path, "--repair", path)[0] == 2


def test_a_yolo_copy_keeps_its_other_lines(run, write, tmp_path):
    rows = [
        "0 0.500 0.500 0.2 0.4",
        "0 .5 .5 .2 .4",
        "0 .9 .1 1.3 .1 .8 .3",
        "oops",
        "0 .2 .8 -.1 .1 ",
    ]
    files = {
        "data.yaml": "names: [cat]",
        "images/a.png": picture(),
        "labels/a.txt": "\n".join(rows),
    }
    run(
        "audit",
        write("set.zip", zipped(files | {"/out.md": "x"})),
        "--repair",
        tmp_path / "new/fixed",
    )
    fixed = tmp_path / "new/fixed"
    lines = (fixed / "labels/a.txt").read_text().splitlines()
    assert lines == [rows[0], "0 0.9 0.1 1 0.1 0.8 0.3", "0 0.2 0.8 0.1 0.1"]
    assert ((fixed / "images/a.png").read_bytes(), checks(fixed)) == (picture(), {})
    assert list(tmp_path.rglob("out.md")) == [fixed / "out.md"]


def test_a_real_voc_copy_is_clean(run, data, tmp_path):
    run("audit", data / "formats/voc_bccd", "--repair", tmp_path / "fixed.zip")
    fixed = nmsviz.load(tmp_path / "fixed.zip")
    assert (len(fixed.boxes), len(nmsviz.audit(fixed))) == (79, 0)


@pytest.mark.parametrize("out", ["fixed/l.csv", "fixed.csv"])
def test_a_table_keeps_its_other_rows_and_columns(run, write, tmp_path, out):
    rows = ["Survey", "image;x;y;w;h;by", "a.jpg;1;1;0;0;Al", ";9,5;9;-8;-8;Bo", "b.jpg;1;1;9;9;Cy"]
    write("set/l.csv", "\r\n".join(rows))
    run("audit", tmp_path / "set", "--repair", tmp_path / out.split("/")[0])
    expected = [*rows[:2], "a.jpg;1,5;1;8;8;Bo", rows[4], ""]
    assert (tmp_path / out).read_bytes().decode() == "\r\n".join(expected)


def test_boxes_are_not_cut_to_a_wrong_declared_size(run, write, tmp_path):
    write("set/a.png", picture(640, 480))
    rows = ["300,300,500,400", "10,10,50,50", "300,10,400,50"]
    write(
        "set/l.csv",
        "image,width,height,x1,y1,x2,y2" + "".join(f"\na.png,320,240,{r}" for r in rows),
    )
    said = run("audit", tmp_path / "set", "--repair", tmp_path / "fixed")[1]
    assert "0 changes" in said and "wrong declared size (1)" in said


def test_yolo_rows_are_rewritten_and_a_renamed_class_keeps_its_number(run, write, tmp_path):
    rows = ["1 0,5 0,5 0,2 0,2", "0,0.3,0.3,0.1,0.1", "dog .7 .7 .1 .1", "0 80 20 10 10"]
    write("set/data.yaml", "path: /data/set\nnames: [cat, dog]")
    write("set/images/a.png", picture(100, 100))
    write("set/labels/a.txt", "\n".join(rows))
    assert checks(tmp_path / "set") == {"spelling": 3, "outside": 1}
    run("audit", tmp_path / "set", "--repair", fixed := tmp_path / "fixed", "--merge", "dog=hound")
    expected = ["1 0.5 0.5 0.2 0.2", "0 0.3 0.3 0.1 0.1", "1 0.7 0.7 0.1 0.1", "0 0.8 0.2 0.1 0.1"]
    assert ((fixed / "labels/a.txt").read_text().splitlines(), checks(fixed)) == (expected, {})
    assert yaml.safe_load((fixed / "data.yaml").read_text()) == {"names": {0: "cat", 1: "hound"}}


def test_a_file_in_another_layout_is_never_clipped_but_can_be_rewritten(run, write, tmp_path):
    path = write("a.json", coco([[300, 20 * k, 390, 20 * k + 15] for k in range(12)]))
    labels = json.loads(path.read_text())
    del labels["annotations"][0]
    path = write("b.json", labels)
    assert repair(nmsviz.audit(nmsviz.load(path))).changes == []
    run("audit", path, "--layout", "xyxy", "--repair", tmp_path / "c.json")
    assert nmsviz.load(tmp_path / "c.json").boxes.xyxy[1].tolist() == [300, 20, 390, 35]


def test_corrections_by_hand_reach_the_copy():
    own = Workspace()
    files = {
        "data.yaml": "nc: 1\nnames: [cat]",
        "labels/b.txt": "0 .5 .5 .2 .2",
        "images/a.png": picture(100, 100),
    }
    files["labels/a.txt"] = "0 .5 .5 .2 .2\n0 .2 .2 .2 .2\n0 0.80 0.80 .2 .2"
    open_files(own, [in_memory("set.zip", zipped(files))])
    send(
        own,
        {"op": "change", "id": 0, "box": [40, 40, 80, 60]},
        {"op": "remove", "id": 1},
        {"op": "add", "id": -1, "box": [0, 0, 10, 20], "label": "dog"},
    )
    studied = study(own, "faults")
    made = repair(nmsviz.audit(studied.dataset), edited_from=(studied.opened, studied.origin))
    assert [change.change for change in made.changes] == [
        "changed by hand",
        "drawn",
        "deleted by hand",
    ]
    tree, _ = repaired_copy(made)
    assert tree["labels/a.txt"] == b"0 0.6 0.5 0.4 0.2\n0 0.80 0.80 .2 .2\n1 0.05 0.1 0.1 0.2\n"
    assert yaml.safe_load(tree["data.yaml"]) == {"nc": 2, "names": {0: "cat", 1: "dog"}}


def test_one_click_rereads_the_whole_file():
    own = Workspace()
    open_files(own, [in_memory("l.csv", b"image,x1,y1,x2,y2\na.jpg,1,1,9,9\nb.jpg,2,2,9,9")])
    send(own, {"op": "reread", "source": 0, "order": "xywh", "normalised": False})
    assert own.scene.boxes.xyxy.tolist() == [[1, 1, 10, 10]]
    np.testing.assert_array_equal(study(own, "faults").dataset.boxes.xyxy[1], [2, 2, 11, 11])


@pytest.mark.parametrize("content", [b"x", {"a/b.txt": b"x"}])
def test_an_interrupted_write_leaves_nothing(tmp_path, monkeypatch, content):
    def interrupted(path, data):
        path.touch()
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_new(tmp_path / "out", content)
    assert list(tmp_path.iterdir()) == []
