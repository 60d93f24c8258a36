"""Which image a label means: matching names across label files and the pictures at hand."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import isnan, nan

from nmsviz.core.dataset import File
from nmsviz.sources.files import base_name
from nmsviz.sources.pictures import SUFFIXES

_SPLIT = re.compile(r"(?<![a-z])(train|val|test)(?:ing|id|idation)?(?![a-z])")
UNKNOWN = (nan, nan)


@dataclass(eq=False, slots=True)
class Entry:
    number: int
    name: str
    split: str
    file: File | None
    size: tuple[float, float] = UNKNOWN
    labelled_in: tuple[str, ...] = ()
    scope: str = ""  # a video's name: its frames are nobody else's
    identifier: str = ""  # COCO's
    claims: tuple[tuple[str, bool], ...] = ()


def stem(name: str) -> str:
    """What two names of one image share: "C:\\x\\0007.JPG" and 7 both give "7"."""
    base = (base_name(name) if "/" in name or "\\" in name else name).casefold()
    if base.endswith(SUFFIXES):
        base = base.rpartition(".")[0]
    return base.lstrip("0") or "0" if base.isdigit() else base


class Catalogue:
    """The images of a dataset in the making. Names are only compared, never opened as paths."""

    def __init__(self, pictures: Iterable[File], root: str) -> None:
        self.entries: list[Entry] = []
        self._root = len(root)
        self._pictures: dict[str, list[File]] = defaultdict(list)
        self._by_stem: dict[str, list[Entry]] = defaultdict(list)
        for file in pictures:
            self._pictures[stem(file.name)].append(file)

    def has_picture(self, name: str) -> bool:
        return bool(self._pictures) and stem(name) in self._pictures

    def image(
        self, name: str, label_file: str, size: tuple[float, float] = UNKNOWN,
        split: str = "", scope: str = "", claim: tuple[str, bool] | None = None, own: bool = False,
    ) -> Entry:  # fmt: skip
        """The image that `label_file` calls `name`; a new one if need be.

        `own`: the file is about this image alone. Its `claim` is its format and whether it has
        scores: two files that claim the same are about two images.
        """
        key, (inside, by_folder, by_name) = stem(name), _placed(label_file, self._root)
        firm = split or by_folder
        file = (
            self._nearest(self._pictures[key], name, inside, firm)
            if key in self._pictures
            else None
        )
        split = (
            firm
            or (self._split_of(file) if file else "")
            or ("" if own else ("/" in name and _split(_folder(name))) or by_name)
        )
        for entry in self._by_stem[key]:
            again = label_file in entry.labelled_in
            if (again and entry.name != name) or entry.scope != scope or entry.file is not file:
                continue  # one file's a/1.jpg and b/1.jpg are two images
            if file or (
                claim not in entry.claims and (split == entry.split or "" in (split, entry.split))
            ):
                break
        else:
            entry, again = self._add(key, name, split, file), False
            entry.scope = scope
        if not again:
            entry.labelled_in += (label_file,)
        if claim:
            entry.claims += (claim,)
        if isnan(entry.size[0]) and 0 < size[0] < 1e9 and 0 < size[1] < 1e9:
            entry.size = size
        return entry

    def add_unlabelled(self) -> None:
        for key, files in self._pictures.items():
            claimed = {entry.file for entry in self._by_stem[key]}
            for file in files:
                if file not in claimed:
                    self._add(key, base_name(file.name), self._split_of(file), file)

    def _split_of(self, file: File) -> str:
        return _split(_folder(file.name[self._root :]))

    def _add(self, key: str, name: str, split: str, file: File | None) -> Entry:
        entry = Entry(len(self.entries), name, split, file)
        self.entries.append(entry)
        self._by_stem[key].append(entry)
        return entry

    def _nearest(
        self, files: Sequence[File], name: str, label_file: str, split: str
    ) -> File | None:
        """Among pictures with the right stem, the one whose path is most like the label's."""
        near = [file for file in files if not split or self._split_of(file) in ("", _split(split))]
        if len(near) < 2:
            return near[0] if near else None
        named = set(name.casefold().replace("\\", "/").split("/"))
        beside = set(label_file.casefold().split("/"))

        def likeness(file: File) -> tuple[int, bool, int, bool]:
            parts = set(file.name.casefold().split("/"))
            same_split = self._split_of(file) == _split(label_file)
            return len(parts & named), same_split, len(parts & beside), not _is_mask(file)

        return max(near, key=likeness)


@lru_cache(maxsize=1)
def _placed(label_file: str, root: int) -> tuple[str, str, str]:
    """Its path within the dataset, its folder's split and its own. Asked once for each image."""
    inside = label_file[root:]
    return inside, _split(_folder(inside)), _split(inside)


def _is_mask(file: File) -> bool:
    return bool(re.search("segmentation|mask", _folder(file.name), re.IGNORECASE))


def _folder(name: str) -> str:
    return name.rpartition("/")[0]


@lru_cache(maxsize=1024)
def _split(path: str) -> str:
    found = _SPLIT.findall(path.casefold())
    return str(found[-1]) if found else ""
