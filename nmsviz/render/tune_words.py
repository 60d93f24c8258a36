"""What is said of a tuning, on the page and off it: the advice and the headline figures."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nmsviz.core.arrays import STOPS
from nmsviz.render import captions
from nmsviz.suppression.settings import Settings
from nmsviz.tuning.advice import GOALS, Advice
from nmsviz.tuning.operating import Operating


@dataclass(frozen=True, eq=False)
class Tuned:
    """What is being looked at: the results, the setting in use and the advice."""

    points: Operating
    settings: Settings
    advice: Advice | None
    only: int | None = None

    @property
    def stop(self) -> int:
        return round(self.settings.iou * 100)

    @property
    def cut(self) -> int:
        return int(np.abs(self.points.cuts - self.settings.score).argmin())

    def value(self, name: str) -> float:
        return float(self.points.grid(name, self.only)[self.cut, self.stop])

    @property
    def in_use(self) -> str:
        settings, names = self.settings, self.points.tuned.dataset.boxes.names
        words = [
            f"NMS IoU {settings.iou:g}",
            f"score {settings.score:g}",
            *captions.unusual(settings),
        ]
        return "In use: " + ", ".join(
            words + ([] if self.only is None else [f"{names[self.only]} only"])
        )

    @property
    def advised(self) -> Settings:
        """AP says nothing of the score cut, so the one in use stays."""
        if not (advice := self.advice):
            return self.settings
        score = self.settings.score if advice.goal == "ap" else advice.score
        return self.settings._replace(iou=advice.nms_iou, score=score)


def advice_words(shown: Tuned) -> tuple[str, str]:
    """The advice in a few words, and what stands behind it."""
    if not (advice := shown.advice):
        return (
            "No truths, so no advice.",
            "Add the labels to see precision, recall and the best setting.",
        )
    if not shown.points.grid("correct", shown.only).any():
        return "No setting finds any truth.", "Check that both files are about the same images."
    name, (low, high) = GOALS[advice.goal], advice.as_good
    setting = f"NMS IoU {advice.nms_iou:.2f}" + f" and score {advice.score:.2f}" * (
        advice.goal != "ap"
    )
    if not advice.reachable:
        return (
            "No setting reaches that precision.",
            f"The most precise is {setting}, with recall {advice.value:.3f}.",
        )
    words = (
        [f"NMS IoU from {low:.2f} to {high:.2f} is as good, within noise."] if low < high else []
    )
    if advice.current_fails:
        words.append("The setting in use falls short of that precision.")
    elif abs(advice.value - advice.current) < 1e-12:
        words.append("The setting in use is that good already.")
    elif advice.noise:
        words.append(
            f"The setting in use gets {advice.current:.3f}. That gap is noise: you can keep it."
        )
    else:
        words.append(
            f"The setting in use gets {advice.current:.3f}. The gain is real: "
            f"between {advice.gain[0]:.2g} and {advice.gain[1]:.2g}."
        )
    return f"Best {name}: {advice.value:.3f}, at {setting}.", " ".join(words)


def headline(shown: Tuned) -> list[tuple[str, str, str]]:
    tuned, correct, false = shown.points.tuned, shown.value("correct"), shown.value("false")
    if not shown.advice:
        return [
            (
                f"{shown.value('kept'):,.0f}",
                "boxes kept",
                f"of {len(tuned.scores):,}, on {len(tuned.images):,} images",
            )
        ]
    ap, ap50 = (tuned.metric(name, shown.only)[shown.stop] for name in ("ap", "ap50"))
    return [
        (f"{ap:.3f}", "AP", f"AP50 {ap50:.3f}, on {len(tuned.images):,} images"),
        (
            f"{shown.value('precision'):.1%}",
            "precision",
            f"{false:,.0f} of {correct + false:,.0f} boxes are false",
        ),
        (
            f"{shown.value('recall'):.1%}",
            "recall",
            f"{shown.points.wanted(shown.only).sum() - correct:,.0f} of "
            f"{shown.points.wanted(shown.only).sum():,} objects are missed",
        ),
        (
            f"{shown.value('f1'):.3f}",
            "F1",
            f"an image’s count is off by {shown.value('count'):.2f}",
        ),
    ]


def class_table(shown: Tuned) -> dict[str, list[Any]]:
    """Classes with truths, the commonest first."""
    tuned = shown.points.tuned
    codes = (-tuned.truth_counts).argsort(kind="stable")[: np.count_nonzero(tuned.truth_counts)]
    ap = tuned.by_level[0, codes].mean(axis=1)
    best = np.where(
        ap[:, shown.stop] >= ap.max(axis=1, initial=0) - 1e-12, shown.stop, ap.argmax(axis=1)
    )
    return {
        "class": [tuned.dataset.boxes.names[code] for code in codes],
        "truths": tuned.truth_counts[codes].tolist(),
        "AP": ap[:, shown.stop].round(3).tolist(),
        "best AP": ap.max(axis=1, initial=0).round(3).tolist(),
        "at NMS IoU": STOPS[best].tolist(),
    }
