import json

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import nmsviz
from nmsviz.demo.streets import streets
from nmsviz.sources.files import in_memory
from nmsviz.suppression.settings import Settings
from nmsviz.tuning.operating import Miss, Mistake, Operating
from nmsviz.tuning.snippets import snippets
from tests import naive, samples

IDS = (1, 3, 13)


def simulated(seed, most=40):
    """COCO truths and results, with crowds and tied scores; whole pixels make overlaps tie too."""
    rng, truths, results = np.random.default_rng(seed), [], []
    for image in (9, 2, 10, 4):
        for _ in range(rng.integers(5)):
            box, kind = [*rng.integers(0, 14, 2), *rng.integers(6, 16, 2)], int(rng.choice(IDS))
            own = {"image_id": image, "category_id": kind}
            truths.append(
                own
                | {
                    "id": len(truths) + 1,
                    "bbox": np.array(box).tolist(),
                    "area": 50,
                    "iscrowd": int(rng.random() < 0.2),
                }
            )
            for _ in range(rng.integers(most)):
                found = (box + rng.integers(-2, 3, 4)) * (1, 1.1)[seed % 2]
                other = {"category_id": int(rng.choice(IDS))} if rng.random() < 0.2 else {}
                results.append(
                    own | other | {"bbox": found.tolist(), "score": int(rng.integers(1, 20)) / 20}
                )
    rng.shuffle(results)
    images = [{"id": k, "file_name": f"p{k}.jpg", "width": 40, "height": 40} for k in (9, 2, 10, 4)]
    return {
        "images": images,
        "annotations": truths,
        "categories": [{"id": k, "name": f"k{k}"} for k in IDS],
    }, results


def opened(*values):
    return [
        nmsviz.load(in_memory(f"{k}.json", json.dumps(value).encode()))
        for k, value in enumerate(values)
    ]


def survivors(results, iou, agnostic=False, cap=None):
    kept = []
    for image in {row["image_id"] for row in results}:
        rows = [row for row in results if row["image_id"] == image]
        boxes = [[x, y, x + w, y + h] for x, y, w, h in (row["bbox"] for row in rows)]
        classes = None if agnostic else [row["category_id"] for row in rows]
        kept += [
            dict(rows[k])
            for k in naive.nms(boxes, [row["score"] for row in rows], iou, classes)[0][:cap]
        ]
    return kept


def evaluated(truth, results):
    labels = COCO()
    labels.dataset = json.loads(json.dumps(truth)) | {"info": {}}
    labels.createIndex()
    run = COCOeval(labels, labels.loadRes(results), "bbox")
    run.evaluate(), run.accumulate(), run.summarize()
    return run.stats[[0, 1, 2, 8]]


@settings(max_examples=30)
@given(some.integers(0, 10**6), some.booleans(), some.sampled_from([None, 5]))
def test_metrics_equal_pycocotools(seed, agnostic, cap):
    truth, results = simulated(seed, 260 if seed % 5 == 0 else 30)
    if not results or all(row["iscrowd"] for row in truth["annotations"]):
        return
    tuned = nmsviz.tune(*opened(truth, results), agnostic=agnostic, cap=cap)
    for stop in (0, 50, 64, seed % 101, 100):
        kept = survivors(results, stop / 100, agnostic, cap)
        ours = [values[stop] for values in (tuned.ap, tuned.ap50, tuned.ap75, tuned.ar)]
        assert (ours, tuned.kept[stop]) == (
            pytest.approx(evaluated(truth, kept), abs=1e-9),
            len(kept),
        )


def test_real_candidates(run, data):
    expected = json.loads((data / "coco/expected-ap.json").read_text())
    for key, more in (("per_class", []), ("class_agnostic", ["--agnostic"])):
        found = json.loads(
            run("tune", data / "coco/gt.json", data / "coco/candidates.json.gz", "--json", *more)[1]
        )
        for iou, values in expected[key].items():
            ours = [
                found[name][round(float(iou) * 100)]
                for name in ("kept", "ap", "ap50", "ap75", "ar")
            ]
            assert ours == pytest.approx(list(values.values()), abs=1e-9)
        assert (found["recommended"]["value"], found["notes"]) == (max(found["ap"]), [])


