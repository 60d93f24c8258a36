"""The sentences that explain a result. The viewer fills in the braces."""

from typing import Any

import numpy as np

from nmsviz.anchors.assign import Reason
from nmsviz.anchors.coverage import Limit
from nmsviz.core.boxes import Boxes
from nmsviz.core.errors import quoted
from nmsviz.core.names import look_alikes
from nmsviz.suppression.explain import Remedy
from nmsviz.suppression.settings import METHODS, OVERLAPS, Settings
from nmsviz.suppression.trace import Fate

FATES = {
    Fate.KEPT: "kept",
    Fate.REMOVED: "removed",
    Fate.UNDER_CUT: "under the score cut",
    Fate.OVER_CAP: "over the cap",
}

_GREEDY: dict[str, Any] = {
    "fates": [FATES[fate] for fate in Fate],
    "dial": ["NMS IoU", "removes more", "keeps more"],
    "hint": "Click any box to see why it was kept or removed.",
    "why": [
        "{box} is kept: no better rival that was kept overlaps it by {measure} {above} {iou}.",
        "{box} is removed by {by}: their {measure} is {overlap} {above} {iou}, and {by} {wins}.",
        "{box} never enters NMS: its score, {score}, does not pass the cut of {cut}.",
        "{box} survives NMS but is over the cap: {cap} better boxes were already kept.",
    ],
    "wins": ["scores higher", "has the same score but comes first in the input"],
    "removedSomehow": "{box} is removed at this threshold.",
    "truth": "{box} is a truth: where an object really is. NMS never sees it.",
    "pair": {
        "classes": "{a} ({classA}) and {b} ({classB}) both stay, though their {measure} is "
        "{overlap}: NMS only compares boxes of one class.",
        "nested": "{a} and {b} both stay: {contained} of the smaller lies inside the larger, "
        "yet their {measure} is only {overlap} {within} {iou}.",
        "little": "{a} and {b} both stay: they overlap too little, {overlap} {within} {iou}.",
        "apart": "{a} and {b} both stay: they do not overlap, so NMS takes them for two objects.",
    },
    "steps": {
        "sort": "Sort the {count} by score, best first. That is the queue.",
        "pick": "{box} has the best score left in the queue, {score}, so it is kept.",
        "capped": "{box} is next in the queue, but the cap of {cap} is reached.",
        "goes": "{rival} overlaps {box} by {overlap} {above} {iou}, so it goes.",
        "stays": "{rival} overlaps {box} by only {overlap} {within} {iou}, so it stays queued.",
        "removals": "{box} removes {removed}, leaving {left} in the queue.",
        "none": "{box} removes nothing, leaving {left} in the queue.",
        "done": "The queue is empty: {kept} kept, out of {count}.",
    },
    "code": [
        "queue = boxes, best score first",
        "while queue is not empty:",
        "  best = queue.pop(); keep(best)",
        "  for rival in queue{scope}:",
        "    if {measure}(best, rival) {above} {iou}:",
        "      queue.remove(rival)",
        "return the kept boxes",
    ],
}

_SOFT: dict[str, Any] = {
    "fates": ["kept", "decayed away", *_GREEDY["fates"][2:]],
    "why": [
        "{box} is kept, with a score of {final}{history}.",
        "{box} decayed from {score} to under the cut of {cut}{history}.",
        *_GREEDY["why"][2:],
    ],
    "removedSomehow": "{box} decays to under the cut at this setting.",
    "steps": _GREEDY["steps"]
    | {
        "decays": (
            "{rival} overlaps {box} by {overlap}, so its score decays from {before} to {after}."
        ),
        "drops": (
            "{rival} overlaps {box} by {overlap}: its score decays from {before} to {after}, "
            "under the cut."
        ),
        "removals": "The queue is sorted again by the new scores: {left} left.",
        "none": "{box} decays nothing, leaving {left} in the queue.",
    },
    "code": [
        *_GREEDY["code"][:4],
        "    if {measure} > {iou}: score *= 1 − {measure}",
        "  sort queue; drop scores under the cut",
        _GREEDY["code"][-1],
    ],
}
_GAUSSIAN = _SOFT | {
    "dial": ["Sigma", "decays more", "decays less"],
    "code": [*_SOFT["code"][:4], "    score *= exp(−{measure}² / {iou})", *_SOFT["code"][5:]],
}
_FUSION: dict[str, Any] = {
    "dial": ["NMS IoU", "fuses more", "keeps more"],
    "fates": ["kept", "fused", *_GREEDY["fates"][2:]],
    "why": [
        "{box} is kept{members}. Its score is {final}.",
        "{box} is fused into {by}: its {measure} with that fused box was {overlap} > {iou}.",
        *_GREEDY["why"][2:],
    ],
    "removedSomehow": "{box} is fused into another box at this threshold.",
    "steps": _GREEDY["steps"]
    | {
        "begins": "{box} overlaps no fused box by more than {iou}, so it begins a new one.",
        "joins": (
            "{box} overlaps the fused box of {rival} by {overlap} > {iou}: it joins, "
            "and pulls that box its way."
        ),
    },
    "code": [
        _GREEDY["code"][0],
        "for box in queue:",
        "  near = the fused box it overlaps most",
        "  if {measure}(box, near) > {iou}:",
        "    near = members’ mean, by score",
        "  else: begin a new fused box",
        "return the fused boxes",
    ],
}


