"""The loss and the proposals, worded for the viewer."""

from typing import Any

import numpy as np

from nmsviz.anchors.assign import Assignment, Label
from nmsviz.anchors.coder import centre_and_size, decode
from nmsviz.anchors.loss import Loss, Weighting, loss, targets_of
from nmsviz.anchors.network import Predictions
from nmsviz.anchors.proposals import KEPT, Proposals
from nmsviz.core.arrays import Ints
from nmsviz.render.packet import Arrays


def network_part(found: Assignment, said: Predictions, given: Predictions | None) -> dict[str, str]:
    words = "A simulated network. To use your own, drop an .npz of its scores and offsets."
    if said.file:
        words = f"Scores and offsets from {said.file}."
    elif given:
        words = (
            f"A simulated network: {given.file} holds {len(given.logits):,} anchors, "
            f"and this detector puts {len(found):,} on this image."
        )
    return {"file": said.file, "words": words}


def loss_part(
    found: Assignment, sampled: Ints, said: Predictions, weighting: Weighting,
    anchor: int | None, cell: tuple[int, int, int] | None,
) -> dict[str, Any]:  # fmt: skip
    result = loss(found, sampled, said, weighting)
    weights, sums = result.weights, (result.classification.sum(), result.regression.sum())
    if anchor is None or not 0 <= anchor < len(found):
        pool = found.grid.in_cell(cell) if cell else sampled
        pool = pool if len(pool) else np.arange(1)
        interest = found.iou[pool] + np.isin(pool, sampled) * (1 + found.labels[pool])
        anchor = int(pool[interest.argmax()])
    ignored = np.flatnonzero((found.labels == Label.IGNORED) & (found.iou > 0))
    these = np.array([anchor])
    positive = found.labels[anchor] == Label.POSITIVE
    predicted = decode(said.offsets[these], found.grid.boxes(these), found.preset.extra)
    return {
        "totals": [
            [
                "Classification",
                f"{result.log_loss.sum():.2f} ÷ {weights.classified:,}",
                f"{sums[0]:.4f}",
            ],
            [
                "Regression",
                f"{weights.balance:g} × {result.smooth_l1.sum():.2f} ÷ {weights.regressed:,}",
                f"{sums[1]:.4f}",
            ],
            ["Loss", "", f"{sum(sums):.4f}"],
        ],
        "anchor": anchor,
        "predicted": found.on_image(predicted)[0].tolist() if positive else None,
        "truth": found.frame.to_image(found.truths[found.truth[anchor]]).tolist()
        if positive
        else None,
        "targets": _targets(found, said, anchor, result) if positive else [],
        "lines": _share(found, said, anchor, result),
        "examples": {
            "positive": sampled[result.positive].tolist(),
            "negative": sampled[~result.positive].tolist(),
            "ignored": ignored[:: len(ignored) // 50 + 1].tolist(),
        },
    }


def _targets(found: Assignment, said: Predictions, anchor: int, result: Loss) -> list[list[str]]:
    """For tx, ty, tw and th: the arithmetic, the target, the prediction and its smooth L1."""
    these, extra = np.array([anchor]), found.preset.extra
    (centre,), (size,) = centre_and_size(found.truths[found.truth[these]], extra)
    (own_centre,), (own_size,) = centre_and_size(found.grid.boxes(these), extra)
    sums = [f"({centre[k]:.1f} − {own_centre[k]:.1f}) ÷ {own_size[k]:.0f}" for k in (0, 1)]
    sums += [f"ln({size[k]:.1f} ÷ {own_size[k]:.0f})" for k in (0, 1)]
    targets, smooth = targets_of(found, these)[0], result.smooth_l1[result.anchors == anchor].sum(0)
    return [
        [name, sums[k], *(f"{v[k]:.3f}" for v in (targets, said.offsets[anchor], smooth))]
        for k, name in enumerate(("tx", "ty", "tw", "th"))
    ]


def _share(found: Assignment, said: Predictions, anchor: int, result: Loss) -> list[str]:
    rows = np.flatnonzero(result.anchors == anchor)
    if not len(rows):
        return ["It is not in the sample, so it adds nothing to either loss."]
    at, weights, score = rows[0], result.weights, float(said.scores[anchor])
    star, parts = int(result.positive[at]), (result.classification[at], result.regression[at])
    chance = f"{score:.3f}" if star else f"1 − {score:.3f}"
    total = result.classification.sum() + result.regression.sum()
    smooth = f"{result.smooth_l1[at].sum():.3f}" if star else "…"
    numbers = f" = {weights.balance:g} × {star} × {smooth} ÷ {weights.regressed:,}"
    return [
        f"Truth p* = {star}; the network says p = {score:.3f}.",
        f"Classification: −ln({chance}) ÷ {weights.classified:,} = {parts[0]:.6f}",
        f"Regression: λ × p* × smooth L1 ÷ N{numbers} = {parts[1]:.6f}",
        f"Together, {sum(parts) / (total or 1):.2%} of the loss.",
    ]


def proposals_part(found: Assignment, made: Proposals) -> tuple[dict[str, Any], Arrays]:
    meta = {
        "stages": [[stage.name, stage.count, stage.found] for stage in made.stages],
        "truths": len(found.truths),
        "most": KEPT,
    }
    lists = {
        "with": (made.kept, made.needed_with_nms),
        "without": (made.entering, made.needed_without),
    }
    arrays: Arrays = {}
    for name, (anchors, needed) in lists.items():
        arrays[f"proposals {name}"] = found.on_image(made.boxes[anchors[:KEPT]])
        arrays[f"needed {name}"] = np.where(needed > len(anchors), 2**30, needed).astype(np.int32)
    return meta, arrays
