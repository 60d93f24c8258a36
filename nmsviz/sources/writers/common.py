"""What the writers share: class order, file names, sizes, and the list of what was lost."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from nmsviz.core.arrays import Flags, Floats
from nmsviz.core.dataset import Dataset, File
from nmsviz.core.errors import InputError
from nmsviz.sources.files import base_name, common_folder, suffix
from nmsviz.sources.naming import folder, parts
from nmsviz.sources.pictures import SUFFIXES
from nmsviz.sources.writing import Tree, safe


class Output(NamedTuple):
    content: bytes | Tree
    losses: list[str]


def lost(flags: Flags, words: str) -> list[str]:
    """`words` with the count filled in, if there is anything to count."""
    return [words.format(f"{flags.sum():,}")] if flags.any() else []


def class_order(dataset: Dataset) -> list[str]:
    """The declared classes, then the others in use: numbers by value, names by alphabet."""
    used = [dataset.boxes.names[code] for code in np.unique(dataset.boxes.classes)]
    used.sort(key=lambda name: name.rjust(9) if name.isdecimal() else name)
    return list(dict.fromkeys([*dataset.classes, *used]))


def plain(value: float) -> float | int:
    return int(value) if value.is_integer() else value


def require_sizes(unknown: Flags, dataset: Dataset, who: str) -> None:
    """`unknown` flags boxes."""
    if unknown.any():
        images = np.unique(dataset.image[unknown])
        raise InputError(
            f"{who} needs the size of each image, and {len(images):,} have none, such as "
            f"{dataset.images.names[images[0]]}. Open the pictures too, or give --size."
        )


def normalised_corners(dataset: Dataset, who: str) -> Floats:
    sizes = np.where(dataset.unscaled[:, None], 1, dataset.images.sizes[dataset.image])
    require_sizes(np.isnan(sizes[:, 0]), dataset, who)
    return np.asarray(dataset.boxes.xyxy / np.tile(sizes, 2))


def file_stems(dataset: Dataset) -> tuple[list[str], list[str]]:
    """For each image, `split/name` without an extension and unlike any other; and what that cost."""
    stems, taken, renamed = [], set[str](), 0
    for name, split in zip(dataset.images.names, dataset.images.splits, strict=True):
        name = base_name(name)
        if suffix(name) in SUFFIXES:
            name = name.rsplit(".", 1)[0]
        wanted = stem = safe(f"{split}/{safe(name).lstrip('.')}")
        while stem.casefold() in taken:
            renamed += 1
            stem = f"{wanted}_{renamed + 1}"
        taken.add(stem.casefold())
        stems.append(stem)
    words = f"Images that share a name with another got a number after it ({renamed:,})."
    return stems, [words] if renamed else []


def picture_files(dataset: Dataset, into: str, stems: list[str]) -> dict[str, bytes | File]:
    files = zip(stems, dataset.images.files, strict=True)
    return {f"{into}/{stem}{suffix(file.name)}": file for stem, file in files if file}


def unique_names(dataset: Dataset) -> list[str]:
    """Images that share a name get the folder that tells them apart."""
    images, root = dataset.images, len(common_folder(dataset.files))
    names, counts = list(images.names), Counter(images.names)
    for at, name in enumerate(images.names):
        if counts[name] > 1:
            file, labels = images.files[at], images.labels[at]
            place = folder(file.name if file else "".join(labels[:1]))[root:].lstrip("/")
            if not (file and place) and images.splits[at] not in parts(place):
                place = f"{place}/{images.splits[at]}".strip("/")
            names[at] = f"{place}/{base_name(name) if file else name}".lstrip("/")
    return names
