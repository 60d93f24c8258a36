"""Results as CSV."""

from collections.abc import Sequence

import numpy as np

from nmsviz.core.arrays import Ints
from nmsviz.core.boxes import Boxes
from nmsviz.core.spreadsheet import to_csv
from nmsviz.render.captions import FATES
from nmsviz.suppression.trace import Fate, Trace

_BOX = ("x1", "y1", "x2", "y2", "score", "class")


def _cells(boxes: Boxes) -> list[list[object]]:
    numbers = np.column_stack([boxes.xyxy, boxes.scores]).tolist()
    return [[*row, label] for row, label in zip(numbers, boxes.labels, strict=True)]


def kept_csv(boxes: Boxes, kept: Ints, images: Sequence[str] = ()) -> bytes:
    """The kept boxes, best first; `images` names each one's image when there are several."""
    header, rows = (
        ["index", *_BOX],
        [[i, *c] for i, c in zip(kept.tolist(), _cells(boxes[kept]), strict=True)],
    )
    if simulated := boxes.simulated[kept].any():
        header.append("simulated")
    for at, row in enumerate(rows):
        row += [int(boxes.simulated[kept[at]])] * bool(simulated) + [*images[at : at + 1]]
    return to_csv(header + ["image"] * bool(images), rows)


def trace_csv(boxes: Boxes, trace: Trace) -> bytes:
    """Every candidate, best first. `index` counts from 0 in input order, `rank` from 1."""
    rounds = {step.picked: number for number, step in enumerate(trace.steps, 1)}
    cells, rows = _cells(boxes), []
    for rank, index in enumerate(trace.ranking.order.tolist(), 1):
        by = int(trace.remover[index])
        cause = [by, int(trace.ranks[by]), float(trace.overlap[index])] if by >= 0 else [""] * 3
        fate, number = (
            FATES[Fate(trace.fate[index])],
            rounds.get(index if index in rounds else by, ""),
        )
        final = [float(trace.scores[index])] * (trace.settings.method != "greedy")
        rows.append(
            [rank, index, *cells[index], int(boxes.simulated[index]), fate, number, *cause, *final]
        )
    causes = (
        "removed_by_index",
        "removed_by_rank",
        "overlap",
        *["final_score"] * (trace.settings.method != "greedy"),
    )
    return to_csv(("rank", "index", *_BOX, "simulated", "fate", "round", *causes), rows)
