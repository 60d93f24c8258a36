"""Files past the limits, damaged at random, or made to do harm."""

import gzip
import io
import json
import os
import re
import struct
import subprocess
import sys
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress

import numpy as np
import pytest

import nmsviz
from nmsviz.render import audit_words
from nmsviz.render.payload import explore_payload
from nmsviz.scene.opening import open_viewable
from nmsviz.sources.converting import convert
from nmsviz.sources.files import in_memory
from nmsviz.workspace import exchange, links, training
from nmsviz.workspace.workspace import Workspace
from tests import test_tables
from tests.samples import CLASSIC_CSV, picture, zipped
from tests.test_audit import coco
from tests.test_workspace import add, send

ROUNDS = int(os.environ.get("NMSVIZ_FUZZ_ROUNDS", "120"))


def huge_png():
    header = b"IHDR" + struct.pack(">IIBBBBB", 30_000, 30_000, 8, 2, 0, 0, 0)
    return picture()[:12] + header + struct.pack(">I", zlib.crc32(header)) + picture()[33:]


def swelling_zip():
    data = bytearray(zipped({"a.csv": CLASSIC_CSV}))
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, 3_000_000_000)
    return bytes(data)


def vast_npy():
    buffer = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        buffer, {"descr": "<f8", "fortran_order": False, "shape": (10**10, 5)}
    )
    return buffer.getvalue()


HOSTILE = {
    "huge.png": huge_png,
    "swells.zip": swelling_zip,
    "swells.json.gz": lambda: gzip.compress(b" " * 10**7) * 300,
    "climbs.zip": lambda: zipped({"../a.csv": CLASSIC_CSV}),
    "cut.zip": lambda: zipped({"a.csv": CLASSIC_CSV})[:60],
    "deep.json": lambda: b"[" * 200_000,
    "entities.xml": lambda: b'<!DOCTYPE a [<!ENTITY b "bbbb">]><annotation>&b;</annotation>',
    "vast.npy": vast_npy,
    "many.npy": lambda: test_tables.npy(np.tile([0, 0, 9, 9, 0.5], (100_001, 1))),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_file_is_refused_by_name_within_3_gb(write, name):
    path = write(name, HOSTILE[name]())
    files = [write("a.csv", CLASSIC_CSV), "--image", path] if name.endswith("png") else [path]
    code = (
        "import resource as r; r.setrlimit(r.RLIMIT_AS, (3 * 10**9,) * 2); import nmsviz.__main__"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, "nms", *files], capture_output=True, text=True
    )
    assert (done.returncode, name in done.stderr, len(done.stderr.splitlines())) == (2, True, 1), (
        done.stderr
    )


SHAPE = {"x": 1, "y": 2, "width": 3, "height": 4, "rotation": 5, "rectanglelabels": ["a"]}
REGION = {"type": "rectanglelabels", "original_width": 9, "original_height": 9, "value": SHAPE}
SEEDS = {
    "a.csv": CLASSIC_CSV,
    "coco.json": json.dumps(coco([[1, 2, 3, 4]])),
    "results.json": '[{"image_id": 1, "category_id": 2, "bbox": [1, 2, 3, 4], "score": 0.5}]',
    "rows.json": '{"boxes": [[1, 2, 3, 4]], "scores": [0.5], "labels": ["a"]}',
    "labelme.json": '{"shapes": [{"label": "a", "points": [[1, 2], [3, 4]], "shape_type": "circle"}],'
    ' "imageData": "AA==", "imageWidth": 9}',
    "studio.json": json.dumps([{"data": {"image": "a"}, "annotations": [{"result": [REGION]}]}]),
    "voc.xml": "<annotation><size><width>9</width><height>9</height></size><object><name>a</name><bndbox>"
    "<xmin>1</xmin><ymin>2</ymin><xmax>3</xmax><ymax>4</ymax></bndbox></object></annotation>",
    "cvat.xml": '<annotations><image name="a" width="9" height="9"><box xtl="1" ytl="2" xbr="3" ybr="4" '
    'rotation="5"/><polygon points="1,2;3,4;5,1"/></image></annotations>',
    "yolo.txt": "0 0.5 0.5 0.2 0.4\n1 0.1 0.1 0.3 0.1 0.2 0.3\n0 0.5 0.5 0.2 0.4 0.9",
    "kitti.txt": "Car 0 0 1.8 387 181 423 203 1.6 1.8 3.6 -16 2.3 58 1.5\n" * 2,
    "det.txt": "1,-1,5,6,7,8,0.9,-1,-1,-1\n" * 3,
    "keras.txt": "a.jpg 1,2,3,4,0 5,6,7,8,1",
    "text.txt": "cat 0.9 1 2 3 4\n" * 3,
    "pasted": "boxes = np.array([[1, 2, 3, 4]])\nscores = [0.5]",
    "a.npy": test_tables.npy(np.array(test_tables.ROWS)),
    "a.zip": zipped({"data.yaml": "names: [a]", "labels/a.txt": "0 .5 .5 .2 .2"}),
    "a.jpg": picture(16, 16, "JPEG"),
}
TOKENS = [
    b"",
    b"null",
    b"[]",
    b"{}",
    b"[[1]]",
    b'""',
    b'"a"',
    b"-1",
    b"0",
    b"1e999",
    b"NaN",
    b"true",
    b"9" * 400,
]
TOKENS += [b"\n", b",", b" ", b"\0", b"\xff", b'"\\ud800"', "²".encode(), b"1e-320", b"1e15"]


