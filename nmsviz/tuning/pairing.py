"""Lining candidates up with truths, image by image."""

from collections import defaultdict
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from nmsviz.core.arrays import Flags, Ints
from nmsviz.core.boxes import Boxes
from nmsviz.core.dataset import Dataset, Images
from nmsviz.core.errors import InputError, quoted
from nmsviz.sources.naming import parent, stem
from nmsviz.sources.sizes import measured


@dataclass(frozen=True, eq=False)
class Paired:
    dataset: Dataset  # truths and candidates, each candidate on its truths' image
    judged: Flags  # the images that count
    notes: list[str]


def joined(truth: Dataset, candidates: Dataset) -> Dataset:
    """The truths of one and the candidates of the other, their images still apart."""
    if len(candidates.boxes) and candidates.boxes.truth.all():
        raise InputError(
            "no box has a score, so these cannot be candidates. Give the truth first.",
            candidates.place(0)[0],
        )
    mine, theirs = truth.boxes.truth, ~candidates.boxes.truth
    found = candidates.boxes if theirs.all() else candidates.boxes[theirs]
    found = replace(found, source=found.source + len(truth.sources))
    columns: dict[str, Any] = {}
    for field in fields(Images):
        first, second = (getattr(part.images, field.name) for part in (truth, candidates))
        second = ((),) * len(second) if field.name == "labels" else second
        columns[field.name] = (
            first + second if isinstance(first, tuple) else np.concatenate([first, second])
        )
    return replace(
        truth, boxes=Boxes.joined([truth.boxes[mine], found]), images=Images(**columns),
        image=np.append(truth.image[mine], candidates.image[theirs] + len(truth.images)),
        sources=truth.sources + candidates.sources,
    )  # fmt: skip


def paired(dataset: Dataset) -> Paired:
    boxes, images = dataset.boxes, dataset.images
    if not boxes.truth.any():
        scored = np.bincount(dataset.image, minlength=len(images)) > 0
        return Paired(dataset, scored, [])
    # An image counts if a file that is not of candidates alone speaks of it.
    scored, plain = (
        np.bincount(boxes.source[flags] + 1, minlength=len(dataset.sources) + 1)[1:] > 0
        for flags in (~boxes.truth, boxes.truth)
    )
    truth_files = {
        source.file
        for source, a, b in zip(dataset.sources, scored, plain, strict=True)
        if b or not a
    }
    judged = np.array([not truth_files.isdisjoint(labels) for labels in images.labels], bool)
    judged[dataset.image[boxes.truth]] = True
    with_candidates = np.flatnonzero(
        np.bincount(dataset.image[~boxes.truth], minlength=len(images))
    )
    strays = with_candidates[~judged[with_candidates]]
    home = np.arange(len(images))
    home[strays] = _homes(images, judged, strays)
    homeless, notes = strays[home[strays] < 0], []
    home[homeless] = homeless
    if len(homeless):
        own, theirs = (
            ", ".join(quoted(images.names[at]) for at in some[:2])
            for some in (homeless, np.flatnonzero(judged))
        )
        words = (
            f"The truth lacks {len(homeless):,} of the candidates' images "
            f"({len(with_candidates):,} in all), such as {own}"
        )
        # Labels for a part of the images are fine; too little in common is a mismatch.
        if 2 * (len(with_candidates) - len(homeless)) < min(len(with_candidates), judged.sum()):
            raise InputError(
                f"{words}; it has {theirs}. Give both the same file names or image ids."
            )
        notes.append(f"{words}. They are left out.")
    dataset = _moved(dataset, home)

    covered = judged & np.isin(np.arange(len(images)), home[with_candidates])
    splits = np.array(images.splits)
    if covered.any() and (other := judged & ~np.isin(splits, splits[covered])).any():
        judged &= ~other
        notes.append(f"The {other.sum():,} images of splits without any candidate are left out.")
    if 5 * (bare := (judged & ~covered).sum()) > judged.sum() and covered.any():
        notes.append(
            f"{bare:,} of {judged.sum():,} images have no candidate, "
            "so their truths count as missed."
        )
    return Paired(dataset, judged, notes)


def _homes(images: Images, judged: Flags, strays: Ints) -> list[int]:
    """The truth's image for each of `strays`, or -1: by file name, or by id where they give none."""
    by_name, by_place, by_id = defaultdict(list), defaultdict(list), defaultdict(list)
    for at in np.flatnonzero(judged).tolist():
        by_name[stem(images.names[at])].append(at)
        by_place[parent(images.names[at]), stem(images.names[at])].append(at)
        by_id[images.ids[at]].append(at)
    keys = [(parent(images.names[at]), stem(images.names[at])) for at in strays]
    named = [(key[0] and by_place.get(key)) or by_name.get(key[1], []) for key in keys]
    nameless = [
        bool(images.ids[at]) and stem(images.names[at]) == stem(images.ids[at]) for at in strays
    ]
    numbered = [
        by_id.get(images.ids[at], []) if bare else []
        for at, bare in zip(strays, nameless, strict=True)
    ]
    if (
        not any(named)
        and not any(numbered)
        and judged.sum() == len(strays) == 1
        and not images.ids[strays[0]]
        and "." not in images.names[strays[0]]
    ):
        return [int(judged.argmax())]  # one image's boxes, in a file that does not name it
    homes = []
    for at, options in zip(
        strays, max(numbered, named, key=lambda found: sum(map(bool, found))), strict=True
    ):
        for alike in (images.names, images.splits):
            options = [option for option in options if alike[option] == alike[at]] or options
        if len(options) > 1:
            both = " or ".join(
                quoted(f"{images.splits[o]} {images.names[o]}".strip()) for o in options[:2]
            )
            raise InputError(
                f"The candidates' image {quoted(images.names[at])} could be {both}. "
                "Give the truth of one split only."
            )
        homes.append(options[0] if options else -1)
    return homes


def _moved(dataset: Dataset, home: Ints) -> Dataset:
    """Candidates on their truths' images, and both in one unit."""
    boxes, images = dataset.boxes, dataset.images
    sizes = images.sizes.copy()
    known = np.flatnonzero(~np.isnan(sizes[:, 0]) & np.isnan(sizes[home, 0]))
    sizes[home[known]] = sizes[known]
    moved = replace(dataset, image=home[dataset.image], images=replace(images, sizes=sizes))
    if not (unscaled := dataset.unscaled).any():
        return moved
    scale = np.where(unscaled[:, None], np.nan_to_num(sizes[moved.image], nan=1), 1)
    moved = measured(replace(moved, boxes=replace(boxes, xyxy=boxes.xyxy * np.tile(scale, 2))))
    if len(mixed := np.intersect1d(moved.image[moved.unscaled], moved.image[~moved.unscaled])):
        raise InputError(
            f"On {quoted(images.names[mixed[0]])} some boxes are normalised and some in pixels, "
            "and its size is unknown. Open the pictures too."
        )
    return moved
