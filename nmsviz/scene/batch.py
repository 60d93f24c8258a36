"""NMS over a file of candidates, image by image."""

from dataclasses import dataclass, replace

import numpy as np

from nmsviz.core import limits
from nmsviz.core.arrays import Ints
from nmsviz.core.boxes import Boxes
from nmsviz.core.dataset import Dataset
from nmsviz.core.errors import InputError
from nmsviz.sources.files import base_name
from nmsviz.sources.naming import stem
from nmsviz.sources.pictures import Picture
from nmsviz.suppression import explain
from nmsviz.suppression.ranking import best_first, rank
from nmsviz.suppression.settings import Settings
from nmsviz.suppression.sweep import Sweep
from nmsviz.suppression.trace import Fate, Trace


@dataclass(frozen=True, eq=False)
class Outcome:
    kept: Ints  # positions among all the dataset's boxes, best first
    boxes: Boxes  # all the dataset's, with the scores and corners that the method leaves them
    entered: int  # candidates that passed the score cut
    images: list[int]
    notes: list[str]


def suppress(dataset: Dataset, settings: Settings, picture: str | None = None) -> Outcome:
    """Boxes of different images never compete. `picture` picks one image by its file name."""
    dataset.require_sound()
    rules, boxes = settings.checked(), dataset.boxes
    file = dataset.sources[0].file if dataset.sources else ""
    if not dataset.sources:
        raise InputError("No boxes were given. Name a file of boxes first.")
    if len(boxes) and boxes.truth.all():
        raise InputError("no box has a score, and NMS ranks by score. Add a score column.", file)
    if rules.extra and dataset.unscaled.any():
        raise InputError(
            f"{rules.name} adds a pixel to every side, but these boxes are normalised. "
            "Give the picture with --image, so that they can be turned into pixels.",
            file,
        )
    images = _images(dataset, picture, file)
    kept, entered, notes = [np.empty(0, np.int64)], 0, settings.idle_groups(boxes.names)
    final = replace(boxes, xyxy=boxes.xyxy.copy(), scores=boxes.scores.copy())
    for image in images:
        these = dataset.on_image(image)
        these = these[~boxes.truth[these]]
        limits.require_few(len(these), file)
        found = boxes[these]
        trace = Trace.of(rank(found.xyxy, found.scores, found.labels, settings), settings)
        kept.append(these[trace.kept])
        if settings.method != "greedy":
            final.xyxy[these], final.scores[these] = trace.boxes, trace.scores
        entered += int((trace.fate != Fate.UNDER_CUT).sum())
        if len(images) == 1 and settings.method == "greedy":
            notes += explain.notes(trace)
            if trace.overlap.max(initial=0) <= 0.7:  # else it is raw, and a sweep would be wasted
                notes += filter(
                    None, [explain.already_suppressed(Sweep.of(trace.ranking, settings))]
                )
    everything = np.concatenate(kept)
    if len(images) > 1:
        everything.sort()
        everything = everything[best_first(final.scores[everything])]
    for image in images if picture else ():
        if photo := dataset.images.files[image]:
            Picture.of(photo)  # a picture that was named must be readable
    return Outcome(everything, final, entered, images, notes)


def _images(dataset: Dataset, picture: str | None, file: str) -> list[int]:
    images = dataset.images
    if picture is None or len(images) == 1:
        return list(range(len(images)))
    found = [
        at
        for at, name in enumerate(images.names)
        if images.labels[at] and stem(name) == stem(picture)
    ]
    if not found:
        some = ", ".join(base_name(name) for name in images.names[:3])
        raise InputError(f"has no boxes for {base_name(picture)}. Its images include {some}.", file)
    return found[:1]
