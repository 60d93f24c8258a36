"""Which image a label means: matching names across label files and the pictures at hand."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from math import isnan, nan

from nmsviz.core.dataset import File
from nmsviz.sources.files import base_name
from nmsviz.sources.pictures import SUFFIXES

_SPLIT = re.compile(r"(?<![a-z])(train|val|test)(?:ing|id|idation)?(?![a-z])")


@dataclass(eq=False, slots=True)
class Entry:
    number: int
    name: str
    split: str
    file: File | None
    size: tuple[float, float] = (nan, nan)
    labelled_in: set[str] = field(default_factory=set)


def stem(name: str) -> str:
    """What two names of one image share: "C:\\x\\0007.JPG" and 7 both give "7"."""
    base = base_name(name).casefold()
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
        return stem(name) in self._pictures

    def image(self, name: str, label_file: str, size: tuple[float, float] = (nan, nan)) -> int:
        """The number of the image that `label_file` calls `name`; a new one if need be."""
        key, inside = stem(name), label_file[self._root :]
        file = self._nearest(self._pictures.get(key, ()), name, inside)
        split = _split(_folder(inside)) or (
            _split(_folder(file.name[self._root :])) if file else ""
        )
        for entry in self._by_stem[key]:
            if entry.name != name and label_file in entry.labelled_in:
                continue  # one file's a/1.jpg and b/1.jpg are two images
            if entry.file is file and (file or "" in (split, entry.split) or split == entry.split):
                break
        else:
            entry = self._add(key, name, split, file)
        entry.labelled_in.add(label_file)
        if isnan(entry.size[0]) and size[0] > 0 and size[1] > 0:
            entry.size = size
        return entry.number

    def add_unlabelled(self) -> None:
        for key, files in self._pictures.items():
            claimed = {entry.file for entry in self._by_stem[key]}
            for file in files:
                if file not in claimed:
                    self._add(
                        key, base_name(file.name), _split(_folder(file.name[self._root :])), file
                    )

    def _add(self, key: str, name: str, split: str, file: File | None) -> Entry:
        entry = Entry(len(self.entries), name, split, file)
        self.entries.append(entry)
        self._by_stem[key].append(entry)
        return entry

    def _nearest(self, files: Iterable[File], name: str, label_file: str) -> File | None:
        """Among pictures with the right stem, the one whose path is most like the label's."""
        split = _split(_folder(label_file))
        near = [
            f for f in files if not split or _split(_folder(f.name[self._root :])) in ("", split)
        ]
        if len(near) < 2:
            return near[0] if near else None
        named = set(name.casefold().replace("\\", "/").split("/"))
        beside = set(label_file.casefold().split("/"))

        def likeness(file: File) -> tuple[int, int, bool]:
            parts = set(file.name.casefold().split("/"))
            same_split = _split(file.name[self._root :]) == _split(label_file)
            return len(parts & named), len(parts & beside), same_split

        return max(near, key=likeness)


def _folder(name: str) -> str:
    return name.rpartition("/")[0]


@lru_cache(maxsize=1024)
def _split(path: str) -> str:
    found = _SPLIT.findall(path.casefold())
    return str(found[-1]) if found else ""
