"""Which image a label means: matching names across label files."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from math import isnan, nan

from nmsviz.core.dataset import File
from nmsviz.sources.album import Album
from nmsviz.sources.files import base_name
from nmsviz.sources.naming import folder, parent, split_in, stem

_FEW = 8  # images with one stem; among more, the stem alone says nothing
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


class Catalogue:
    """The images of a dataset in the making."""

    def __init__(self, album: Album, root: str) -> None:
        self.entries: list[Entry] = []
        self.album, self._root = album, len(root)
        self._alike: dict[File | str, list[Entry]] = defaultdict(list)  # by picture, else by stem
        self._by_place: dict[tuple[File | str, str], list[Entry]] = defaultdict(list)  # and folder
        self._first_in: dict[str, Hashable] = {}  # the labels that first named each folder

    def image(
        self, name: str, label_file: str, size: tuple[float, float] = UNKNOWN,
        split: str = "", scope: str = "", claim: tuple[str, bool] | None = None, own: bool = False,
    ) -> Entry:  # fmt: skip
        """The image that `label_file` calls `name`; a new one if need be.

        `own`: the file is about this image alone. Its `claim` is its format and whether it has
        scores: two files that claim the same are about two images.
        """
        inside, by_folder, by_name = _placed(label_file, self._root)
        split = split or by_folder
        file = self.album.find(name, inside, split) if self.album.by_stem else None
        if file:
            split = split or self.album.split_of(file)
        if not (split or own):
            split = ("/" in name and split_in(folder(name))) or by_name

        key = file or stem(name)
        place = "" if file else parent(inside if own else name)
        options = alike = self._alike[key]
        if place:
            nearby, asker = self._by_place[key, place], claim if own else label_file
            # A folder that other labels name too is taken at its word.
            firm = asker and self._first_in.setdefault(place, asker) != asker
            options = nearby[-_FEW:] + ([] if firm or len(alike) > _FEW else alike)
        for entry in options if place or len(options) <= _FEW else options[-_FEW:]:
            again = label_file in entry.labelled_in
            if (again and entry.name != name) or entry.scope != scope:
                continue  # one file's a/1.jpg and b/1.jpg are two images
            same_split = split == entry.split or "" in (split, entry.split)
            if file or (same_split and claim not in entry.claims):
                break
        else:
            entry, again = Entry(len(self.entries), name, split, file, UNKNOWN, (), scope), False
            self.entries.append(entry)
            alike.append(entry)
        if place and entry not in nearby[-_FEW:]:
            nearby.append(entry)
        if not again:
            entry.labelled_in += (label_file,)
        if claim:
            entry.claims += (claim,)
        if isnan(entry.size[0]) and 0 < size[0] < 1e9 and 0 < size[1] < 1e9:
            entry.size = size
        return entry

    def add_unlabelled(self) -> None:
        for files in self.album.by_stem.values():
            for file in files:
                if file not in self._alike:
                    name, split = base_name(file.name), self.album.split_of(file)
                    self.entries.append(Entry(len(self.entries), name, split, file))


@lru_cache(maxsize=1)
def _placed(label_file: str, root: int) -> tuple[str, str, str]:
    """Its path within the dataset, its folder's split and its own. Asked once for each image."""
    inside = label_file[root:]
    return inside, split_in(folder(inside)), split_in(inside)
