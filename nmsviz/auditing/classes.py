"""Classes that are not declared, and names that are probably one class."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from nmsviz.auditing.checks import Group
from nmsviz.core.arrays import Flags
from nmsviz.core.dataset import Dataset
from nmsviz.core.errors import quoted
from nmsviz.core.names import gist


def merges(dataset: Dataset) -> dict[str, str]:
    """Each rarer spelling, with the commoner one that it looks like."""
    boxes = dataset.boxes
    counts = np.bincount(boxes.classes[boxes.truth], minlength=len(boxes.names))
    spellings: dict[str, int] = {}
    slips = defaultdict[str, list[int]](list)
    found = {}
    for code in (-counts).argsort(kind="stable")[: np.count_nonzero(counts)].tolist():
        word = gist(boxes.names[code])
        same = [
            spellings[w]
            for w in (word, word + "s", word.removesuffix("s"))
            if w in spellings and (w == word or len(word) > 3)
        ]
        # Two words that agree when a letter is left out of either differ by one slip of the hand.
        shorter = [word, *(word[:k] + word[k + 1 :] for k in range(1, len(word)))]
        shorter = shorter if 5 < len(word) < 40 and word.isalpha() else []
        same += [other for w in shorter for other in slips[w] if counts[other] >= 10 * counts[code]]
        if same:
            found[boxes.names[code]] = boxes.names[same[0]]
            continue
        spellings[word] = code
        for w in shorter:
            slips[w].append(code)
    return found


def check_classes(dataset: Dataset, checked: Flags) -> Iterator[Group]:
    boxes, labels = dataset.boxes, dataset.boxes.names
    if dataset.classes:
        unknown = np.array([name not in dataset.classes for name in labels], bool)
    else:
        unknown = np.array([name[:1] == "-" and name[1:].isdigit() for name in labels], bool)
    declaring = np.array(
        [s.format in ("COCO", "YOLO", "keras-yolo3") for s in dataset.sources] + [False]
    )
    these = np.flatnonzero(unknown[boxes.classes] & declaring[boxes.source] & checked)
    among = f"among the {len(dataset.classes):,} declared" if dataset.classes else "a class number"
    yield Group.of_boxes(
        "unknown-class",
        dataset,
        these,
        lambda k: f"class {quoted(boxes.label(these[k]))} is not {among}.",
    )

    pairs = list(merges(dataset).items())[:1000]
    counts = dict(
        zip(labels, np.bincount(boxes.classes, minlength=len(labels)).tolist(), strict=True)
    )
    firsts = np.array(
        [(boxes.classes == labels.index(rare)).argmax() for rare, _ in pairs], np.int64
    )

    def message(k: int) -> str:
        rare, common = (f"{quoted(name)} ({counts[name]:,})" for name in pairs[k])
        return f"{rare} looks like {common}."

    yield Group.of_boxes("similar-classes", dataset, firsts, message)
