import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

import nmsviz
from nmsviz.core.boxes import Boxes
from nmsviz.demo.scenes import BUNDLED, bundled_scene
from nmsviz.demo.simulate import scatter
from nmsviz.render import still, tables
from nmsviz.scene.opening import open_scene
from nmsviz.scene.saved import to_coco
from nmsviz.scene.view import View
from nmsviz.suppression.settings import Settings
from tests.samples import CLASSIC, picture


@pytest.mark.parametrize(
    ("key", "counts"), [("crowd", [18, 21]), ("faces", [29, 40]), ("horses", [5, 6])]
)
def test_bundled_scenes_keep_what_torchvision_keeps(key, counts):
    assert bundled_scene(key).sweep.counts[[40, 60]].tolist() == counts


@pytest.mark.parametrize("key", BUNDLED)
def test_a_saved_scene_opens_unchanged(write, key):
    scene = bundled_scene(key)
    scene = scene.with_boxes(scatter(scene.truths, np.random.default_rng(0)))
    scene = replace(scene, settings=Settings(0.33, "opencv", 0.1, 7, groups=(("car", "truck"),)))
    path = write("scene.json", to_coco(scene))
    again = open_scene(nmsviz.load(path), 0)
    for name in ("xyxy", "scores", "labels", "truth", "simulated"):
        np.testing.assert_array_equal(getattr(again.boxes, name), getattr(scene.boxes, name))
    assert (again.settings, again.width, again.credit) == (
        scene.settings,
        scene.width,
        scene.credit,
    )
    if scene.picture:
        assert again.picture.decoded().tobytes() == scene.picture.decoded().tobytes()
    assert len(COCO(path).anns) == len(scene.boxes)


def test_a_saved_scene_does_not_say_where_the_photo_was_taken(write):
    exif = Image.Exif()
    exif[0x010E] = "at my home"
    scene = open_scene(nmsviz.load(write("a.jpg", picture(kind="JPEG", exif=exif))), 0)
    assert b"at my home" in scene.picture.data
    again = open_scene(nmsviz.load(write("scene.json", to_coco(scene))), 0)
    assert b"at my home" not in again.picture.data


def test_a_scene_from_a_newer_release_is_refused(write):
    saved = json.loads(to_coco(bundled_scene("classic")))
    saved["nmsviz"]["version"] = 99
    with pytest.raises(nmsviz.InputError, match="newer release"):
        open_scene(nmsviz.load(write("scene.json", saved)), 0)


def test_the_trace_names_each_remover():
    scene = bundled_scene("classic")
    text = tables.trace_csv(scene.candidates, scene.trace).decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [(row["index"], row["fate"], row["removed_by_index"]) for row in rows] == [
        ("0", "kept", ""), ("2", "removed", "0"), ("1", "removed", "0"),
    ]  # fmt: skip
    assert float(rows[1]["overlap"]) == 16653 / 40923


def test_formulas_stay_text_and_come_back(write):
    names = ["=SUM(A1)", "'=x", '-5, "a"']
    data = tables.kept_csv(Boxes.of(*CLASSIC, names), np.arange(3))
    cells = [row[-1] for row in csv.reader(io.StringIO(data.decode()))]
    assert all(cell.startswith("'") for cell in cells[1:])
    assert nmsviz.load(write("kept.csv", data)).boxes.labels.tolist() == names


def test_stills_have_the_photos_resolution():
    scene = bundled_scene("truck")
    assert still.still(scene).shape == (576, 768, 3)
    assert still.still(scene, View(name="compare")).shape == (576, 2 * 768, 3)


def test_chinese_and_korean_are_drawn_as_themselves():
    blank = bundled_scene("blank")
    scenes = [blank.with_boxes(Boxes.of([[50, 50, 400, 400]], 1, [name])) for name in "猫犬개말?"]
    assert len({still.still(scene).tobytes() for scene in scenes}) == 5
