"""`nmsviz anchors`, `audit` and `convert`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import nmsviz
from nmsviz.cli.common import (
    PRESETS,
    Format,
    Json,
    Labels,
    Layout,
    Normalised,
    Size,
    pairs_of,
    require_free,
    say,
    size_of,
)
from nmsviz.core.errors import InputError
from nmsviz.core.progress import in_terminal

if TYPE_CHECKING:
    from nmsviz.auditing.audit import Audit

_FIXES = (
    "rewrite, uninvert, clip, drop-empty, drop-duplicates or drop-unreadable. "
    "Repeatable. Default: all."
)


def anchors(
    truth: Labels,
    preset: Annotated[str, Option(help=PRESETS)] = "faster-rcnn-fpn",
    size: Size = None,
    fit: Annotated[bool, Option("--fit", help="Also search for anchors that suit better.")] = False,
    format: Format = None,
    layout: Layout = None,
    normalised: Normalised = None,
    json: Json = False,
) -> None:
    """Find the objects that a detector's anchors cannot learn."""
    from nmsviz.render import coverage_words as words

    with in_terminal() as progress:
        dataset = nmsviz.load(
            *truth, format=format, layout=layout, normalised=normalised, progress=progress
        )
        found = nmsviz.coverage(dataset, preset, size=size_of(size))
        fitted = nmsviz.fit(found) if fit else None
    say(words.as_value(found, fitted) if json else words.as_lines(found, fitted))


def audit(
    truth: Labels,
    repair: Annotated[
        Path | None, Option(help="Write a repaired copy: a new folder, .zip, .json or .csv.")
    ] = None,
    fix: Annotated[list[str] | None, Option(help=_FIXES)] = None,
    merge: Annotated[
        list[str] | None, Option(help="Rename a class in the copy: OLD=NEW. Repeatable.")
    ] = None,
    report: Annotated[Path | None, Option(help="Write a new .html report.")] = None,
    csv: Annotated[Path | None, Option(help="Write the findings to a new .csv file.")] = None,
    preset: Annotated[
        str | None, Option(help=f"Also list objects with no anchor: {PRESETS}")
    ] = None,
    iou: Annotated[float, Option(help="The NMS IoU at which objects count as too crowded.")] = 0.5,
    pictures: Annotated[bool, Option(help="Decode every picture.")] = True,
    format: Format = None,
    layout: Layout = None,
    normalised: Normalised = None,
    json: Json = False,
) -> None:
    """Find what is wrong with a dataset. Exits with 1 if there are errors."""
    from nmsviz.render import audit_words as words
    from nmsviz.sources.writing import write_new

    if (fix or merge) and not repair:
        raise InputError("--fix and --merge need --repair, to say where the copy goes.")
    require_free(repair, report, csv)
    with in_terminal() as progress:
        dataset = nmsviz.load(
            *truth, format=format, layout=layout, normalised=normalised, progress=progress
        )
        found = nmsviz.audit(dataset, preset, nms_iou=iou, pictures=pictures, progress=progress)
        notes = _repair(found, repair, fix, merge or []) if repair else []
        if report:
            write_new(report, words.as_html(found, truth[0].resolve().name))
        if csv:
            write_new(csv, words.as_csv(found))
    say(words.as_value(found) if json else words.as_lines(found))
    say(notes, aside=json)
    raise typer.Exit(int(found.counts["error"] > 0))


def _repair(found: "Audit", out: Path, fixes: list[str] | None, merges: list[str]) -> list[str]:
    from nmsviz.auditing.repair import FIXES, repair
    from nmsviz.render.repaired import write_repair

    return write_repair(repair(found, fixes or FIXES, pairs_of("--merge", merges)), out)


def convert(
    labels: Labels,
    out: Annotated[
        Path, Argument(help="A new .json or .csv file; for YOLO and VOC, a folder or .zip.")
    ],
    to: Annotated[
        str | None, Option(help="coco, yolo, voc or csv. Default: by OUT's extension.")
    ] = None,
    size: Size = None,
    format: Format = None,
    layout: Layout = None,
    normalised: Normalised = None,
) -> None:
    """Write a dataset in another format, and say what that format cannot hold."""
    from nmsviz.sources import converting, sizes, writing

    to = to or converting.BY_EXTENSION.get(out.suffix.lower())
    if not to:
        raise InputError(
            "its name does not say which format to write. Add --to yolo or --to voc.", str(out)
        )
    require_free(out)
    with in_terminal() as progress:
        dataset = nmsviz.load(
            *labels, format=format, layout=layout, normalised=normalised, progress=progress
        )
        content, losses = converting.convert(
            sizes.measured(dataset, size_of(size), progress=progress), to
        )
        writing.write_new(out, content)
    counts = f"{len(dataset.boxes):,} boxes on {len(dataset.images):,} images"
    formats = " and ".join(dataset.formats) or "no labels"
    say([f"Read {counts} ({formats}), and wrote {out}.", *losses])
