"""A tuning for people and programs: advice, terminal lines, JSON, CSV and a report."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from nmsviz.core.arrays import STOPS
from nmsviz.core.spreadsheet import to_csv
from nmsviz.render import captions, report, thumbnails, tune_cards
from nmsviz.suppression.settings import Settings
from nmsviz.tuning.advice import GOALS, Advice
from nmsviz.tuning.operating import Miss, Operating
from nmsviz.tuning.snippets import snippets

_COCO = ("ap", "ap50", "ap75", "ar")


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
    name, (low, high) = GOALS[advice.goal], advice.as_good
    setting = f"NMS IoU {advice.nms_iou:.2f}" + f" and score {advice.score:.2f}" * (
        advice.goal != "ap"
    )
    if not advice.reachable:
        return (
            "No setting reaches that precision.",
            f"The most precise is {setting}, with recall {advice.value:.3f}.",
        )
    words = [
        f"NMS IoU from {low:.2f} to {high:.2f} is as good, within the noise of these images."
    ] * (low < high)
    if advice.current_fails:
        words.append("The setting in use falls short of that precision.")
    elif abs(advice.value - advice.current) < 1e-12:
        words.append("The setting in use is that good already.")
    elif advice.noise:
        words.append(
            f"The gain over the setting in use ({advice.current:.3f}) is noise: you can keep it."
        )
    else:
        words.append(
            f"The gain over the setting in use ({advice.current:.3f}) is real: "
            f"{advice.gain[0]:.3f} to {advice.gain[1]:.3f}."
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
    ap, ap50 = (tuned.metric(name, shown.only)[shown.stop] for name in _COCO[:2])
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


def _errors(shown: Tuned) -> dict[str, tune_cards.Cases]:
    return (
        tune_cards.errors(shown.points, shown.stop, shown.cut, shown.only) if shown.advice else {}
    )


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


def as_lines(shown: Tuned, framework: str) -> list[str]:
    tuned = shown.points.tuned
    lines = [
        *tuned.notes,
        *[""] * bool(tuned.notes),
        *advice_words(shown),
        "",
        "NMS IoU       kept" + "      AP    AP50    AP75      AR" * bool(shown.advice),
    ]
    table = np.array([tuned.metric(name) for name in _COCO * bool(shown.advice)]).reshape(-1, 101)
    for stop in sorted({*range(20, 91, 10), shown.stop, round(shown.advised.iou * 100)}):
        lines.append(
            f"{STOPS[stop]:7.2f} {tuned.kept[stop]:10,}"
            + "".join(f"{value:8.3f}" for value in table[:, stop])
        )
    lines += ["", shown.in_use]
    lines += [f"  {value} {name}: {words}" for value, name, words in headline(shown)]
    for title, missed in (("Missed", True), ("False", False)) if shown.advice else ():
        parts = (
            f"{cases.total:,} {kind.lower().replace('_', ' ')}"
            for kind, cases in _errors(shown).items()
            if (kind in Miss.__members__) == missed
        )
        lines.append(f"  {title}: {', '.join(parts).replace('nms', 'NMS')}")
    if not shown.advice:
        sensitive = tune_cards.changes(shown.points, (40, 60), shown.cut)
        lines += ["", "Most changed between A, 0.4, and B, 0.6:"]
        return lines + [
            f"  {card.title}. {card.words}"
            for card in map(sensitive.card, range(min(sensitive.total, 5)))
        ]
    code, caveat = snippets(shown.advised)[framework]
    return [
        *lines,
        "",
        f"For {framework}:",
        *(f"  {line}" for line in [*code.splitlines(), caveat] if line),
    ]


def as_value(shown: Tuned) -> dict[str, Any]:
    tuned, advice = shown.points.tuned, shown.advice
    in_use = (
        {name: shown.value(name) for name in ("precision", "recall", "f1", "count")}
        if advice
        else {}
    )
    return {
        "nms_iou": STOPS.tolist(),
        **{name: tuned.metric(name).tolist() for name in _COCO},
        "kept": tuned.kept.tolist(),
        "recommended": advice and asdict(advice) | {"noise": advice.noise},
        "current": {"nms_iou": shown.settings.iou, "score": shown.settings.score, **in_use},
        "errors": {kind.lower(): cases.total for kind, cases in _errors(shown).items()},
        "snippets": {name: snippet._asdict() for name, snippet in snippets(shown.advised).items()},
        "notes": tuned.notes,
    }


def as_csv(shown: Tuned) -> bytes:
    """A row for each NMS IoU; precision, recall and F1 are at the score cut in use."""
    points = shown.points
    columns = {
        "nms_iou": STOPS,
        "score": np.full(101, points.cuts[shown.cut]),
        "kept": points.grid("kept", shown.only)[shown.cut].astype(int),
    }
    if shown.advice:
        columns |= {name: points.tuned.metric(name, shown.only) for name in _COCO}
        columns |= {
            name: points.grid(name, shown.only)[shown.cut] for name in ("precision", "recall", "f1")
        }
    return to_csv(
        list(columns),
        zip(*(np.asarray(values).tolist() for values in columns.values()), strict=True),
    )


def as_html(shown: Tuned, title: str, stops: tuple[int, int] = (40, 60)) -> bytes:
    from nmsviz.render import tune_charts  # Plotly is slow to import

    points, settings, tag = shown.points, shown.settings, report.tag
    dataset, (verdict, reasons) = points.tuned.dataset, advice_words(shown)

    def shelf(cases: tune_cards.Cases) -> str:
        return thumbnails.shelf(dataset, cases.card, min(cases.total, 4))

    plots = [tune_charts.kept(points, shown.cut, settings.iou)]
    if shown.advice:
        heat = tune_charts.heat(
            points, "f1", (settings.iou, settings.score), shown.advice, shown.only
        )
        plots += [
            tune_charts.metrics(points.tuned, shown.advice, settings.iou, shown.only),
            heat,
            tune_charts.precision_recall(points, stops, shown.only),
        ]
    parts = [
        *(tag("p", note) for note in points.tuned.notes),
        tag("h2", verdict),
        tag("p", reasons),
    ]
    parts += [
        tag("h2", shown.in_use),
        report.figures(headline(shown)),
        "<br>",
        report.charts(plots),
    ]
    for kind, cases in _errors(shown).items():
        name, meaning = tune_cards.KINDS[kind]
        parts += [
            tag(
                "h2",
                f"{'Missed' if kind in Miss.__members__ else 'False'}: {name} ({cases.total:,})",
            ),
            tag("p", meaning),
            shelf(cases),
        ] * bool(cases.total)
    parts += [
        tag("h2", f"Most changed from A, {stops[0] / 100:g}, to B, {stops[1] / 100:g}"),
        shelf(tune_cards.changes(points, stops, shown.cut, shown.only)),
    ]
    parts.append(tag("h2", "The line to paste"))
    for name, (code, caveat) in snippets(shown.advised).items():
        parts += [tag("b", name), tag("pre", code), tag("p", caveat)]
    return report.report(
        f"NMS settings for {title}" + " (simulated)" * bool(dataset.boxes.simulated.any()), parts
    )
