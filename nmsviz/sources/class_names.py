"""Class names from `data.yaml`, `obj.names` or `classes.txt`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import yaml

from nmsviz.core.dataset import File
from nmsviz.core.errors import InputError, quoted
from nmsviz.sources.files import base_name, suffix, text
from nmsviz.sources.naming import folder

_NAMES_FILE = re.compile(r".*\.(names|ya?ml|labels)|.*(classes|labels|names)\.txt", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Names:
    by_number: dict[str, str] = field(default_factory=dict)
    keypoint_values: int = 0
    file: File | None = None
    count: int | None = None  # YAML's `nc`

    @property
    def name(self) -> str:
        return self.file.name if self.file else ""

    @property
    def home(self) -> str:
        """Its folder, between slashes."""
        return f"/{self.name}".rpartition("/")[0] + "/"

    def __getitem__(self, number: str) -> str:
        return self.by_number.get(number, number)


_NO_NAMES = Names()


def is_yaml(name: str) -> bool:
    return suffix(name) in (".yaml", ".yml")


def is_names_file(file: File) -> bool:
    if not _NAMES_FILE.fullmatch(base_name(file.name)):
        return False
    # "labels.txt" may as well hold boxes.
    numbers = rb"\d[\s,;]+[-\d.]+[ \t,;]+[-\d.]"
    return suffix(file.name) != ".txt" or not re.search(
        numbers, file.read()[:2000].replace(b"\0", b"")
    )


def read_yaml(file: File) -> object:
    try:
        # Everything stays text: the classes "no" and "010" are not False and 8.
        return yaml.load(text(file), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"line {mark.line + 1}" if mark else ""
        raise InputError("not valid YAML. Correct it.", file.name, place) from None


class ClassLists:
    """A dataset's lists of classes. Each split may have its own."""

    def __init__(self, files: Iterable[File], problems: list[InputError]) -> None:
        self.all: list[Names] = []
        for file in sorted(
            files, key=lambda f: (base_name(f.name) != "data.yaml", f.name.count("/"))
        ):
            try:
                self.all += filter(None, [_read(file)])
            except InputError as error:
                problems.append(error)
        self._by_folder: dict[str, Names] = {}

    def beside(self, label_file: str) -> Names:
        """The nearest list above it, YAML before plain text; else the first there is."""
        if len(self.all) < 2:
            return self.all[0] if self.all else _NO_NAMES
        if (here := folder(label_file)) not in self._by_folder:
            above = [names for names in self.all if f"/{here}/".startswith(names.home)]
            nearest = max(above, key=lambda n: (is_yaml(n.name), len(n.home)), default=self.all[0])
            self._by_folder[here] = nearest
        return self._by_folder[here]

    @property
    def used(self) -> list[Names]:
        """Those that `beside` has given out."""
        return [names for names in self.all if names in self._by_folder.values()] or self.all[:1]

    def doubts(self) -> Iterator[tuple[str, str]]:
        """Words on lists that contradict themselves or each other, each with its file."""
        for names in self.used:
            first, listed = self.used[0], len(names.by_number)
            if names.count not in (None, listed):
                yield f"nc is {names.count}, but there are {listed} names.", names.name
            for number, name in names.by_number.items():
                if first.by_number.get(number, name) != name:
                    words = (
                        f"class {number} is {quoted(name)} here, and {quoted(first[number])} "
                        f"in {first.name}. Each folder was read with its own list."
                    )
                    yield words, names.name
                    break


def _read(file: File) -> Names | None:
    if not is_yaml(file.name):
        lines = text(file).strip().splitlines()
        return Names({str(k): line.strip() for k, line in enumerate(lines)}, file=file)
    config = read_yaml(file)
    if not isinstance(config, dict):
        return None
    names, count = config.get("names"), _small(config.get("nc"))
    if names is None and count is not None:
        names = [str(number) for number in range(count)]
    if not isinstance(names, list | dict):
        return None
    pairs = names.items() if isinstance(names, dict) else enumerate(names)
    by_number = {str(number): name for number, name in pairs if isinstance(name, str)}
    shape = [_small(side) or 0 for side in config.get("kpt_shape", ())]
    return Names(by_number, shape[0] * shape[1] if len(shape) == 2 else 0, file, count)


def _small(value: object) -> int | None:
    return int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 6 else None
