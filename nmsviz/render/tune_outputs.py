"""A tuning as terminal lines, JSON, CSV or a report."""

from dataclasses import asdict
from typing import Any

import numpy as np

from nmsviz.core.arrays import STOPS
from nmsviz.core.spreadsheet import to_csv
from nmsviz.render import report, thumbnails, tune_cards
from nmsviz.render.tune_words import Tuned, advice_words, headline
from nmsviz.tuning.operating import Miss
from nmsviz.tuning.snippets import snippets

_COCO = ("ap", "ap50", "ap75", "ar")


def _errors(shown: Tuned) -> dict[str, tune_cards.Cases]:
    return (
        tune_cards.errors(shown.points, shown.stop, shown.cut, shown.only) if shown.advice else {}
    )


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
        f"The best setting, for {framework}:",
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
