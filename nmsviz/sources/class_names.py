"""Class names from `data.yaml`, `obj.names` or `classes.txt`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import yaml

from nmsviz.core.dataset import File
from nmsviz.core.errors import InputError
from nmsviz.sources.files import base_name, suffix, text

_NAMES_FILE = re.compile(r".*\.(names|ya?ml|labels)|.*(classes|labels|names)\.txt", re.IGNORECASE)


@dataclass(frozen=True)
class Names:
    by_number: dict[str, str] = field(default_factory=dict)
    keypoint_values: int = 0
    file: File | None = None

    def __getitem__(self, number: str) -> str:
        return self.by_number.get(number, number)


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


def read_names(files: Iterable[File], problems: list[InputError]) -> Names:
    """Where several files give names, `data.yaml` wins."""
    for file in sorted(files, key=lambda f: (base_name(f.name) != "data.yaml", f.name.count("/"))):
        try:
            if not is_yaml(file.name):
                lines = text(file).strip().splitlines()
                return Names({str(k): line.strip() for k, line in enumerate(lines)}, file=file)
            config = read_yaml(file)
        except InputError as error:
            problems.append(error)
            continue
        if not isinstance(config, dict):
            continue
        names, count = config.get("names"), str(config.get("nc"))
        if names is None and count.isdecimal() and len(count) < 6:
            names = [str(number) for number in range(int(count))]
        if isinstance(names, list | dict):
            pairs = names.items() if isinstance(names, dict) else enumerate(names)
            shape = [
                int(n) for n in config.get("kpt_shape", ()) if str(n).isdecimal() and len(n) < 6
            ]
            by_number = {str(number): name for number, name in pairs if isinstance(name, str)}
            return Names(by_number, shape[0] * shape[1] if len(shape) == 2 else 0, file)
    return Names()
