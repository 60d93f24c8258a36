"""The result of `nmsviz nms`: for a terminal, as JSON, or as a file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from rich.console import Group
from rich.table import Table
from rich.text import Text

from nmsviz.core.dataset import Dataset
from nmsviz.core.errors import InputError
from nmsviz.render import captions, tables
from nmsviz.scene.batch import Outcome
from nmsviz.scene.opening import open_scene
from nmsviz.suppression.settings import Settings

_MOST_ROWS = 40


def notes(dataset: Dataset, outcome: Outcome) -> list[str]:
    guessed = [s for s in dataset.sources if s.assumed]
    found = [
        f"{s.file} does not state its layout; read as {s.layout}. --layout changes that."
        for s in guessed[:1]
    ]
    found += [f"{r.file}: {r.message}" for r in dataset.remarks if r.check == "unused-columns"]
    return found + outcome.notes + captions.oddities(dataset.boxes)


def _image_names(dataset: Dataset, outcome: Outcome) -> list[str]:
    several = len(outcome.images) > 1
    return [dataset.images.names[at] for at in dataset.image[outcome.kept]] if several else []


def as_json(dataset: Dataset, outcome: Outcome) -> bytes:
    kept = outcome.boxes[outcome.kept]
    result: dict[str, Any] = {
        "kept": outcome.kept.tolist(),
        "scores": kept.scores.tolist(),
        "boxes": kept.xyxy.tolist(),
        "classes": kept.labels.tolist(),
        "notes": notes(dataset, outcome),
    }
    if images := _image_names(dataset, outcome):
        result["images"] = images
    return msgspec.json.encode(result)


def for_terminal(dataset: Dataset, outcome: Outcome, settings: Settings) -> Group:
    shown, images = outcome.kept[:_MOST_ROWS], _image_names(dataset, outcome)
    table = Table(
        "box", "class", "score", "x1", "y1", "x2", "y2", *["image"] * bool(images), box=None
    )
    boxes = outcome.boxes[shown]
    for at, (label, numbers) in enumerate(
        zip(boxes.labels, np.column_stack([boxes.scores, boxes.xyxy]), strict=True)
    ):
        cells = [
            str(shown[at]),
            label,
            *(f"{value:.6g}" for value in numbers),
            *images[at : at + 1],
        ]
        table.add_row(*(Text("".join(filter(str.isprintable, cell))) for cell in cells))
    how = [settings.title, *[f"score cut {settings.score:g}"] * bool(settings.score)]
    how += captions.unusual(settings._replace(method="greedy"))
    title = f"Kept {len(outcome.kept):,} of {outcome.entered:,} ({', '.join(how)})"
    more = len(outcome.kept) - len(shown)
    after = [f"… and {more:,} more; --json or --out gives them all."] * bool(more)
    return Group(
        Text(title, "bold"), table, *(Text(line) for line in after + notes(dataset, outcome))
    )


def as_file(
    path: Path, dataset: Dataset, outcome: Outcome, settings: Settings, sweep: bool = False
) -> bytes:
    """The extension picks the kind."""
    kind = path.suffix.lower()
    if kind == ".json":
        return as_json(dataset, outcome)
    if kind == ".csv":
        return tables.kept_csv(outcome.boxes, outcome.kept, _image_names(dataset, outcome))
    if kind not in (".png", ".jpg", ".jpeg", ".gif", ".html"):
        raise InputError("the name must end in .png, .jpg, .gif, .html, .csv or .json.", str(path))
    if len(outcome.images) != 1:
        raise InputError("a picture shows one image. Choose it with --image.", str(path))
    from nmsviz.render import (  # OpenCV is slow to import, and only this needs it
        gif,
        offline,
        still,
    )

    scene = replace(open_scene(dataset, outcome.images[0]), settings=settings)
    if kind == ".html":
        return offline.offline_page(scene)
    if kind == ".gif":
        return gif.sweep_gif(scene) if sweep else gif.steps_gif(scene)
    return still.encode(still.still(scene), kind)
