"""A YOLO file with some rows changed, and the names file that a new class needs."""

import itertools
import re

import numpy as np
import yaml

from nmsviz.core.arrays import Floats
from nmsviz.core.dataset import File
from nmsviz.core.errors import InputError
from nmsviz.sources import class_names
from nmsviz.sources.files import text
from nmsviz.sources.formats import yolo
from nmsviz.sources.patchers.revision import Patch, Revision
from nmsviz.sources.writers.yolo import cells as row_cells

_MOST_CLASSES = 100_000


class Numbering:
    """One list's class numbers. Old ones keep their meaning; a new name gets the first free one."""

    def __init__(self, names: class_names.Names, revision: Revision) -> None:
        self.names, used = names, revision.opened.boxes.names
        self._numbers = {name: name for name in used if name.lstrip("-").isdecimal()}
        self._numbers |= {name: number for number, name in reversed(names.by_number.items())}
        self._new: dict[str, str] = {}
        for old, new in revision.renamed.items():
            if self._numbers.get(old, "").isdecimal():
                self._numbers[new], self._new[self._numbers[old]] = self._numbers[old], new

    def __getitem__(self, name: str) -> str:
        if name not in self._numbers:
            taken = {*self._numbers.values(), *self.names.by_number}
            number = next(str(k) for k in itertools.count() if str(k) not in taken)
            self._numbers[name], self._new[number] = number, name
        return self._numbers[name]

    def extended(self, root: str) -> dict[str, bytes | File]:
        """The list's file, if it has changed."""
        if not self._new:
            return {}
        listed, file = self.names.by_number | self._new, self.names.file
        last = max(int(number) for number in listed if number.isdecimal())
        if last > _MOST_CLASSES:
            raise InputError(f"has the class number {last}. Correct it first.", self.names.name)
        names = [listed.get(str(k), str(k)) for k in range(last + 1)]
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
        new = revised.boxes.xyxy[box] / size
        cells = [cell.replace(",", ".") for cell in yolo.cells_of(lines[row - 1])]
        fresh = row_cells(numbering[revised.boxes.label(box)], new)
        count = yolo.parts(cells[1:], numbering.names.keypoint_values)[0] if cells else 4
        if count > 4:
            points = np.array(cells[1 : 1 + count], float).reshape(-1, 2)
            fresh[1:] = (f"{value:.9g}" for value in _into(points, new).ravel())
        lines[row - 1] = " ".join(fresh + cells[1 + count :])
    return "".join(line + "\n" for row, line in enumerate(lines, 1) if rows.get(row) != -1).encode()


def rehomed(config: bytes) -> bytes:
    """An absolute `path` in `data.yaml` would send training back to the original's labels."""
    return re.sub(rb"""(?m)^(?=path: *['"]?([/~]|[A-Za-z]:[/\\]))""", b"# ", config)


def _into(points: Floats, box: Floats) -> Floats:
    """A polygon made to fill a box: cut off at the image's edge, or else stretched."""
    clipped = points.clip(0, 1)
    if np.allclose([*clipped.min(axis=0), *clipped.max(axis=0)], box):
        return clipped
    spans = np.maximum(np.ptp(points, axis=0), 1e-12)
    return np.asarray(box[:2] + (points - points.min(axis=0)) / spans * (box[2:] - box[:2]))
