"""JSON rows, Python lists and `.npy` arrays, as tables."""

import ast
import io
from tokenize import TokenError
from typing import Any

import numpy as np

from nmsviz.core.dataset import File
from nmsviz.core.errors import InputError, NoBoxes
from nmsviz.sources.formats import columns
from nmsviz.sources.formats.table import Table

_ROWS = "Give a list of rows such as [x1, y1, x2, y2, score]."


def from_value(value: Any, file: str) -> Table:
    """A list of lists, a list of records, or a record of parallel lists."""
    if isinstance(value, dict):
        value = _rows_in(value, file)
    if not isinstance(value, list | tuple):
        raise NoBoxes(f"holds no list of boxes. {_ROWS}", file)
    if value and not isinstance(value[0], list | tuple | dict):
        value = [value]  # one bare box
    places = range(1, len(value) + 1)
    if value and all(isinstance(item, dict) for item in value):
        records = [_flat_record(item) for item in value]
        header = list(dict.fromkeys(key for record in records for key in record))
        return Table(header, [[r.get(key) for key in header] for r in records], places, "row")
    return Table(None, [_flat_row(item) for item in value], places, "row")


def python_value(text: str) -> Any:
    """What pasted Python spells, never run; None when it is not a list or assignments of lists."""
    try:
        statements = ast.parse(text.strip()).body
        named = {
            ast.unparse(node.targets[0]): _literal(node.value)
            for node in statements
            if isinstance(node, ast.Assign)
        }
        if named:
            lists = {name: value for name, value in named.items() if isinstance(value, list | dict)}
            return next(iter(lists.values())) if len(lists) == 1 else lists
        if len(statements) == 1 and isinstance(statements[0], ast.Expr):
            return _literal(statements[0].value)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        pass
    return None


def from_array(file: File) -> Table:
    data = file.read()
    try:
        array = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    except (ValueError, EOFError, SyntaxError, MemoryError, TokenError, TypeError, OverflowError):
        raise InputError(
            "not a plain numeric array (pickled objects are never loaded). "
            "Save it with numpy.save(path, numpy.asarray(rows, float)).",
            file.name,
        ) from None
    if array.ndim == 3 and len(array) == 1:
        array = array[0]  # a batch of one
    if array.dtype.names and array.ndim == 1:
        return Table(array.dtype.names, array.tolist(), range(1, len(array) + 1), "row")
    if array.size and not (array.ndim in (1, 2) and 4 <= array.shape[-1] <= 6):
        raise InputError(
            f"has shape {array.shape}. Save (N, 4), (N, 5) or (N, 6): box, score, class.", file.name
        )
    return from_value(array.tolist() if array.size else [], file.name)


def _literal(node: ast.expr) -> Any:
    if isinstance(node, ast.Call) and node.args:  # np.array([...]), tensor([...]), float("nan")
        return _literal(node.args[0])
    if isinstance(node, ast.List | ast.Tuple):
        return [_literal(item) for item in node.elts]
    if isinstance(node, ast.Dict):
        return {_literal(k): _literal(v) for k, v in zip(node.keys, node.values, strict=True) if k}
    if isinstance(node, ast.Name | ast.Attribute):  # nan, np.inf: left for the row check to name
        return ast.unparse(node)
    value = ast.literal_eval(node)
    return value.encode("utf-8", "replace").decode() if isinstance(value, str) else value


def _rows_in(record: dict[Any, Any], file: str) -> list[Any]:
    lists = {key: value for key, value in record.items() if isinstance(value, list)}
    nested = [rows for rows in lists.values() if rows and isinstance(rows[0], list | dict)]
    if not nested and columns.by_name(list(_flat_record(record))) and len(lists) < 4:
        return [record]
    if len(lists) == 1 or (len(nested) == 1 and isinstance(nested[0][0], dict)):
        return (nested or [*lists.values()])[0]
    if len({len(rows) for rows in lists.values()}) != 1:
        sizes = ", ".join(f"{key}: {len(rows)}" for key, rows in lists.items())
        raise NoBoxes(
            f"its lists differ in length ({sizes})."
            if lists
            else f"holds no list of boxes. {_ROWS}",
            file,
        )
    return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]


def _flat_row(item: Any) -> list[Any]:
    parts = item if isinstance(item, list | tuple) else [item]
    return [cell for part in parts for cell in (part if isinstance(part, list | tuple) else [part])]


def _flat_record(record: dict[Any, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {str(name): cell for name, cell in value.items()}
        elif isinstance(value, list) and columns.BOX_LIST.fullmatch(columns.plain(key)):
            cells = _flat_row(value)
            if len(cells) != 4:
                cells = [value] * 4  # the row check will show the whole list
            flat |= {f"box{k}": cell for k, cell in enumerate(cells)}
        else:
            flat[str(key)] = value
    return flat