def words_for(settings: Settings) -> dict[str, Any]:
    changes = {"soft-linear": _SOFT, "soft-gaussian": _GAUSSIAN, "fusion": _FUSION}
    return _GREEDY | changes.get(settings.method, {})


# In full, and short enough for a table.
REASONS = {
    Reason.THRESHOLD: ("IoU ≥ {positive} with a truth", "IoU ≥ {positive}"),
    Reason.BEST_ANCHOR: ("a truth’s best anchor", "best anchor"),
    Reason.SHAPE: ("its shape and cell fit a truth", "shape and cell fit"),
    Reason.LOW_IOU: ("IoU < {negative} with every truth", "IoU < {negative}"),
    Reason.NOT_CHOSEN: ("chosen for no truth", "not chosen"),
    Reason.BETWEEN: ("between the thresholds", "between thresholds"),
    Reason.BORDER: ("crosses the border", "crosses the border"),
    Reason.NOT_SAMPLED: ("not sampled", "not sampled"),
}

# What is said of one truth, and what holds it back.
VERDICTS = {
    "matched": "{box} is matched: it owns an anchor by the detector’s main rule.",
    "rescued": "{box} is rescued: its best IoU is only {best}, but its best anchor is positive anyway.",
    "taken": "{box} gets no anchor: those that suit it best, at IoU {best}, go to a neighbour.",
    "unmatched": "{box} gets no anchor: its best IoU is only {best}.",
}
LIMITS = {
    Limit.NONE: "",
    Limit.SIZE: "No anchor has its area.",
    Limit.SHAPE: "No anchor has its ratio of height to width.",
    Limit.STRIDE: "An anchor would fit, but no free cell lies near enough.",
    Limit.BORDER: "The anchors that fit cross the border, or it lies off the image.",
}


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def class_name(name: object) -> str:
    return str(name) or "no class"


def unusual(settings: Settings) -> list[str]:
    """The settings that differ from plain per-class NMS."""
    words = [METHODS[settings.method]] * (settings.method != "greedy")
    if settings.agnostic:
        words.append("all classes compete")
    else:
        words += [" + ".join(map(class_name, group)) + " compete" for group in settings.groups]
    if settings.overlap != "iou":
        words.append({"ios": "intersection over smaller", "diou": "DIoU"}[settings.overlap])
    if settings.cap is not None:
        words.append(f"cap {settings.cap:,}" + " per class" * settings.cap_per_class)
    return words + [f"like {settings.like}"] * bool(settings.like)


def remedy(found: Remedy, before: Settings) -> dict[str, str]:
    after, changes = found.settings, []
    if after.groups != before.groups:
        changes.append("let " + " and ".join(map(class_name, after.groups[-1])) + " compete")
    if after.overlap != before.overlap:
        changes.append(f"use intersection over smaller ({OVERLAPS[after.overlap]})")
    if after.iou != before.iou:
        changes.append(
            f"{'lower' if after.iou < before.iou else 'raise'} NMS IoU to {after.iou:.2f}"
        )
    if after.score != before.score:
        changes.append(f"raise the score cut to {after.score:g}")
    action = ", and ".join(changes)
    cost = counted(found.others, "other box", "other boxes") if found.others else "no other box"
    return {"action": action[0].upper() + action[1:], "cost": f"changes {cost}"}


def oddities(boxes: Boxes) -> list[str]:
    """Notes on boxes that cover nothing, and on classes that are probably one."""
    odd = {"inverted": int(boxes.inverted.sum()), "zero-area": int(boxes.zero_area.sum())}
    parts = [counted(n, f"{kind} box", f"{kind} boxes") for kind, n in odd.items() if n]
    hint = " If many are inverted, the layout may be wrong." * (odd["inverted"] > 1)
    notes = [f"Flagged and left as given: {' and '.join(parts)}.{hint}"] * bool(parts)
    used = (boxes.names[code] for code in np.unique(boxes.classes))
    return notes + [
        f"{' and '.join(map(quoted, group))} are spelled differently, so they are separate classes."
        for group in look_alikes(used)[:3]
    ]
