"""A YOLO file with some rows changed, and the names file that a new class needs."""

import numpy as np
import yaml

from nmsviz.core.arrays import Floats
from nmsviz.core.dataset import Dataset, File
from nmsviz.core.errors import InputError
from nmsviz.sources import class_names
from nmsviz.sources.files import text
from nmsviz.sources.formats import yolo
from nmsviz.sources.patchers.revision import Patch, Revision
from nmsviz.sources.writers.yolo import cells as row_cells


class Numbering:
    """YOLO's class numbers. Old ones keep their meaning; a new name gets the next."""

    def __init__(self, opened: Dataset) -> None:
        self.names = class_names.read_names(filter(class_names.is_names_file, opened.files), [])
        self._numbers = {name: name for name in opened.boxes.names if name.lstrip("-").isdecimal()}
        self._numbers |= {name: number for number, name in reversed(self.names.by_number.items())}
        self._new: dict[int, str] = {}

    def __getitem__(self, name: str) -> str:
        if name not in self._numbers:
            number = max((int(n) for n in self._numbers.values() if n.isdecimal()), default=-1) + 1
            self._numbers[name], self._new[number] = str(number), name
        return self._numbers[name]

    def extended(self, root: str) -> dict[str, bytes | File]:
        if not self._new:
            return {}
        names = [self._new.get(k, self.names[str(k)]) for k in range(max(self._new) + 1)]
        file = self.names.file
        if file and class_names.is_yaml(file.name):
            config = yaml.safe_load(text(file)) | {"names": dict(enumerate(names))}
            config |= {"nc": len(names)} if "nc" in config else {}
            return {file.name: yaml.safe_dump(config, sort_keys=False, allow_unicode=True).encode()}
        return {file.name if file else root + "classes.txt": "\n".join([*names, ""]).encode()}


def patched(file: File, patch: Patch, revision: Revision, numbering: Numbering) -> bytes:
    lines, revised = text(file).splitlines(), revision.revised
    rows = patch.rows | dict(enumerate(patch.added, len(lines) + 1))
    lines += [""] * len(patch.added)
    for row, box in rows.items():
        if box < 0:
            continue
        size = np.tile(np.nan_to_num(revised.images.sizes[revised.image[box]], nan=1), 2)
        if not revised.sources[revised.boxes.source[box]].layout.normalised and (size == 1).all():
            raise InputError("holds pixels, and normalising them needs its picture.", file.name)
        new, cells = revised.boxes.xyxy[box] / size, lines[row - 1].partition("#")[0].split()
        fresh = row_cells(numbering[revised.boxes.label(box)], new)
        count = yolo.parts(cells[1:], numbering.names.keypoint_values)[0] if cells else 4
        if count > 4:
            values = [cell.replace(",", ".") for cell in cells[1 : 1 + count]]
            points = np.array(values, float).reshape(-1, 2)
            fresh[1:] = (f"{value:.9g}" for value in _into(points, new).ravel())
        lines[row - 1] = " ".join(fresh + cells[1 + count :])
    return "".join(line + "\n" for row, line in enumerate(lines, 1) if rows.get(row) != -1).encode()


def _into(points: Floats, box: Floats) -> Floats:
    """A polygon made to fill a box: cut off at the image's edge, or else stretched."""
    clipped = points.clip(0, 1)
    if np.allclose([*clipped.min(axis=0), *clipped.max(axis=0)], box):
        return clipped
    spans = np.maximum(np.ptp(points, axis=0), 1e-12)
    return np.asarray(box[:2] + (points - points.min(axis=0)) / spans * (box[2:] - box[:2]))
