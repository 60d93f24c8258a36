"""What the viewer needs to draw a scene, and NMS on it."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from nmsviz.core.layout import Order
from nmsviz.render import captions
from nmsviz.render.packet import Arrays
from nmsviz.render.palette import COLOURS
from nmsviz.render.run_payload import run_payload
from nmsviz.scene.scene import Scene
from nmsviz.scene.view import View
from nmsviz.suppression import explain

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


def explore_payload(scene: Scene, view: View, exported: Iterable[int] = ()) -> Payload:
    """The scene, and a run for each side. `exported` are further stops to explain, offline."""
    meta, arrays = scene_payload(scene)
    settings, cuts, runs = scene.settings, explain.score_stops(scene.ranking.scores), []
    cut = int(np.abs(cuts - settings.score).argmin())
    cuts[cut], sides = settings.score, view.sides(settings)
    if exported:
        sides = [settings, *sides[1:]] if view.other else [settings]
    # Greedy sides that differ only in their threshold are one run.
    apart = view.other or settings.method != "greedy"
    groups = [[side] for side in sides] if apart else [sides]
    for at, (first, *others) in enumerate(groups):
        stops = dict.fromkeys([first.stop, *(side.stop for side in others), *exported])
        run, own = run_payload(
            scene.under(first),
            scene.ranking.order,
            cuts,
            stops,
            view.name == "steps" or bool(exported),
        )
        runs.append(run)
        arrays |= {f"{at} {name}": array for name, array in own.items()}
    meta["notes"] += explain.notes(scene.trace)
    raw = settings.method != "greedy" or not (scene.candidates.source >= 0).all()
    meta["notes"] += [] if raw else filter(None, [explain.already_suppressed(scene.sweep)])
    meta |= {
        "page": "explore", "runs": runs, "stop": settings.stop, "dial": settings.dial,
        "cut": cut, "cuts": cuts.tolist(), "pair": _pair(scene, view.pair) if view.pair else None,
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
