"""The pictures at hand, and which of them a label means."""

import re
from collections import defaultdict
from collections.abc import Iterable

from nmsviz.core.dataset import File
from nmsviz.sources.naming import folder, parts, split_in, stem

_FEW = 8  # pictures with one stem; more are frames of videos, and get an index


class Album:
    def __init__(self, pictures: Iterable[File], root: str = "") -> None:
        self._root = len(root)
        self.by_stem: dict[str, list[File]] = {}
        for file in pictures:
            self.by_stem.setdefault(stem(file.name), []).append(file)
        self._by_part: dict[tuple[str, str], list[File]] = defaultdict(list)
        for key, files in self.by_stem.items():
            for file in files if len(files) > _FEW else ():
                for part in set(parts(file.name)):
                    self._by_part[key, part].append(file)

    def __contains__(self, name: str) -> bool:
        return bool(self.by_stem) and stem(name) in self.by_stem

    def split_of(self, file: File) -> str:
        return split_in(folder(file.name[self._root :]))

    def find(self, name: str, label_file: str = "", split: str = "") -> File | None:
        """Among pictures with the right stem, the one whose path is most like the label's."""
        key = stem(name)
        files = self.by_stem.get(key, [])
        if len(files) > _FEW:
            files = self._sharing(key, name) or self._sharing(key, label_file) or files[:_FEW]
        if split:
            files = [file for file in files if self.split_of(file) in ("", split_in(split))]
        if len(files) < 2:
            return files[0] if files else None
        named, beside = set(parts(name)), set(parts(label_file))

        def likeness(file: File) -> tuple[int, bool, int, bool]:
            own = set(parts(file.name))
            same_split = self.split_of(file) == split_in(label_file)
            mask = re.search("segmentation|mask", folder(file.name), re.IGNORECASE)
            return len(own & named), same_split, len(own & beside), not mask

        return max(files, key=likeness)

    def _sharing(self, key: str, path: str) -> list[File]:
        """The pictures in the rarest folder that this path names too."""
        groups = (self._by_part.get((key, part)) for part in parts(path)[:-1])
        return min(filter(None, groups), key=len, default=[])
