import pytest

from nmsviz import InputError
from nmsviz.sources.files import in_memory
from nmsviz.workspace import backup, exchange
from nmsviz.workspace.uploads import open_files
from nmsviz.workspace.workspace import Workspace
from tests.samples import CLASSIC_CSV, picture, zipped

PHOTO, ROWS = in_memory("me.png", picture()), in_memory("found.csv", CLASSIC_CSV.encode())


def send(workspace, *edits, first=None):
    first = first or workspace.acknowledged + 1
    numbered = [{"n": n, "scene": workspace.key, **edit} for n, edit in enumerate(edits, first)]
    exchange.receive(workspace, {"workspace": workspace.id, "edits": numbered})


def add(number):
    return {"op": "add", "id": -number, "box": [number, 0, 50, 50], "label": "a", "score": 0.5}


@pytest.fixture
def blank():
    workspace = Workspace()
    workspace.go_to("blank")
    return workspace


def test_repeated_edits_apply_once(blank):
    send(blank, add(1), add(2), {"op": "undo"}, first=1)
    send(blank, add(1), add(2), {"op": "undo"}, add(3), first=1)
    assert blank.scene.ids.tolist() == [-1, -3]


def test_a_drag_undoes_as_one_step_and_leaves_the_slider_alone(blank):
    moves = [{"op": "change", "id": -1, "box": [x, 0, 50, 50], "gesture": 7} for x in (2, 3, 4)]
    send(blank, add(1), *moves, {"op": "adjust", "changes": {"iou": 0.9}}, {"op": "undo"})
    assert (blank.scene.boxes.xyxy[0, 0], blank.scene.settings.iou) == (1, 0.9)


def test_a_bad_edit_is_reported_and_the_next_applies(blank):
    send(blank, {**add(1), "box": [1e99, 0, 1, 1]}, add(2))
    assert "not made" in blank.error
    assert blank.scene.ids.tolist() == [-2]


@pytest.mark.parametrize("drops", [[[PHOTO, ROWS]], [[PHOTO], [ROWS]], [[ROWS], [PHOTO]]])
def test_a_photo_and_boxes_meet_in_any_order(blank, drops):
    for files in drops:
        open_files(blank, files)
    assert (blank.scene.picture.width, len(blank.scene.candidates)) == (400, 3)


def test_a_bad_file_changes_nothing(blank):
    before = blank.scene
    with pytest.raises(InputError, match=r"bad\.csv, line 5"):
        open_files(blank, [PHOTO, in_memory("bad.csv", (CLASSIC_CSV + "1,2,3,4,nan").encode())])
    assert blank.scene is before


def test_a_backup_restores_edits_and_takes_the_photo_again(blank):
    send(blank, add(1))
    open_files(blank, [PHOTO, ROWS])
    send(blank, {"op": "remove", "id": 0}, {"op": "adjust", "changes": {"iou": 0.66}})
    sheets = [backup.store_sheet(blank, key) for key in backup.worth_keeping(blank)]
    fresh = Workspace()
    backup.restore(fresh, backup.store_state(blank), sheets)
    open_files(fresh, [PHOTO])
    assert (fresh.scene.ids.tolist(), fresh.scene.settings.iou) == ([1, 2], 0.66)
    assert fresh.scene.picture.width == 400
    assert fresh.sheet(("blank", 0)).scene.ids.tolist() == [-1]


def test_users_do_not_share_edits():
    mine, theirs = Workspace(), Workspace()
    send(mine, {"op": "clear", "truth": False})
    assert (len(mine.scene.candidates), len(theirs.scene.candidates)) == (0, 609)


def test_another_models_candidates_keep_the_truths(blank):
    rows = "image,x1,y1,x2,y2{0}\na.jpg,0,0,9,9{1}\nb.jpg,0,0,9,9{1}"
    for name, more in {"t": ("", ""), "one": (",score", ",0.1"), "two": (",score", ",0.2")}.items():
        open_files(blank, [in_memory(f"{name}.csv", rows.format(*more).encode())])
    assert (len(blank.scene.truths), blank.scene.candidates.scores.tolist()) == (1, [0.2])


def test_pictures_dropped_later_go_to_their_own_split(blank):
    labels = {f"{split}/labels/1.txt": "0 .5 .5 .2 .2" for split in ("train", "val")}
    photos = {"train/images/1.png": picture(50, 50), "val/images/1.png": picture(80, 80)}
    for name, files in (("labels.zip", labels), ("photos.zip", photos)):
        open_files(blank, [in_memory(name, zipped(files))])
    assert blank.collections[blank.current].dataset.images.sizes[:, 0].tolist() == [50, 80]
