"""One method with its settings, at every slider stop that can be had in reasonable time."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from nmsviz.core.arrays import Flags, Floats, Ints, Masks
from nmsviz.render import captions
from nmsviz.render.packet import Arrays
from nmsviz.scene.judging import MATCH_IOU, judge
from nmsviz.scene.scene import Scene
from nmsviz.suppression.settings import OVERLAPS
from nmsviz.suppression.soft import decay
from nmsviz.suppression.trace import Fate, Trace

# Up to these many boxes, a method runs at all 101 stops, so that it can follow the slider.
_LIVE_SOFT, _LIVE_FUSION, _EVENTS = 1000, 300, 100_000


def run_payload(
    scene: Scene, order: Ints, cuts: Floats, stops: Collection[int], stepping: bool
) -> tuple[dict[str, Any], Arrays]:
    """Arrays follow `order`, the viewer's. `stops` are those to explain; the first is in use."""
    settings, ranking, rules = scene.settings, scene.ranking, scene.ranking.rules
    places = np.append(order.argsort(), -1).astype(np.int32)
    groups = ranking.groups[order] if len(ranking.groups) else order * 0
    arrays: Arrays = {"groups": groups.astype(np.int32)}
    count = len(order) if settings.soft else ranking.passing(settings.score)
    live = settings.method == "greedy" or count <= (_LIVE_SOFT if settings.soft else _LIVE_FUSION)
    # But for fusion, a higher cut only drops the end of a result, so no cut serves them all.
    uncut = settings if settings.method == "fusion" else settings._replace(score=0.0)
    needed = range(101) if live and settings.method != "greedy" else stops
    traces = {stop: Trace.of(ranking, uncut.at(stop)) for stop in needed}
    for stop in stops:
        arrays[f"remover{stop}"] = places[traces[stop].remover[order]]
        arrays[f"overlap{stop}"] = traces[stop].overlap[order]

    first = traces[next(iter(stops))]
    if settings.method == "greedy":
        own = ranking.order.argsort()[order]
        masks, capped = scene.sweep.masks[own], scene.sweep.capped_masks()[own]
    else:
        masks = _masks(
            {stop: np.isin(t.fate[order], (Fate.KEPT, Fate.OVER_CAP)) for stop, t in traces.items()}
        )
        capped = _masks({stop: t.fate[order] == Fate.KEPT for stop, t in traces.items()})
        for stop, trace in traces.items():
            arrays[f"scores{stop}"] = trace.scores[order[:count]]
            if settings.method == "fusion":
                arrays[f"boxes{stop}"] = trace.boxes[order[:count]].astype(np.float32)
    if settings.soft:
        events = decay(
            ranking, first.settings, settings.score, _EVENTS if stepping or live else 0
        ).events
        events[:, :2] = places[events[:, :2].astype(int)]
        arrays["events"] = events
    arrays["masks"] = masks.view(np.uint32)
    if settings.cap is not None:
        arrays["capped"] = capped.view(np.uint32)
    meta = {
        "method": settings.method, "words": captions.words_for(settings), "stop": next(iter(stops)),
        "live": live, "cap": settings.cap, "passing": [ranking.passing(cut) for cut in cuts.tolist()],
        "measure": OVERLAPS[settings.overlap], "extra": rules.extra,
        "above": "≥" if rules.removes_equal else ">", "within": "<" if rules.removes_equal else "≤",
        "unusual": captions.unusual(settings), "byClass": bool(ranking.groups.any()), "mostEvents": _EVENTS,
    }  # fmt: skip
    if len(order) and (wanted := int((~scene.truths.crowd).sum())):
        meta["judging"] = _judged(scene, first, order, capped, arrays) | {"truths": wanted}
    return meta, arrays


def _masks(columns: dict[int, Flags]) -> Masks:
    table = np.zeros((len(next(iter(columns.values()))), 128), bool)
    for stop, column in columns.items():
        table[:, stop] = column
    return np.packbits(table, axis=1, bitorder="little").view(np.uint64)


def _judged(
    scene: Scene, trace: Trace, order: Ints, masks: Masks, arrays: Arrays
) -> dict[str, Any]:
    """Other methods than greedy rank anew at each stop, so they are judged at the one in use."""
    by_score = (-trace.scores[order]).argsort(kind="stable")
    found = replace(scene.candidates, xyxy=trace.boxes)[order[by_score]]
    correct, false, finders, by_class = judge(found, masks[by_score], scene.truths)
    arrays["correct"], arrays["false"] = (
        each[by_score.argsort()].view(np.uint32) for each in (correct, false)
    )
    arrays["finders"] = np.append(by_score, -1)[finders].astype(np.int32)
    aside = "" if by_class else ", leaving classes aside because the two share none"
    return {"how": f"A box finds a truth from IoU {MATCH_IOU} on{aside}."}
