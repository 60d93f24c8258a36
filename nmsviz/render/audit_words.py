"""An audit for people and programs: cards, terminal lines, JSON, CSV and a report."""

from functools import partial
from typing import Any

import numpy as np

from nmsviz.auditing.audit import Audit
from nmsviz.auditing.checks import Finding, Group
from nmsviz.core.dataset import Dataset
from nmsviz.core.spreadsheet import to_csv
from nmsviz.render import report
from nmsviz.render.captions import counted
from nmsviz.render.thumbnails import Card, shelf
from nmsviz.sources.files import base_name

_IN_REPORT = 24


def short(file: str) -> str:
    """Enough of a path to find the file by, and nothing of where the dataset is kept."""
    return "/".join(file.split("/")[-3 if file.endswith((".txt", ".xml")) else -1 :])


def card(dataset: Dataset, group: Group, k: int) -> Card:
    image, (message, file, place) = int(group.images[k]), group.describe(k)
    focus = [box for box in group.boxes[k].tolist() if box >= 0]
    marks: list[tuple[Any, str]] = [(focus[1:], "plain"), (focus[:1], "changed")]
    if image >= 0 and not focus:
        these = dataset.on_image(image)
        marks = [(these[dataset.boxes.truth[these]], "truth")]
    title = base_name(dataset.images.names[image] if image >= 0 else file)
    return Card(image, title, message, ", ".join(filter(None, (short(file), place))), marks, focus)


def headline(found: Audit) -> list[tuple[str, str, str]]:
    dataset, errors, warnings = found.dataset, found.counts["error"], found.counts["warning"]
    truths, pictured = int(dataset.boxes.truth.sum()), sum(map(bool, dataset.images.files))
    classes = len(np.unique(dataset.boxes.classes[dataset.boxes.truth == bool(truths)]))
    kind = "candidate" if len(dataset.boxes) and not truths else "truth"
    harm = "will break or mislead training" if errors else "nothing here will break training"
    photos = (
        f"{pictured:,} with a picture"
        if pictured
        else "no pictures were opened, so none was checked"
    )
    formats = " and ".join(dataset.formats) or "nothing"
    figures = [
        (errors, "error", harm),
        (warnings, "warning", "worth a look" if warnings else "nothing looks odd"),
        (len(dataset.images), "image", photos),
        (
            truths or len(dataset.boxes),
            kind,
            f"in {counted(classes, 'class', 'classes')}, read as {formats}",
        ),
    ]
    return [(f"{n:,}", name if n == 1 else f"{name}s", words) for n, name, words in figures]


def crowding(found: Audit) -> str:
    recall = found.ceiling.recall
    if recall[30:].min() == 1:
        return "No objects are so close that NMS would delete one, from NMS IoU 0.3 up."
    return (
        f"After NMS, even a perfect detector finds at most {recall[30]:.1%} of these objects at "
        f"NMS IoU 0.3, {recall[50]:.1%} at 0.5 and {recall[70]:.1%} at 0.7."
    )


def as_lines(found: Audit) -> list[str]:
    parts = headline(found)
    lines = [f"{value} {name}, {words}" for value, name, words in parts[2:]]
    for group in found.groups:
        severity, title, meaning = group.about
        lines += ["", f"{severity.upper()}  {title} ({len(group):,}). {meaning}"]
        for message, file, place in map(group.describe, range(min(len(group), 3))):
            lines.append(f"  {', '.join(filter(None, (file, place)))}: {message}")
        if len(group) > 3:
            lines.append(f"  … and {len(group) - 3:,} more")
    totals = " and ".join(f"{value} {name}" for value, name, _ in parts[:2])
    return [*lines, "", crowding(found), f"{totals}."]


def as_value(found: Audit) -> dict[str, Any]:
    dataset = found.dataset
    return {
        "formats": dataset.formats,
        "images": len(dataset.images),
        "boxes": len(dataset.boxes),
        "counts": found.counts,
        "findings": [finding._asdict() for finding in found],
        "recall_after_nms": found.ceiling.recall.tolist(),
    }


def as_csv(found: Audit) -> bytes:
    return to_csv(Finding._fields, found)


def as_html(found: Audit, title: str) -> bytes:
    from nmsviz.render import audit_charts  # Plotly is slow to import

    dataset, parts = found.dataset, [report.figures(headline(found))]
    for group in found.groups:
        cards = shelf(dataset, partial(card, dataset, group), min(len(group), _IN_REPORT))
        more = f" The first {_IN_REPORT} are shown; the CSV has all." * (len(group) > _IN_REPORT)
        heading = f"{group.about.severity.title()}: {group.about.title} ({len(group):,})"
        parts += [
            report.tag("h2", heading),
            report.tag("p", group.about.meaning + more),
            cards,
        ]
    plots = [
        audit_charts.ceiling(found, audit_charts.most_crowded(found)[:4]),
        *audit_charts.overview(found),
    ]
    parts += [
        report.tag("h2", "The dataset"),
        report.tag("p", crowding(found)),
        report.charts(plots),
    ]
    return report.report(
        f"Audit of {title}" + " (simulated)" * bool(dataset.boxes.simulated.any()), parts
    )
