"""Which reader a label file goes to."""

import json
import re
from collections.abc import Sequence
from typing import Any

from nmsviz.core.dataset import File
from nmsviz.core.errors import InputError
from nmsviz.sources.collector import Collector, Rows
from nmsviz.sources.files import suffix, text
from nmsviz.sources.formats import coco, delimited, records, table, voc, yolo

SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".npy", ".xml")
_PYTHON = re.compile(r"\s*(import |from |[\w.]+\s*[=(]|[\[({])")


class Dispatcher:
    """Reads label files into a collector. A file that cannot be read becomes a problem."""

    def __init__(self, out: Collector, names: yolo.Names) -> None:
        self._out, self._names = out, names
        self._rows = Rows()  # formats with a file per image share one batch, for speed
        self._results: list[tuple[list[Any], str]] = []
        self._ids = coco.Ids()

    def read(self, files: Sequence[File]) -> None:
        for file in files:
            try:
                self._read(file)
            except InputError as error:
                self._out.problems.append(error)
        self._out.take(self._rows)
        for value, name in self._results:  # last, when their dataset has named the ids
            coco.read_results(value, name, self._out, self._ids)

    def _read(self, file: File) -> None:
        kind, name, out = suffix(file.name), file.name, self._out
        if kind == ".npy":
            return table.read(records.from_array(file), name, "NumPy array", out)
        if kind == ".xml":
            return voc.read(voc.parse(file), name, out, self._rows)
        content = text(file)
        if kind in (".json", ".jsonl"):
            return self._read_value(_json(content, name), name, "JSON rows")
        if _PYTHON.match(content) and (value := records.python_value(content)) is not None:
            return self._read_value(value, name, "Python list")
        if kind in (".txt", "") and yolo.is_labels(content):
            return yolo.read(content, name, self._names, out, self._rows)
        return table.read(delimited.parse(content, name), name, "table", out)

    def _read_value(self, value: Any, name: str, kind: str) -> None:
        if coco.is_dataset(value):
            self._ids = coco.read_dataset(value, name, self._out)
        elif coco.is_results(value):
            self._results.append((value, name))
        else:
            table.read(records.from_value(value, name), name, kind, self._out)


def _json(content: str, file: str) -> Any:
    # The standard library reads the NaN that Python writes, so the row holding it can be named.
    try:
        try:
            return json.loads(content)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            return json.loads("[" + re.sub(r"(?<=\S)(\s*\n)(?=\s*\S)", r",\1", content) + "]")
    except json.JSONDecodeError as error:
        message = f"not valid JSON ({error.msg.lower()}). Correct it, or export it again."
        raise InputError(message, file, f"line {error.lineno}, column {error.colno}") from None
    except (RecursionError, ValueError):
        raise InputError("holds values too deep or too long to be boxes.", file) from None
