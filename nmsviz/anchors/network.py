"""What a region proposal network says of each anchor: simulated, or from the user's file."""

import io
import zipfile
import zlib
from dataclasses import dataclass

import numpy as np

from nmsviz.anchors.assign import Assignment, Label
from nmsviz.anchors.coder import encode
from nmsviz.core import limits
from nmsviz.core.arrays import Floats
from nmsviz.core.dataset import File
from nmsviz.core.errors import InputError

_HOW = (
    "Save numpy.savez(path, scores=(N,) or logits=(N,), offsets=(N, 4)), "
    "with anchors in the order level, row, column, shape."
)


@dataclass(frozen=True, eq=False)
class Predictions:
    logits: Floats  # (N,) that there is an object
    offsets: Floats  # (N, 4) tx, ty, tw, th
    file: str = ""  # none when simulated

    @property
    def scores(self) -> Floats:
        return np.asarray(np.exp(-np.logaddexp(0, -self.logits)))


def simulate(found: Assignment, quality: float, rng: np.random.Generator) -> Predictions:
    """At `quality` 0 the network guesses; at 1 it knows which anchors are near which truths."""
    noise = rng.standard_normal((5, len(found)), np.float32).astype(np.float64)
    nearness = np.where(found.labels == Label.POSITIVE, np.maximum(found.iou, 0.65), found.iou)
    logits = quality * 12 * (nearness - 0.45) + noise[0] * (1.5 - 0.8 * quality)
    offsets = noise[1:].T * (0.02 + 0.25 * (1 - quality) ** 1.5)
    near = np.flatnonzero(nearness > 0.1)
    targets = encode(found.truths[found.truth[near]], found.grid.boxes(near), found.preset.extra)
    skill = quality**0.5 * np.minimum(nearness[near, None] / 0.4, 1)
    offsets[near] += skill * np.nan_to_num(targets, posinf=0, neginf=0)
    return Predictions(logits, offsets)


def read(file: File) -> Predictions:
    data = file.read()
    try:
        entries = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(entry.file_size for entry in entries) > limits.ANCHORS * 48:
            raise ValueError(f"it holds more than {limits.ANCHORS:,} anchors")
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            arrays = {name.lower(): np.asarray(archive[name], np.float64) for name in archive}
    except (ValueError, TypeError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"not an .npz of plain numbers ({error}). {_HOW}", file.name) from None
    key = next((name for name in ("logits", "scores", "objectness") if name in arrays), "")
    offsets = arrays.get("offsets", arrays.get("deltas"))
    if (
        not key
        or offsets is None
        or offsets.shape[-1:] != (4,)
        or offsets.size != 4 * arrays[key].size
    ):
        held = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(f"holds {held or 'nothing'}. {_HOW}", file.name)
    values, offsets = arrays[key].ravel(), offsets.reshape(-1, 4)
    for row in np.flatnonzero(~(np.isfinite(values) & (abs(offsets) < 1e9).all(axis=1)))[:1]:
        raise InputError("holds a NaN or an infinity. Correct it.", file.name, f"anchor {row}")
    if key != "logits" and ((values >= 0) & (values <= 1)).all():
        values = values.clip(1e-15, 1 - 1e-15)
        values = np.log(values / (1 - values))
    return Predictions(values, offsets, file.name)
