import json
import subprocess
import sys

import pytest
from PIL import Image

from nmsviz.core.paths import ASSETS
from tests.samples import CLASSIC, CLASSIC_CSV

DOG = ASSETS / "scenes/dog.objects.csv"


def test_json_lists_the_kept_in_step(run, write):
    status, out, _ = run("nms", write("a.csv", CLASSIC_CSV), "--iou", 0.5, "--json")
    found = json.loads(out)
    assert (status, found["kept"], found["scores"]) == (0, [0, 2], [0.9, 0.8])
    assert found["boxes"] == CLASSIC[0][::2]


def test_classes_that_differ_only_in_case_are_pointed_out(run, write):
    out = run("nms", write("a.csv", CLASSIC_CSV + "1,1,9,9,0.1,Cat"), "--json")[1]
    assert any('"cat" and "Cat"' in note for note in json.loads(out)["notes"])


def test_grouping_leaves_one_vehicle(run):
    def classes(*more):
        return json.loads(run("nms", DOG, "--score", 0.25, "--json", *more)[1])["classes"]

    assert {"car", "truck"} <= set(classes())
    assert "truck" not in classes("--group", "car,truck")
    assert classes("--agnostic") == ["dog", "bicycle", "car"]


def test_out_writes_a_picture_but_never_over_a_file(run, tmp_path):
    command = ("nms", DOG, "--image", ASSETS / "scenes/dog.jpg", "--out", tmp_path / "a.png")
    assert run(*command)[0] == 0
    assert Image.open(tmp_path / "a.png").size == (768, 576)
    status, _, error = run(*command)
    assert (status, "already exists" in error) == (2, True)


@pytest.mark.parametrize(
    ("content", "more", "words"),
    [
        (CLASSIC_CSV + "1,2,3,4,nan,cat", [], "a.csv, line 5"),
        ("x1,y1,x2,y2\n1,2,3,4", [], "no box has a score"),
        ("x1,y1,x2,y2,score\n.1,.1,.2,.2,.5", ["--like", "classic"], "normalised"),
        (CLASSIC_CSV, ["--iou", "2"], "from 0 to 1"),
    ],
)
def test_bad_input_gives_one_message(run, write, content, more, words):
    status, out, error = run("nms", write("a.csv", content), *more)
    assert (status, out, len(error.splitlines())) == (2, "", 1)
    assert words in error


def test_the_library_does_not_import_streamlit():
    code = "import sys, nmsviz; [getattr(nmsviz, n) for n in nmsviz.__all__]; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numba" in modules
    assert "streamlit" not in modules
