"""Pictures that are missing, damaged, turned, repeated, or not what the labels say."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from nmsviz.auditing.checks import Group, Where
from nmsviz.core.dataset import File, Images
from nmsviz.core.errors import InputError
from nmsviz.core.progress import Progress
from nmsviz.core.threads import spread
from nmsviz.sources.pictures import Picture


class _Facts(NamedTuple):
    size: tuple[int, int]
    orientation: int
    digest: str


def _examine(file: File) -> _Facts | InputError:
    try:
        picture = Picture.of(file)
        picture.decoded(32)  # small is quick, and still reads to the end
    except InputError as error:
        return error
    return _Facts((picture.width, picture.height), picture.orientation, picture.digest)


def check_presence(images: Images) -> Iterator[Group]:
    """Labels without any picture, or pictures without any label, are a choice and not a fault."""
    if not (any(images.files) and any(images.labels)):
        return
    rows = list(enumerate(zip(images.names, images.files, images.labels, strict=True)))
    missing = [
        (at, Where(f"no picture is called {name}.", label[0] if label else "", ""))
        for at, (name, file, label) in rows
        if not file
    ]
    bare = [
        (at, Where("no label file speaks of it.", file.name, ""))
        for at, (_, file, label) in rows
        if file and not label
    ]
    yield Group.listing("missing-image", missing)
    yield Group.listing("unlabelled-image", bare)


def check_pictures(images: Images, progress: Progress) -> list[Group]:
    files = [(at, file) for at, file in enumerate(images.files) if file]
    found = defaultdict[str, list[tuple[int, Where]]](list)
    seen: dict[str, dict[str, File]] = {}
    for start in range(0, len(files), 64):
        progress("Checking pictures", start, len(files))
        batch = files[start : start + 64]
        for (at, file), facts in zip(
            batch, spread(_examine, [file for _, file in batch]), strict=True
        ):
            for check, message in _faults(images, at, file, facts, seen):
                found[check].append((at, Where(message, file.name, "")))
    return [Group.listing(check, listed) for check, listed in found.items()]


def _faults(
    images: Images,
    at: int,
    file: File,
    facts: _Facts | InputError,
    seen: dict[str, dict[str, File]],
) -> Iterator[tuple[str, str]]:
    if isinstance(facts, InputError):
        yield "corrupt-image", facts.message
        return
    (width, height), declared = facts.size, tuple(images.sizes[at])
    stated = f"{declared[0]:g}×{declared[1]:g}"
    if images.declared[at] and facts.orientation > 4 and declared == (height, width) != facts.size:
        yield (
            "exif-rotation",
            (
                f"the labels declare {stated}, the pixels as stored; "
                f"EXIF orientation {facts.orientation} "
                f"makes it {width}×{height}. nmsviz turns the boxes with the photo."
            ),
        )
    elif images.declared[at] and declared != facts.size:
        yield "size-mismatch", f"the labels declare {stated}, but the picture is {width}×{height}."
    elif facts.orientation in range(2, 9):
        yield (
            "exif-rotation",
            f"it has EXIF orientation {facts.orientation}. nmsviz takes the labels to be upright.",
        )
    split, twins = images.splits[at], seen.setdefault(facts.digest, {})
    if elsewhere := [other for other in twins if other and split and other != split]:
        yield (
            "split-leak",
            f"it is in {split}, and the same file is in {elsewhere[0]} as "
            f"{twins[elsewhere[0]].name}.",
        )
    elif twins:
        yield "identical-images", f"it is the same file as {next(iter(twins.values())).name}."
    twins.setdefault(split, file)