def mutated(data, rng):
    """Swap a word or a stretch for something awkward, once to three times."""
    for _ in range(rng.integers(1, 4)):
        words = list(re.finditer(rb'"[^"]*"|\[[^\[\]]*\]|[\w.]+|.', data, re.S)) or [
            re.match(b"", data)
        ]
        start, end = words[rng.integers(len(words))].span()
        data = data[:start] + TOKENS[rng.integers(len(TOKENS))] + data[end:]
    return data


def outcomes(attempt, seed):
    """How many damaged inputs still worked. Any error but InputError fails the test."""
    rng, worked = np.random.default_rng(0), 0
    for _ in range(ROUNDS):
        data = mutated(seed, rng)
        try:
            with suppress(nmsviz.InputError):
                attempt(data)
                worked += 1
        except Exception as error:
            raise AssertionError(f"{error!r} on {data[:500]!r}") from error
    return worked


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", SEEDS)
def test_damaged_files_give_a_result_or_a_message(name):
    def attempt(data):
        dataset = nmsviz.load(in_memory(name, data))
        json.dumps(audit_words.as_value(nmsviz.audit(dataset)))
        convert(dataset, "coco")
        for image in range(min(len(dataset.images), 2)):
            explore_payload(open_viewable(dataset, image), Workspace().view)

    seed = SEEDS[name]
    assert outcomes(attempt, seed.encode() if isinstance(seed, str) else seed) > 0


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", b'[{"box": [1, 2, 3, 4], "class": "\\ud800"}]'),
        ("a.zip", zipped({"a.csv": CLASSIC_CSV, "ZZZZ": ""}).replace(b"ZZZZ", b"\0ZZZ")),
    ],
    ids=["half a surrogate pair", "a member with no name"],
)
def test_what_fuzzing_found(name, content):
    assert b"bbox" in convert(nmsviz.load(in_memory(name, content)), "coco").content


def test_damaged_links_give_a_page_or_a_message():
    sender = Workspace()
    sender.go_to("classic")
    send(
        sender, add(1), {"op": "remove", "id": 0}, {"op": "rule", "changes": {"positive_iou": 0.6}}
    )
    send(
        sender,
        {
            "op": "look",
            "changes": {"name": "compare", "cell": [0, 1, 2], "stage": "loss", "other": {}},
        },
    )

    def attempt(data):
        own = Workspace()
        links.follow(own, "1." + urlsafe_b64encode(zlib.compress(data)).decode())
        for payload in (explore_payload(own.scene, own.view), training.payload(own)):
            exchange.reply(own, payload)

    assert (
        outcomes(attempt, zlib.decompress(urlsafe_b64decode(links.link(sender)[0][2:] + "=="))) > 0
    )


def test_with_nowhere_to_cache_it_still_runs(write):
    """Numba is told that no folder can be written, which root could not otherwise be."""
    code = (
        "from numba.core import caching; caching.CacheImpl._locator_classes = []\n"
        "import nmsviz; print(nmsviz.nms([[0, 0, 9, 9]] * 2, [1, 2]))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[1]"