def test_a_bootstrap_draw_equals_evaluating_copied_images():
    truth, results = simulated(2)
    for k, row in enumerate(results):
        row["score"] += k * 1e-6
    tuned = nmsviz.tune(*opened(truth, results))
    (ours,) = tuned.resampled(np.array([[2, 1, 0, 1]]), np.array([30, 70]))  # images 2, 4, 9, 10
    truth["images"].append({"id": 99, "file_name": "copy.jpg"})

    def drawn(rows):
        return [row for row in rows if row["image_id"] != 9] + [
            row | {"image_id": 99} for row in rows if row["image_id"] == 2
        ]

    truth["annotations"] = [row | {"id": k} for k, row in enumerate(drawn(truth["annotations"]), 1)]
    assert ours == pytest.approx(
        [evaluated(truth, survivors(drawn(results), t))[0] for t in (0.3, 0.7)]
    )


@pytest.mark.parametrize("seed", [2, 4, 8])
def test_the_grid_equals_naive_counting_and_the_errors_add_up(seed):
    truth, results = simulated(seed)
    truth["annotations"] = [row for row in truth["annotations"] if not row["iscrowd"]]
    points, total = (
        Operating(nmsviz.tune(*opened(truth, results), cap=6)),
        len(truth["annotations"]),
    )

    def corners(row):
        return [*row["bbox"][:2], *np.add(row["bbox"][:2], row["bbox"][2:])]

    for stop, cut in ((30, 0), (50, 55), (90, 80)):
        kept, free = (
            [row for row in survivors(results, stop / 100, cap=6) if row["score"] >= cut / 100],
            truth["annotations"][::-1],
        )
        for row in kept:
            same = [
                t for t in free if all(t[key] == row[key] for key in ("image_id", "category_id"))
            ]
            best = max(
                same, key=lambda t, row=row: naive.iou(corners(t), corners(row)), default=None
            )
            if best and naive.iou(corners(best), corners(row)) >= 0.5:
                free.remove(best)
        correct = total - len(free)
        assert points.grid("f1")[cut, stop] == pytest.approx(2 * correct / (total + len(kept)))
        off = [
            abs(
                sum(r["image_id"] == k for r in kept)
                - sum(t["image_id"] == k for t in truth["annotations"])
            )
            for k in (9, 2, 10, 4)
        ]
        assert points.grid("count")[cut, stop] == np.mean(off)
        assert (len(points.misses(stop, cut)[0]), len(points.mistakes(stop, cut)[0])) == (
            len(free),
            len(kept) - correct,
        )


def table(write, name, rows):
    header = "image,class,x1,y1,x2,y2" + ",score" * (len(rows[0]) == 7)
    return write(name, "\n".join([header, *(",".join(map(str, row)) for row in rows)]))


def test_each_error_gets_its_cause(write):
    def box(kind, x, *score, width=100):
        return ("a.jpg", kind, x, 0, x + width, 100, *score)

    truths = [box("cat", x) for x in (0, 20, 200, 400, 600, 800)] + [box("dog", 1000)]
    found = [
        box("cat", 0, 0.9),
        box("cat", 20, 0.8),
        box("cat", 200, 0.1),
        box("cat", 600, 0.3),
        box("cat", 780, 0.9),
    ]
    found += [
        box("cat", 820, 0.8),
        box("cat", 1000, 0.7),
        box("cat", 470, 0.6),
        box("dog", 2000, 0.5),
    ]
    tuned = nmsviz.tune(
        *(nmsviz.load(table(write, *pair)) for pair in (("t.csv", truths), ("c.csv", found))), cap=6
    )
    points = Operating(tuned)
    misses = [
        Miss.REMOVED_BY_NMS,
        Miss.SCORE_TOO_LOW,
        Miss.NO_CANDIDATE,
        Miss.OVER_THE_CAP,
        Miss.NO_CANDIDATE,
    ]
    assert (points.misses(50, 25)[1].tolist(), points.mistakes(50, 25)[1].tolist()) == (
        misses,
        list(Mistake),
    )
    assert points.changes(50, 70, 25).tolist() == [[1, 0, 0, 1]]


