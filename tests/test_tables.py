"""Rows of boxes, as programs write them and as people type them."""

import io

import numpy as np
import pytest

import nmsviz
from tests.samples import CLASSIC, CLASSIC_CSV, picture

BOXES, SCORES = CLASSIC
ROWS = [[*box, score] for box, score in zip(*CLASSIC, strict=True)]
XYWH = [[x1, y1, x2 - x1, y2 - y1, score] for x1, y1, x2, y2, score in ROWS]
CENTRED = [[x + w / 2, y + h / 2, w, h, score] for x, y, w, h, score in XYWH]


def table(header, rows, separator=","):
    return "\n".join([header, *(separator.join(map(str, row)) for row in rows)])


def npy(array, **options):
    buffer = io.BytesIO()
    np.save(buffer, array, **options)
    return buffer.getvalue()


SAME = {
    "plain.csv": CLASSIC_CSV,
    "excel.csv": ("\ufeff" + CLASSIC_CSV.replace(",", ";").replace(".", ",")).replace("\n", "\r\n"),
    "unicode.txt": CLASSIC_CSV.replace(",", "\t").encode("utf-16"),
    "titled.CSV": "Run of 3 May,,\n,,\n" + CLASSIC_CSV.upper().replace("\n", "\n\n") + ",,,,,\n",
    "fenced": f"```csv\n{CLASSIC_CSV}```",
    "summed.csv": CLASSIC_CSV + "Total,270,1010,903,2.45,",
    "units.csv": CLASSIC_CSV.replace("class\n", "class\npx,px,px,px,-,-\n"),
    "bare.txt": table("", ROWS, "  "),
    "sized.csv": table("Left,Top,Width,Height,Confidence", XYWH),
    "centred.csv": table("cx,cy,w,h,conf", CENTRED),
    "shuffled.csv": table("score,ymax,xmax,ymin,xmin", [row[::-1] for row in ROWS]),
    "printed.txt": table("  xmin ymin xmax ymax confidence", [[k, *r] for k, r in enumerate(ROWS)], " "),
    "one cell.csv": table("bbox,score", [[f'"{row[:4]}"', row[4]] for row in ROWS]),
    "rows.json": ROWS,
    "records.json": [{"box": row[:4], "score": row[4]} for row in ROWS],
    "lists.json": {"boxes": BOXES, "scores": SCORES},
    "pasted": f"boxes = np.array({[tuple(box) for box in BOXES]})\nscores = {SCORES}",
    "array.npy": npy(np.array(ROWS)),
}  # fmt: skip


@pytest.mark.parametrize("name", SAME)
def test_every_spelling_gives_the_same_boxes(write, name):
    dataset = nmsviz.load(write(name, SAME[name]))
    assert (dataset.boxes.xyxy.tolist(), dataset.boxes.scores.tolist()) == CLASSIC
    assert not dataset.problems


def test_boxes_without_scores_are_truths(write):
    assert nmsviz.load(write("a.csv", table("x1,y1,x2,y2", BOXES))).boxes.truth.all()


def test_the_layout_can_be_overridden(write):
    path = write("a.txt", "500 500 540 540 .9\n560 500 600 540 .8")
    assert nmsviz.load(path).sources[0].assumed
    right, wrong = nmsviz.load(path).boxes, nmsviz.load(path, layout="xywh").boxes
    assert len(nmsviz.nms(right.xyxy, right.scores)) == 2
    assert nmsviz.trace(wrong.xyxy, wrong.scores).overlap[1] == pytest.approx(0.727, abs=1e-3)


def test_normalised_rows_take_the_pictures_size(write):
    rows = write("a.csv", "x1,y1,x2,y2\n0.1,0.25,0.5,0.75")
    assert nmsviz.load(rows).unscaled.all()
    assert nmsviz.load(rows, write("photo.png", picture())).boxes.xyxy.tolist() == [
        [40, 90, 200, 270]
    ]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("1,2,3,4,nan,cat", "not a number"),
        ("1,2,abc,4,0.5,cat", '"abc"'),
        ("1,2,3", "3 values"),
        ("1,2,3,inf,0.5,cat", "finite"),
        ("1,2,3,4,,cat", "score is empty"),
    ],
)
def test_a_broken_row_is_recorded_with_its_place(write, row, words):
    dataset = nmsviz.load(write("a.csv", CLASSIC_CSV + row))
    (problem,) = dataset.problems
    assert (len(dataset.boxes), problem.place) == (3, "line 5")
    assert words in problem.message


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.npy", npy(np.zeros((3, 3))), r"shape \(3, 3\)"),
        ("a.npy", npy(np.array([{}], object), allow_pickle=True), "pickled"),
        ("a.json", "[[1, 2, 3, 4],\n[1, 2", "line 2"),
        ("a.csv", "a,b,c,d\n1,2,3,4", "Name them"),
        ("a.csv", "x1,y1,x2,y2,class\n1,2,3,4,café".encode("cp1252"), "UTF-8"),
        ("a.xlsx", b"PK", "cannot be opened"),
    ],
)
def test_an_unreadable_file_is_named(write, name, content, words):
    with pytest.raises(nmsviz.InputError, match=words) as error:
        nmsviz.load(write(name, content))
    assert name in str(error.value)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("shot", ["a.jpg", "a.jpg", "b.jpg"]),
        ("Frame No", ["1", "1", "2"]),
        ("video,frame", ["a,1", "a,1", "b,1"]),
        ("image", ["a.jpg", "", "b.jpg"]),  # merged cells
    ],
)
def test_rows_find_their_image(write, header, names):
    rows = [[name, *row] for name, row in zip(names, ROWS, strict=True)]
    dataset = nmsviz.load(write("a.csv", table(f"{header},x1,y1,x2,y2,score", rows)))
    assert dataset.image.tolist() == [0, 0, 1]


def test_a_column_that_may_be_the_class_is_named(run, write):
    path = write("a.csv", table("x1,y1,x2,y2,score,Sorte", [[*row, "Hund"] for row in ROWS]))
    assert "Not used: Sorte" in run("nms", path, "--json")[1]
