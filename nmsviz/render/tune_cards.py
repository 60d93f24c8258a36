"""A tuned dataset's errors and changes, as cards."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nmsviz.core.arrays import Flags, Ints
from nmsviz.render.captions import class_name, counted
from nmsviz.render.thumbnails import Card
from nmsviz.sources.files import base_name
from nmsviz.tuning.operating import Miss, Mistake, Operating

KINDS: dict[str, tuple[str, str]] = {
    Miss.NO_CANDIDATE.name: (
        "No candidate",
        "The detector put no box of this class on it. No setting helps.",
    ),
    Miss.SCORE_TOO_LOW.name: ("Score too low", "A box fits, but is under the score cut."),
    Miss.REMOVED_BY_NMS.name: (
        "Removed by NMS",
        "A box fits, and NMS removed it. A higher NMS IoU may keep it.",
    ),
    Miss.OVER_THE_CAP.name: (
        "Over the cap",
        "A box fits and survives NMS, but the cap was reached.",
    ),
    Mistake.DUPLICATE.name: (
        "Duplicate",
        "A second box on an object already found. A lower NMS IoU may remove it.",
    ),
    Mistake.WRONG_CLASS.name: (
        "Wrong class",
        "It fits an object of another class. If that object has its own box too, "
        "let the two classes compete.",
    ),
    Mistake.POORLY_PLACED.name: (
        "Poorly placed",
        "It touches an object of its class, but too little to match.",
    ),
    Mistake.BACKGROUND.name: (
        "Background",
        "No truth of its class is there. Many at a high score can mean missing labels.",
    ),
}


class Cases(NamedTuple):
    total: int
    card: Callable[[int], Card]


def errors(points: Operating, stop: int, cut: int, only: int | None = None) -> dict[str, Cases]:
    """The misses and then the false detections, by the names in `KINDS`."""
    tuned, found = points.tuned, {}
    boxes, truths, candidates = (
        tuned.dataset.boxes,
        np.append(tuned.truths.boxes, -1),
        np.append(tuned.found.boxes, -1),
    )

    def named(box: int) -> str:
        label = class_name(boxes.label(box))
        return f"true {label}" if boxes.truth[box] else f"{label} {boxes.scores[box]:.2f}"

    def cases(subjects: Ints, others: Ints, link: str) -> Cases:
        def card(k: int) -> Card:
            both = [box for box in (int(subjects[k]), int(others[k])) if box >= 0]
            image = int(tuned.dataset.image[both[0]])
            marks = [
                ([box], "truth" if boxes.truth[box] else "removed" if box != both[0] else "error")
                for box in both
            ]
            focus = sorted(both, key=lambda box: bool(boxes.truth[box]))
            return Card(
                image,
                base_name(tuned.dataset.images.names[image]),
                link.join(map(named, both)),
                "",
                marks,
                focus,
            )

        return Cases(len(subjects), card)

    rows, kinds, others = points.misses(stop, cut, only)
    for miss in Miss:
        found[miss.name] = cases(
            truths[rows[kinds == miss]], candidates[others[kinds == miss]], ", with "
        )
    rows, kinds, others = points.mistakes(stop, cut, only)
    for mistake in Mistake:
        found[mistake.name] = cases(
            candidates[rows[kinds == mistake]], truths[others[kinds == mistake]], " on a "
        )
    return found


def changes(points: Operating, stops: tuple[int, int], cut: int, only: int | None = None) -> Cases:
    """The images that differ between two thresholds, most first. Without truths, by boxes kept."""
    tuned, table = points.tuned, points.changes(*stops, cut, only)
    judged = bool(tuned.truth_counts.any())
    order = (-table @ [3, 3, 1, 1]).argsort(kind="stable")[: np.count_nonzero(table.any(axis=1))]
    kept, false = (
        [points.holding(masks, stop, cut) for stop in stops]
        for masks in (tuned.masks, points.false)
    )
    found = [points.found_at(stop, cut) for stop in stops]
    nouns = [("object", "objects", "gained"), ("object", "objects", "lost")]
    nouns += [
        ("false box", "false boxes", verb) if judged else ("box", "boxes", verb)
        for verb in ("added", "removed")
    ]

    def card(k: int) -> Card:
        place = order[k]
        mine, theirs = (
            slice(*rows.images.searchsorted([place, place + 1]))
            for rows in (tuned.found, tuned.truths)
        )

        def picked(flags: Flags) -> Ints:
            return np.asarray(
                tuned.found.boxes[mine][
                    flags[mine] & (only is None or tuned.found.classes[mine] == only)
                ]
            )

        sides = [
            [
                (picked(kept[own] & ~(false[own] & ~false[other])), "kept"),
                (picked(false[own] & ~false[other]), "error" if judged else "changed"),
                (
                    tuned.truths.boxes[theirs][
                        (found[own] & ~found[other] & points.wanted(only))[theirs]
                    ],
                    "changed",
                ),
            ]
            for own, other in ((0, 1), (1, 0))
        ]
        words = ", ".join(
            f"{counted(n, one, many)} {verb}"
            for n, (one, many, verb) in zip(table[place].tolist(), nouns, strict=True)
            if n
        )
        image = int(tuned.images[place])
        first = Card(
            image,
            base_name(tuned.dataset.images.names[image]),
            f"From A to B: {words}",
            marks=sides[0],
        )
        differing = [int(box) for marks in sides for boxes, _ in marks[1:] for box in boxes]
        return replace(first, beside=sides[1], focus=differing)

    return Cases(len(order), card)