@pytest.mark.parametrize("goal", ["ap", "f1", "recall", "count"])
def test_advice_tells_a_real_gain_from_noise(goal):
    points = Operating(nmsviz.tune(streets()))
    advice = nmsviz.advise(points, goal, iou=0.99)
    assert not advice.noise
    assert advice.as_good[0] <= advice.nms_iou <= advice.as_good[1] < 0.99
    again = nmsviz.advise(points, goal, advice.nms_iou, advice.score)
    assert (again.noise, again.value) == (True, again.current)


def test_candidates_numbered_from_zero_never_score_low_in_silence(run, write):
    truth, results = simulated(2)
    shifted = [row | {"category_id": IDS.index(row["category_id"])} for row in results]
    files = write("set/t.json", truth), write("set/c.json", shifted)
    for given_as in (files, [files[0].parent]):
        status, _, error = run("tune", *given_as)
        assert (status, "--map from-0" in error) == (2, True)
        mapped = json.loads(run("tune", *given_as, "--map", "from-0", "--json")[1])
        assert mapped["ap"] == pytest.approx(nmsviz.tune(*opened(truth, results)).ap)


def test_other_names_for_classes_and_images(run, write):
    truth = table(
        write, "t.csv", [(f"C:\\x\\000{k}.JPG", "Motor Bike", 0, 0, 9, 9) for k in (1, 2)]
    )

    def tuned(image, name, *more):
        rows = [(f"{image}{k}", name, 0, 0, 9, 9, 0.9) for k in (1, 2)]
        return run("tune", truth, table(write, "c.csv", rows), "--json", *more)

    assert json.loads(tuned("", "motor_bike")[1])["ap"][50] == pytest.approx(1)
    assert '--map "motorcycle=Motor Bike"' in tuned("", "motorcycle")[2]
    assert json.loads(tuned("", "motorcycle", "--map", "motorcycle=Motor Bike")[1])["ap"][
        50
    ] == pytest.approx(1)
    assert '"frame1", "frame2"; it has' in tuned("frame", "Motor Bike")[2]


def test_real_files_line_up_across_formats(data):
    found = nmsviz.load(data / "formats/coco_scored_voc100")
    scores = [
        nmsviz.tune(nmsviz.load(data / "formats" / name), found).ap50[100]
        for name in ("coco_cvat_voc100", "cvat_xml_voc100", "openimages_voc100")
    ]
    assert scores == pytest.approx([0.61] * 3, abs=0.02)


def test_suppressed_input_is_recognised():
    truth, results = simulated(2)
    assert nmsviz.tune(*opened(truth, results)).ceiling == 100
    final = nmsviz.tune(*opened(truth, survivors(results, 0.45)))
    assert 35 <= final.ceiling <= 45
    assert "mean nothing" in final.notes[-1]


def test_empty_sides_give_defined_results(run, write, tmp_path):
    truth, results = simulated(2)
    labels = write("t.json", truth)
    assert json.loads(run("tune", labels, write("none.json", []), "--json")[1])["ap"] == [0] * 101
    alone = json.loads(run("tune", write("c.json", results), "--json")[1])
    assert (alone["recommended"], alone["ap"][0], alone["kept"][100]) == (None, None, len(results))
    assert "Most changed" in run("tune", tmp_path / "c.json", "--report", tmp_path / "a.html")[1]
    assert run("tune", labels, write("bad.json", [results[0] | {"score": "x"}]))[0] == 2


