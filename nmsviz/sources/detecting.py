"""A detector's raw candidates for a whole dataset."""

from typing import Any

import msgspec

from nmsviz.core.dataset import Dataset
from nmsviz.core.errors import InputError
from nmsviz.core.layout import corner_and_size
from nmsviz.core.progress import Progress
from nmsviz.sources.detector import Detector
from nmsviz.sources.pictures import Picture


def detect(
    detector: Detector, dataset: Dataset, least: float, progress: Progress
) -> tuple[bytes, int, list[str]]:
    """A COCO file, its number of candidates, and a line for each picture that failed."""
    files = [(at, file) for at, file in enumerate(dataset.images.files) if file]
    if not files:
        raise InputError(
            "There are no pictures to run the model on. Name a picture, or a folder of them."
        )
    images, parts, failures, count, used = list[dict[str, Any]](), [], [], 0, set[int]()
    for done, (at, file) in enumerate(files):
        progress(f"Running {detector.name}", done, len(files))
        try:
            photo = Picture.of(file).decoded()
            xyxy, scores, classes = detector(photo, least)
        except InputError as error:
            failures.append(str(error) if error.file == file.name else f"{file.name}: {error}")
            continue
        entry = {
            "id": at + 1,
            "file_name": dataset.images.names[at],
            "width": photo.width,
            "height": photo.height,
        }
        images.append(entry | {"split": split} if (split := dataset.images.splits[at]) else entry)
        rows = zip(
            corner_and_size(xyxy).round(3).tolist(),
            scores.round(6).tolist(),
            classes.tolist(),
            strict=True,
        )
        found = [
            {"id": number, "image_id": at + 1, "category_id": kind, "bbox": box, "score": score}
            for number, (box, score, kind) in enumerate(rows, count + 1)
        ]
        parts += [msgspec.json.encode(found)[1:-1]] * bool(
            found
        )  # as text they take a tenth of the memory
        count, used = count + len(found), used | {*classes.tolist()}
    if not images:
        raise InputError(f"The model ran on no picture. {failures[0]}")
    names = {kind: str(kind) for kind in sorted(used)} | dict(enumerate(detector.names))
    content = {
        "info": {
            "description": f"Candidates of {detector.name} before NMS, with scores from {least:g}."
        },
        "images": images,
        "categories": [{"id": kind, "name": name} for kind, name in sorted(names.items())],
        "annotations": msgspec.Raw(b"[" + b",".join(parts) + b"]"),
    }
    return msgspec.json.encode(content), count, failures
