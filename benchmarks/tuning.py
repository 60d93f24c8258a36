"""`tune` beside torchvision's `batched_nms` with hotcoco, and beside pycocotools."""

import contextlib
import gzip
import io
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec
import numpy as np

import nmsviz
from benchmarks.common import DATA, ms, report, seconds

TRUTH, CANDIDATES = DATA / "coco/gt.json", DATA / "coco/candidates.json.gz"


def peers(results):
    """Seconds for torchvision and hotcoco at 101 thresholds, their AP, and pycocotools' for one."""
    import hotcoco
    import torch
    from pycocotools import coco, cocoeval
    from torchvision.ops import batched_nms

    rows = np.array([[r["image_id"], *r["bbox"], r["score"], r["category_id"]] for r in results])
    parts = [rows[rows[:, 0] == image] for image in np.unique(rows[:, 0])]
    inputs = [
        [torch.tensor(a) for a in (np.hstack([p[:, 1:3], p[:, 1:3] + p[:, 3:5]]), p[:, 5], p[:, 6])]
        for p in parts
    ]

    def kept(iou):
        return np.vstack(
            [p[batched_nms(*each, iou).numpy()] for p, each in zip(parts, inputs, strict=True)]
        )

    def evaluate(evaluator, labels, found):
        run = evaluator(labels, labels.loadRes(found), "bbox")
        run.evaluate(), run.accumulate(), run.summarize()
        return run.stats[0]

    labels, start = hotcoco.COCO(str(TRUTH)), time.perf_counter()
    ap = [evaluate(hotcoco.COCOeval, labels, kept(stop / 100)) for stop in range(101)]
    fast, labels, found = time.perf_counter() - start, coco.COCO(TRUTH), kept(0.5)
    return fast, ap, seconds(lambda: evaluate(cocoeval.COCOeval, labels, found))


def whole_page(truth, candidates):
    from nmsviz.render import tune_cards, tune_outputs, tune_words
    from nmsviz.suppression.settings import Settings
    from nmsviz.tuning.operating import METRICS, Operating

    points = Operating(nmsviz.tune(truth, candidates))
    advice = [nmsviz.advise(points, goal) for goal in ("ap", "f1", "recall", "count")]
    tune_outputs.as_value(tune_words.Tuned(points, Settings(score=0.25), advice[0]))
    return [points.grid(name) for name in METRICS], tune_cards.changes(points, (40, 60), 25)


def copies(folder, results, count):
    truth = json.loads(TRUTH.read_text())

    def repeated(rows, *keys):
        return [
            row | {key: row[key] + k * 10**7 for key in keys} for k in range(count) for row in rows
        ]

    truth["images"] = [
        row | {"file_name": f"{row['id']}.jpg"} for row in repeated(truth["images"], "id")
    ]
    truth["annotations"] = repeated(truth["annotations"], "id", "image_id")
    paths = Path(folder, "truth.json"), Path(folder, "candidates.json")
    for path, value in zip(paths, (truth, repeated(results, "image_id")), strict=True):
        path.write_bytes(msgspec.json.encode(value))
    return paths


def main():
    truth, candidates = nmsviz.load(TRUTH), nmsviz.load(CANDIDATES)
    results = json.loads(gzip.decompress(CANDIDATES.read_bytes()))
    with contextlib.redirect_stdout(io.StringIO()):
        fast, ap, slow = peers(results)
    np.testing.assert_allclose(nmsviz.tune(truth, candidates).ap, ap, atol=1e-3)
    mine = seconds(lambda: nmsviz.tune(truth, candidates).ap)
    report(
        "`tune(…).ap`, 190 images",
        f"{ms(mine)}; torchvision and hotcoco {ms(fast)}",
        fast / mine,
        at_least=200,
    )
    page = seconds(lambda: whole_page(truth, candidates))
    report(
        "The whole page, with advice for four goals",
        f"{ms(page)}; pycocotools at one threshold {ms(slow)}",
        page / slow,
        at_most=1,
    )
    with tempfile.TemporaryDirectory() as folder:
        medium = [nmsviz.load(path) for path in copies(folder, results, 9)]
        third = seconds(lambda: nmsviz.tune(*medium).ap, 3)
        paths = copies(folder, results, 27)
        large = [nmsviz.load(path) for path in paths]
        took = seconds(lambda: nmsviz.tune(*large).ap, 3)
        report(
            "27 times the images (5,130; 2.4 million candidates)", ms(took), took / mine, at_most=27
        )
        detail = f"{ms(took)}; {ms(third)}"
        report("The same, against a third as many", detail, took / third, at_most=3)
        code = (
            "import sys; from nmsviz.cli import cli; cli(sys.argv[1:], standalone_mode=False); "
            "print(open('/proc/self/status').read())"
        )
        start = time.perf_counter()
        output = subprocess.check_output([sys.executable, "-c", code, "tune", *paths])
        peak, took = int(output.split(b"VmHWM:")[1].split()[0]) / 1e6, time.perf_counter() - start
        report(
            "`nmsviz tune` on those, peak memory",
            f"{ms(took)}, with loading and advice",
            peak,
            at_most=1.5,
            unit=" GB",
        )


if __name__ == "__main__":
    main()
