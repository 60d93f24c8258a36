import io
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from nmsviz.core.paths import ASSETS, ROOT
from nmsviz.demo.scenes import BUNDLED
from tests.browser.driver import serving
from tests.samples import CLASSIC_CSV, picture, zipped

SCENES = ASSETS / "scenes"


def test_a_photo_and_boxes_outlive_a_reload(user, write):
    photo = write("me.png", picture())
    expect(user.drop(photo, write("found.csv", CLASSIC_CSV)).status).to_have_text("Kept 2 of 3")
    user.slide("NMS IoU", 0.6).page.reload()
    expect(user.status).to_have_text("Kept 3 of 3")
    expect(user.viewer).to_contain_text("Drop me.png here")
    expect(user.drop(photo).viewer).not_to_contain_text("Drop me.png here")
    expect(user.status).to_have_text("Kept 3 of 3")


def test_one_click_changes_the_layout_or_the_kind(user):
    user.paste("[[500, 500, 540, 540, 0.9], [560, 500, 600, 540, 0.8]]")
    expect(user.status).to_have_text("Kept 2 of 2")
    expect(user.button("corners")).to_have_attribute("aria-pressed", "true")
    user.press("corner and size")
    expect(user.row("#2")).to_contain_text("removed by #1, IoU 0.73")
    user.press("truths")
    expect(user.status).to_have_text("Kept 0 of 0")


def test_a_bad_file_leaves_the_scene(user, write):
    user.drop(write("![x](bad).csv", CLASSIC_CSV + "1,2,3,4,nan,cat"))
    expect(user.alert).to_contain_text("![x](bad).csv, line 5: the score")
    expect(user.status).to_have_text("Kept 18 of 103")
    user.press("Dismiss")
    expect(user.alert).to_have_count(0)


def test_odd_boxes_are_flagged(user):
    user.paste("x1,y1,x2,y2,score\n7,7,7,7,.9\n30,30,10,10,.8\n0,0,20,20,.7")
    expect(user.viewer).to_contain_text("1 inverted box and 1 zero-area box")
    expect(user.status).to_have_text("Kept 3 of 3")


def test_several_images_get_a_picker(user, write):
    files = {"images/a.png": picture(), "labels/a.txt": "0 .5 .5 .2 .2 .9"}
    files |= {"images/b.png": picture(), "labels/b.txt": "0 .5 .5 .2 .2 .9\n1 .5 .5 .2 .2 .8"}
    expect(user.drop(write("set.zip", zipped(files))).status).to_have_text("Kept 1 of 1")
    expect(user.choose("Image", "b.png").status).to_have_text("Kept 2 of 2")


def test_downloads_hold_what_is_on_screen(user, visitor, url, write):
    user.slide("NMS IoU", 0.6).tap("Export")
    photo = Image.open(SCENES / "city.jpg")
    assert Image.open(io.BytesIO(user.download("Picture"))).size == photo.size
    assert len(user.download("Kept boxes").splitlines()) == 1 + 21
    assert user.download("fate").count(b",removed,") == 103 - 21
    saved = write("scene.json", user.download("Whole scene"))
    expect(visitor().open(url).drop(saved).status).to_have_text("Kept 21 of 103")


def test_the_wheel_runs_from_any_folder_on_the_named_files(visitor, tmp_path):
    def python(*arguments):
        subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True)

    python("build", "--wheel", "--outdir", tmp_path, ROOT)
    python("venv", "--without-pip", tmp_path / "env")
    (packages,) = (tmp_path / "env").rglob("site-packages")
    own = next(path for path in (tmp_path / "env").rglob("python*") if path.stem == "python")
    python("pip", "--python", own, "install", "-q", "--no-deps", *tmp_path.glob("*.whl"))
    # The dependencies, but not the editable install: .pth files there are not followed.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    command = [Path(own).with_name("nmsviz"), "app", "--no-browser", "--port"]
    files = SCENES / "dog.jpg", SCENES / "dog.objects.csv"
    with serving(*files, command=command, cwd=tmp_path) as server:
        user = visitor().open(server.url)
        expect(user.status).to_contain_text("of 176")
        expect(user.choose("Scene", "Horses").status).to_contain_text("Kept 5 of")
        accent = "e => getComputedStyle(e).getPropertyValue('--st-primary-color')"
        assert user.viewer.evaluate(accent) == "#0b6bcb"


def test_nobody_sees_anothers_uploads(user, visitor, url, write):
    user.drop(write("private.png", picture()))
    other = visitor().open(url)
    other.page.get_by_role("combobox", name="Scene").click()
    expect(other.page.get_by_role("option")).to_have_count(len(BUNDLED))


@pytest.mark.parametrize(("host", "status"), [("localhost", b"101"), ("elsewhere.invalid", b"403")])
def test_only_this_machines_names_are_answered(url, host, status):
    port = int(url.rpartition(":")[2])
    lines = ["GET /_stcore/stream HTTP/1.1", f"Host: {host}:{port}", "Upgrade: websocket"]
    lines += [
        "Connection: Upgrade",
        "Sec-WebSocket-Version: 13",
        f"Sec-WebSocket-Key: {'A' * 22}==",
    ]
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall("\r\n".join([*lines, "", ""]).encode())
        assert connection.recv(99).split()[1] == status
