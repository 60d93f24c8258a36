"""Anchor coverage in words and rows: for the page, the terminal and JSON."""

from typing import Any

import numpy as np

from nmsviz.anchors.configs import RETRAIN, configs
from nmsviz.anchors.coverage import Coverage, Limit
from nmsviz.anchors.fit import Fit
from nmsviz.anchors.rules import Verdict
from nmsviz.core.arrays import Ints
from nmsviz.render.captions import counted

_LIMITS = {
    Limit.SIZE: "no anchor has their area",
    Limit.SHAPE: "no anchor has their ratio of height to width",
    Limit.STRIDE: "a fitting anchor exists, but no free cell lies near enough",
    Limit.BORDER: "the fitting anchors cross the border, or they lie off the image",
}


def meanings(found: Coverage) -> dict[str, str]:
    """What each verdict means under this preset."""
    taken = int(found.taken.sum())
    untouched = found.counts["unmatched"] - taken
    split = f": {taken:,} taken by a neighbour, {untouched:,} with no anchor that suits"
    unmatched = "no positive anchor" + split * bool(found.counts["unmatched"])
    if found.preset.rule != "iou":
        return {"matched": "own a positive anchor", "unmatched": unmatched}
    return {
        "matched": f"own an anchor at IoU {found.preset.positive_iou:g} or more",
        "rescued": "positive only through the best-anchor rule",
        "unmatched": unmatched,
    }


def remarks(found: Coverage) -> list[str]:
    counts = np.bincount(found.limits, minlength=len(Limit))
    lines = [
        f"{limit.name.title()} limits {counted(counts[limit], 'object')}: {_LIMITS[limit]}."
        for limit in sorted(_LIMITS, key=lambda limit: -counts[limit])
        if counts[limit]
    ]
    skipped = f"Left out: {counted(found.skipped, 'object')} on images of unknown size."
    problems = found.dataset.problems
    broken = [f"Left out: {len(problems):,} unreadable, first {problems[0]}"] if problems else []
    return lines + [skipped] * bool(found.skipped) + broken


def columns(found: Coverage, rows: Ints) -> dict[str, list[Any]]:
    dataset, objects = found.dataset, found.objects[rows]
    causes = np.where(found.taken[rows], "taken by a neighbour", "no anchor suits")
    places = [dataset.place(box) for box in objects.tolist()]
    return {
        "image": [dataset.images.names[image] for image in dataset.image[objects]],
        "class": dataset.boxes[objects].labels.tolist(),
        "verdict": [Verdict(verdict).name.lower() for verdict in found.verdicts[rows]],
        "best_iou": found.best_iou[rows].tolist(),
        "limit": [Limit(limit).name.lower() if limit else "" for limit in found.limits[rows]],
        "cause": np.where(found.verdicts[rows] == Verdict.UNMATCHED, causes, "").tolist(),
        "file": [file for file, _ in places],
        "place": [place for _, place in places],
    }


def worthwhile(fitted: Fit) -> bool:
    before, after = fitted.shares(fitted.before), fitted.shares(fitted.after)
    gain = after["matched"] - before["matched"]
    return gain > 0.01 or (gain >= 0 and after["mean_best_iou"] - before["mean_best_iou"] > 0.02)


def judgement(fitted: Fit) -> str:
    before, after = fitted.shares(fitted.before), fitted.shares(fitted.after)
    return (
        f"On {counted(int(fitted.held_out.sum()), 'object')} from images not used for fitting, "
        f"{after['matched']:.1%} are matched, against {before['matched']:.1%} before; "
        f"the mean best IoU is {after['mean_best_iou']:.2f}, "
        f"against {before['mean_best_iou']:.2f}. "
        + (RETRAIN if worthwhile(fitted) else "That is not worth retraining: keep your anchors.")
    )


def as_value(found: Coverage, fitted: Fit | None) -> dict[str, Any]:
    short = found.worst_first()[: len(found.objects) - found.counts["matched"]]
    listed = columns(found, short)
    value = {
        "preset": found.preset.name,
        "objects": found.counts,
        "skipped": found.skipped,
        "not_matched": [
            dict(zip(listed, row, strict=True)) for row in zip(*listed.values(), strict=True)
        ],
    }
    if fitted:
        value["fit"] = {
            "sizes": fitted.preset.sizes, "ratios": fitted.preset.ratios,
            "before": fitted.shares(fitted.before), "after": fitted.shares(fitted.after),
            "configs": configs(fitted.preset),
        }  # fmt: skip
    return value


def as_lines(found: Coverage, fitted: Fit | None) -> list[str]:
    total = len(found.objects)
    lines = [f"{found.preset.title} on {counted(total, 'object')}"]
    for name, meaning in meanings(found).items():
        count = found.counts[name]
        lines.append(f"  {name:<10}{count:>9,} {count / (total or 1):>6.1%}  {meaning}")
    lines += ["", *remarks(found), *filter(None, [found.preset.caveat])]
    if worst := found.worst_first()[: min(total - found.counts["matched"], 8)].tolist():
        lines += ["", "The worst (--json lists all):"]
        for image, name, verdict, best, limit, _, _, place in zip(
            *columns(found, np.array(worst)).values(), strict=True
        ):
            lines.append(f"  {image}, {place}: {name}, {verdict}, best IoU {best:.2f}, by {limit}")
    if fitted:
        lines += ["", judgement(fitted)]
    if fitted and worthwhile(fitted):
        for framework, config in configs(fitted.preset).items():
            lines += ["", f"# {framework}", *config.splitlines()]
    return lines
