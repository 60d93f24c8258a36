"""What the viewer needs to draw a scene, and NMS on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nmsviz.core.layout import Order
from nmsviz.render import captions
from nmsviz.render.packet import Arrays
from nmsviz.render.palette import COLOURS
from nmsviz.scene.judging import MATCH_IOU, judge
from nmsviz.scene.scene import Scene
from nmsviz.suppression import explain
from nmsviz.suppression.settings import OVERLAPS

Payload = tuple[dict[str, Any], Arrays]


def scene_payload(scene: Scene) -> Payload:
    """The boxes: candidates best first, then truths."""
    boxes = scene.boxes
    order = np.append(
        np.flatnonzero(~boxes.truth)[scene.ranking.order], np.flatnonzero(boxes.truth)
    )
    shown = boxes[order]
    flags = np.stack(
        [shown.truth, shown.simulated, shown.inverted, shown.zero_area, shown.crowd], 1
    )
    sources = [
        {
            "file": source.file, "format": source.format, "unit": source.unit,
            "order": source.layout.order, "normalised": source.layout.normalised,
            "assumed": source.assumed,
            "truths": int((boxes.truth & (boxes.source == at)).sum()),
            "candidates": int((~boxes.truth & (boxes.source == at)).sum()),
        }
        for at, source in enumerate(scene.sources)
    ]  # fmt: skip
    meta = {
        "name": scene.name, "width": scene.width, "height": scene.height, "frame": _frame(scene),
        "picture": scene.picture.digest if scene.picture else None,
        "credit": scene.credit, "names": boxes.names, "sources": sources,
        "orders": {order.value: order.words for order in Order}, "colours": COLOURS,
        "notes": captions.oddities(boxes),
    }  # fmt: skip
    return meta, {
        "ids": scene.ids[order].astype(np.int32),
        "xyxy": shown.xyxy,
        "scores": shown.scores,
        "classes": shown.classes.astype(np.int32),
        "flags": np.packbits(flags, axis=1, bitorder="little"),
        "source": shown.source.astype(np.int32),
        "row": shown.row.astype(np.int32),
    }


def explore_payload(
    scene: Scene, thresholds: Sequence[float], pair: tuple[int, int] | None = None
) -> Payload:
    """The scene, every candidate's fate at every stop, and the trace at each of `thresholds`."""
    meta, arrays = scene_payload(scene)
    ranking, settings, order = scene.ranking, scene.settings, scene.ranking.order
    rules, cuts = ranking.rules, explain.score_stops(ranking.scores)
    cut_stop = int(np.abs(cuts - settings.score).argmin())
    cuts[cut_stop] = settings.score
    arrays["masks"] = scene.sweep.masks.view(np.uint32)
    arrays["groups"] = (ranking.groups[order] if len(ranking.groups) else order * 0).astype(
        np.int32
    )
    capped = scene.sweep.capped_masks()
    if settings.cap is not None:
        arrays["capped"] = capped.view(np.uint32)
    if len(order) and (wanted := int((~scene.truths.crowd).sum())):
        correct, false, arrays["finders"], by_class = judge(
            scene.candidates[order], capped, scene.truths
        )
        arrays["correct"], arrays["false"] = correct.view(np.uint32), false.view(np.uint32)
        aside = "" if by_class else ", leaving classes aside because the two share none"
        meta["judging"] = {
            "truths": wanted,
            "how": f"A box finds a truth from IoU {MATCH_IOU} on{aside}.",
        }
    traces = {round(iou * 100): scene.trace_at(iou) for iou in thresholds}
    for stop, trace in traces.items():
        removers = trace.remover[order]
        arrays[f"remover{stop}"] = np.where(removers < 0, -1, trace.ranks[removers] - 1).astype(
            np.int32
        )
        arrays[f"overlap{stop}"] = trace.overlap[order]
    meta["notes"] += explain.notes(next(iter(traces.values())))
    if (scene.candidates.source >= 0).all() and (note := explain.already_suppressed(scene.sweep)):
        meta["notes"].append(note)
    meta |= {
        "page": "explore", "words": captions.EXPLORE,
        "iou": round(settings.iou * 100), "cut": cut_stop, "cap": settings.cap,
        "cuts": cuts.tolist(), "passing": [ranking.passing(cut) for cut in cuts.tolist()],
        "measure": OVERLAPS[settings.overlap], "extra": rules.extra,
        "above": "≥" if rules.removes_equal else ">", "within": "<" if rules.removes_equal else "≤",
        "unusual": captions.unusual(settings), "byClass": bool(ranking.groups.any()),
        "pair": _pair(scene, pair) if pair else None,
    }  # fmt: skip
    return meta, arrays


def _pair(scene: Scene, ids: tuple[int, int]) -> dict[str, Any] | None:
    pair = scene.pair(*ids)
    if pair is None:
        return None
    remedies = [
        captions.remedy(remedy, scene.settings) | {"settings": remedy.settings._asdict()}
        for remedy in pair.remedies
    ]
    return {
        "ids": ids,
        "why": pair.why,
        "overlap": pair.overlap,
        "contained": pair.contained,
        "remedies": remedies,
    }


def _frame(scene: Scene) -> list[float]:
    """What "fit" shows: the picture, and any box that lies wholly outside it."""
    points = np.sort(scene.boxes.xyxy.reshape(-1, 2, 2), axis=1)
    size = np.array([scene.width, scene.height], float)
    outside = ((points[:, 1] <= 0) | (points[:, 0] >= size)).any(axis=1)
    shown = np.vstack([[0, 0], size, points[outside].reshape(-1, 2)])
    return [*shown.min(axis=0).tolist(), *shown.max(axis=0).tolist()]
