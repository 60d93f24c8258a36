"""Whole commands, and the slowest things that Python does for the app."""

import subprocess
import sys
from functools import partial

import numpy as np

from benchmarks.common import DATA, clustered, ms, report, seconds
from nmsviz.core.boxes import Boxes
from nmsviz.render import gif
from nmsviz.render.payload import explore_payload
from nmsviz.scene.opening import around
from nmsviz.scene.view import View
from nmsviz.sources.files import in_memory
from nmsviz.sources.pictures import Picture
from nmsviz.suppression.settings import Settings
from tests.samples import picture


def python(*arguments):
    return seconds(
        partial(
            subprocess.run,
            [sys.executable, *map(str, arguments)],
            stdout=subprocess.DEVNULL,
            check=True,
        )
    )


def main():
    floor, truth = python("-c", "import numpy"), DATA / "coco/gt.json"
    for what, arguments, target in (
        ("import nmsviz", ["-c", "import nmsviz"], 3),
        ("nmsviz --help", ["--help"], 3),
        ("nmsviz nms", ["nms", "assets/scenes/city.objects.csv"], None),
        ("nmsviz anchors", ["anchors", truth], None),
        ("nmsviz audit", ["audit", DATA / "coco"], None),
        ("nmsviz tune", ["tune", truth, DATA / "coco/candidates.json.gz"], None),
    ):
        took = python(*([] if arguments[0] == "-c" else ["-m", "nmsviz"]), *arguments)
        report(
            f"`{what}`, against importing NumPy",
            f"{ms(took)}; {ms(floor)}",
            took / floor,
            at_most=target,
        )

    boxes, scores = clustered(30_000)
    pile = np.array([100, 100, 300, 300]) + np.random.default_rng(0).normal(0, 12, (30_000, 4))
    for what, found, method in (
        ("30,000 boxes", Boxes.of(boxes, scores), "greedy"),
        (
            "30,000 in 80 classes",
            Boxes.of(boxes, scores, (str(k % 80) for k in range(30_000))),
            "greedy",
        ),
        ("30,000 in one pile", Boxes.of(pile, scores), "greedy"),
        ("8,400 boxes, Soft-NMS", Boxes.of(*clustered(8400)), "soft-gaussian"),
        ("8,400 boxes, fusion", Boxes.of(*clustered(8400)), "fusion"),
    ):
        took = seconds(
            lambda found=found, method=method: explore_payload(
                around(found, Settings(method=method)), View()
            )
        )
        report(f"Python's part of an edit, {what}", "", took * 1e3, unit=" ms")
    photo = in_memory("large.jpg", picture(8660, 5773, "JPEG"))
    report(
        "Preview of a 50-megapixel photo",
        "",
        seconds(lambda: Picture.of(photo).preview) * 1e3,
        unit=" ms",
    )
    scene = around(Boxes.of(*clustered(1000)), Settings())
    report(
        "GIF of the steps, 1,000 boxes",
        "",
        seconds(partial(gif.steps_gif, scene)) * 1e3,
        unit=" ms",
    )


if __name__ == "__main__":
    main()
