"""Lining the candidates' classes up with the truth's, and noticing when they do not."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from nmsviz.core.arrays import Ints
from nmsviz.core.boxes import Boxes
from nmsviz.core.dataset import Dataset
from nmsviz.core.errors import InputError, quoted
from nmsviz.core.names import gist
from nmsviz.tuning.matching import nearest, side
from nmsviz.tuning.placement import check_placement, confident

# How the candidates' class numbers may be meant: as the truth's ids, or as places in its list.
NUMBERINGS = ("as-is", "from-0", "from-1")
Votes = Counter[tuple[str, str]]


class ClassMismatch(InputError):
    """`mapping` gives the truth's name for each of the candidates' classes that needs one."""

    def __init__(self, problem: str, option: str, mapping: dict[str, str]) -> None:
        super().__init__(f"{problem} Add {option} to map them, or --map as-is to go on without.")
        self.problem, self.mapping = problem, mapping


def relabelled(boxes: Boxes, mapping: Mapping[str, str]) -> Boxes:
    """With the candidates' classes renamed."""
    if all(old == new for old, new in mapping.items()):
        return boxes
    names = tuple(dict.fromkeys([*boxes.names, *mapping.values()]))
    code = {name: at for at, name in enumerate(names)}
    renamed = np.array([code[mapping.get(name, name)] for name in boxes.names], np.int64)
    classes = np.where(boxes.truth, boxes.classes, renamed[boxes.classes])
    return replace(boxes, classes=classes, names=names)


def aligned(dataset: Dataset, given: str | Mapping[str, str] | None) -> tuple[Dataset, list[str]]:
    """`given` is one of `NUMBERINGS` or a mapping of names. Without it, a mismatch is refused."""
    boxes = dataset.boxes
    truths, found = (
        {boxes.names[code]: int(n) for code, n in enumerate(np.bincount(boxes.classes[flags])) if n}
        for flags in (boxes.truth, ~boxes.truth)
    )
    if isinstance(given, str) and given not in NUMBERINGS:
        raise InputError(
            f"Cannot map classes by {quoted(given)}. Choose from {', '.join(NUMBERINGS)}, "
            "or give OLD=NEW."
        )
    if not (truths and found):
        return dataset, []
    ways = _ways(dataset, list(truths), list(found))
    mapping = ways[given if isinstance(given, str) else "as-is"]
    if isinstance(given, Mapping):
        for old in set(given) - set(found):
            raise InputError(f"No candidate has the class {quoted(old)}, so it cannot be mapped.")
        mapping = mapping | dict(given)
    best = confident(dataset, 5)
    notes, votes = check_placement(dataset, *best), _votes(dataset, *best)
    unserved = [name for name in truths if name not in mapping.values()]
    offer = _offer(votes, mapping, unserved, dataset)
    option = " ".join(f"--map {quoted(f'{old}={new}')}" for old, new in list(offer.items())[:8])
    if given is None:
        _refuse_misnumbering(votes, ways, dataset, list(truths))
        strangers = len(unserved) == len(truths) and set(mapping.values()).isdisjoint(
            dataset.classes
        )
        if strangers or 5 * sum(truths[name] for name in set(offer.values())) >= sum(
            truths.values()
        ):
            own, theirs = (
                ", ".join(map(quoted, list(names)[:4]))
                for names in (offer or found, offer.values() or truths)
            )
            raise ClassMismatch(
                f"The candidates say {own} where the truth says {theirs}.",
                option or "--map OLD=NEW",
                offer,
            )
    if offer or 10 * sum(truths[name] for name in unserved) > sum(truths.values()):
        listed = ", ".join(map(quoted, unserved[:4])) + " and more" * (len(unserved) > 4)
        notes.append(
            f"No candidate has the class {listed}."
            + f" {option} may be what is meant." * bool(offer)
        )
    return replace(dataset, boxes=relabelled(boxes, mapping)), notes


def _ways(dataset: Dataset, truths: list[str], found: list[str]) -> dict[str, dict[str, str]]:
    """For each numbering, the truth's name for each of the candidates' classes."""
    ids = dataset.classes
    listed = sorted(ids, key=lambda name: ids[name].rjust(20)) or sorted(
        truths, key=lambda n: n.rjust(20) if n.isdecimal() else n
    )
    by_id, by_gist = (
        {key: name for name, key in ids.items()},
        {gist(name): name for name in [*ids, *truths]},
    )
    # Results that were opened beside their dataset have had their numbers looked up already.
    looked_up = "COCO results" in dataset.formats
    ways: dict[str, dict[str, str]] = {way: {} for way in NUMBERINGS}
    for name in found:
        known = name in ids or name in truths
        number = ids.get(name, name) if looked_up else name
        plain = name if known else by_id.get(name) or by_gist.get(gist(name), name)
        if (
            not (known or name in by_id)
            and len(truths) == len(found) == 1
            and "" in (name, truths[0])
        ):
            plain = truths[0]  # one side has no classes at all
        ways["as-is"][name] = plain
        for way, first in (("from-0", 0), ("from-1", 1)):
            place = int(number) - first if number.isdecimal() and len(number) < 9 else None
            ways[way][name] = (
                plain
                if place is None
                else listed[place]
                if 0 <= place < len(listed)
                else f"number {number}"
            )
    return ways


def _votes(dataset: Dataset, found: Ints, truths: Ints) -> Votes:
    """For each truth that a confident candidate lies on: that candidate's class, and its own."""
    boxes = dataset.boxes
    which, iou = nearest(
        *(side(boxes.xyxy[these], dataset.image[these]) for these in (found, truths))
    )
    hit, first = np.unique(which[iou >= 0.5], return_index=True)
    pairs = boxes.classes[found[iou >= 0.5][first]].tolist(), boxes.classes[truths[hit]].tolist()
    return Counter((boxes.names[a], boxes.names[b]) for a, b in zip(*pairs, strict=True))


def _refuse_misnumbering(
    votes: Votes, ways: dict[str, dict[str, str]], dataset: Dataset, truths: list[str]
) -> None:
    agree = {
        way: sum(n for (own, true), n in votes.items() if names[own] == true)
        for way, names in ways.items()
    }
    best, known = max(agree, key=agree.__getitem__), {*dataset.classes, *truths}
    strange = any(name not in known and name.isdecimal() for name in ways["as-is"].values())
    clear = (
        agree[best] > agree["as-is"] + 3 * votes.total() ** 0.5 / 2
        and 2 * agree[best] > votes.total()
    )
    if best != "as-is" and (clear or (strange and agree[best] >= 1.2 * agree["as-is"])):
        raise ClassMismatch(
            f"The candidates seem to number their classes {best.replace('-', ' ')} in the order "
            "of the truth's list, not by its ids: "
            f"of {votes.total():,} that lie on a truth, {agree[best]:,} have its class that way, "
            f"and {agree['as-is']:,} as they stand.",
            f"--map {best}", ways[best],
        )  # fmt: skip


def _offer(
    votes: Votes, mapping: dict[str, str], unserved: list[str], dataset: Dataset
) -> dict[str, str]:
    """Classes that the truth does not know, whose candidates lie on a class that has none."""
    known = {*dataset.classes, *(true for _, true in votes)}
    totals, offer = Counter[str](), dict[str, str]()
    for (own, _), count in votes.items():
        totals[own] += count
    for (own, true), count in votes.most_common():
        if mapping[own] not in known and true in unserved and 2 * count > totals[own]:
            offer[own] = true
    return offer