def test_the_report_and_the_table(run, write, tmp_path):
    files = [write(f"{k}.json", value) for k, value in enumerate(simulated(2))]
    assert (
        run(
            "tune",
            *files,
            "--goal",
            "f1",
            "--report",
            tmp_path / "r.html",
            "--csv",
            tmp_path / "t.csv",
        )[0]
        == 0
    )
    assert "Best F1" in (tmp_path / "r.html").read_text()
    assert len((tmp_path / "t.csv").read_text().splitlines()) == 102


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"agnostic": True, "cap": 3},
        {"groups": [["a", "'); b\n{}"]]},
        {"groups": [["a", "c"], ["'); b\n{}", "c"]]},
    ],
)
def test_the_opencv_line_keeps_the_same_boxes(more):
    (boxes, scores, ids), names = samples.scene(8), ["a", "'); b\n{}", "c"]
    chosen = Settings(0.35, score=0.2, **more)
    xywh = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]).tolist()
    scope = {
        "cv2": cv2,
        "xywh": xywh,
        "scores": scores.tolist(),
        "class_ids": ids.tolist(),
        "names": names,
    }
    code, caveat = snippets(chosen)["OpenCV"]
    exec(code, scope)
    expected = nmsviz.nms(boxes, scores, classes=np.array(names)[ids], **chosen._asdict())
    assert (list(scope["keep"]), caveat) == (expected.tolist(), "")
    assert bool(snippets(chosen)["Detectron2"].caveat) == bool(more)


def test_truths_for_only_some_images_are_enough():
    truth, results = simulated(2)
    truth["images"] = truth["images"][:1]
    truth["annotations"] = [row for row in truth["annotations"] if row["image_id"] == 9]
    tuned = nmsviz.tune(*opened(truth, results))
    assert (len(tuned.images), "left out" in tuned.notes[0]) == (1, True)


def street_files(change=lambda box: box):
    """The simulated streets as COCO truths and results, with each result's box changed."""
    truth, results = (json.loads(file.read()) for file in streets(20).files[:2])
    return truth, [row | {"bbox": change(row["bbox"])} for row in results]


@pytest.mark.parametrize("share", [3, 1])
def test_truths_that_carry_a_score_still_count(share):
    truth, results = street_files()
    expected = nmsviz.tune(*opened(truth, results)).ap
    for row in truth["annotations"][::share]:
        row["score"] = 0.9
    assert nmsviz.tune(*opened(truth, results)).ap.tolist() == expected.tolist()


def test_candidates_filed_among_the_truths_stay_candidates():
    truth, results = street_files()
    expected = nmsviz.tune(*opened(truth, results)).ap
    truth["annotations"] += results
    assert nmsviz.tune(*opened(truth)).ap.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda b: [b[0], b[1], b[0] + b[2], b[1] + b[3]], "--layout xyxy"),
        (lambda b: [b[0] + b[2] / 2, b[1] + b[3] / 2, b[2], b[3]], "--layout cxcywh"),
        (lambda b: [b[0], b[1] + 120, b[2], b[3]], "letterboxed to 640×640"),
        (lambda b: [value * 416 / 640 for value in b], "long side of 416"),
    ],
)
def test_misplaced_candidates_never_score_low_in_silence(change, words):
    with pytest.raises(nmsviz.InputError, match=words):
        nmsviz.tune(*opened(*street_files(change)))


def test_a_score_cut_between_the_stops_is_exact(run, write):
    truth, results = street_files()
    paths = write("t.json", truth), write("r.json", results)
    errors = json.loads(run("tune", *paths, "--iou", 1, "--score", 0.254, "--json")[1])["errors"]
    false = sum(errors[mistake.name.lower()] for mistake in Mistake)
    correct = len(truth["annotations"]) - sum(errors[miss.name.lower()] for miss in Miss)
    assert correct + false == sum(row["score"] >= 0.254 for row in results)
    assert run("tune", *paths, "--group", "car,Truk")[0] == 2
    assert nmsviz.tune(*paths).ap.max() > 0.5


def test_percent_scores_are_pasted_as_fractions():
    assert "conf=0.28," in snippets(Settings(score=28))["Ultralytics"].code
