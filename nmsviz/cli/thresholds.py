"""`nmsviz detect` and `tune`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import nmsviz
from nmsviz.cli.common import (
    Agnostic,
    Cap,
    Format,
    Groups,
    Json,
    Layout,
    Like,
    Normalised,
    Overlap,
    groups_of,
    pairs_of,
    require_free,
    say,
)
from nmsviz.core.errors import InputError, quoted
from nmsviz.core.progress import in_terminal

_MAP = "Candidates' classes to the truth's: from-0, from-1, as-is, or OLD=NEW (repeatable)."


def detect(
    model: Annotated[Path, Argument(help="A detector, as ONNX.")],
    images: Annotated[list[Path], Argument(help="Pictures, folders or zips.")],
    out: Annotated[Path, Option(help="A new .json file, in COCO's layout.")],
    score: Annotated[
        float, Option(min=0, max=1, help="Leave out candidates that score less.")
    ] = 0.001,
    names: Annotated[
        Path | None, Option(help="Class names, if the model has none: data.yaml or a list.")
    ] = None,
) -> None:
    """Run a detector, and keep its boxes from before NMS."""
    from nmsviz.sources import class_names, detecting, files, writing
    from nmsviz.sources.detector import Detector

    if out.suffix.lower() != ".json":
        raise InputError(
            "the name must end in .json. nmsviz convert makes other formats of it.", str(out)
        )
    require_free(out)
    problems: list[InputError] = []
    known = class_names.ClassLists(files.on_disk(names) if names else [], problems).beside("")
    for problem in problems:
        raise problem
    detector = Detector(model, [known[str(k)] for k in range(len(known.by_number))])
    with in_terminal() as progress:
        dataset = nmsviz.load(*images, progress=progress)
        content, count, failures = detecting.detect(detector, dataset, score, progress)
    writing.write_new(out, content)
    say([f"Left out: {failure}" for failure in failures], aside=True)
    done = sum(map(bool, dataset.images.files)) - len(failures)
    final = " Its output is final, so there may be nothing left for NMS to do." * (
        detector.head == "end-to-end"
    )
    say([f"Wrote {count:,} candidates on {done:,} images to {out}.{final}"])


def tune(
    truth: Annotated[
        Path, Argument(help="The labels. Alone: candidates, or a folder or zip with both.")
    ],
    candidates: Annotated[Path | None, Argument(help="Boxes with scores, from before NMS.")] = None,
    goal: Annotated[str, Option(help="ap, f1, recall or count.")] = "ap",
    precision: Annotated[float, Option(min=0, max=1, help="What the goal recall must keep.")] = 0.9,
    iou: Annotated[float, Option(help="The NMS IoU in use.")] = 0.5,
    score: Annotated[float, Option(help="The score cut in use.")] = 0.25,
    match_iou: Annotated[float, Option(help="For precision, recall and counts.")] = 0.5,
    agnostic: Agnostic = False,
    group: Groups = None,
    cap: Cap = None,
    overlap: Overlap = "iou",
    like: Like = None,
    map: Annotated[list[str] | None, Option(help=_MAP)] = None,
    snippet: Annotated[str, Option(help="The framework to print the line for.")] = "Ultralytics",
    report: Annotated[Path | None, Option(help="Write a new .html report.")] = None,
    csv: Annotated[Path | None, Option(help="Write every threshold to a new .csv file.")] = None,
    format: Format = None,
    layout: Layout = None,
    normalised: Normalised = None,
    json: Json = False,
) -> None:
    """Find the best NMS settings. --format, --layout and --normalised are for the candidates."""
    from nmsviz.render import tune_outputs as words
    from nmsviz.render.tune_words import Tuned
    from nmsviz.sources.writing import write_new
    from nmsviz.suppression.settings import Settings
    from nmsviz.tuning.lining_up import line_up
    from nmsviz.tuning.operating import Operating
    from nmsviz.tuning.snippets import snippets
    from nmsviz.tuning.tune import Tuning

    settings = Settings(iou, like, score, cap, False, agnostic, groups_of(group), overlap)
    settings.checked()
    if abs(iou * 100 - settings.stop) > 1e-6:
        raise InputError(f"--iou is {iou}, but tuning goes in steps of 0.01. Round it.")
    known = {name.lower(): name for name in snippets(settings)}
    if snippet.lower() not in known:
        raise InputError(f"No line for {quoted(snippet)}. Choose from {', '.join(known.values())}.")
    require_free(report, csv)
    classes = map[0] if map and "=" not in map[0] else pairs_of("--map", map) or None
    with in_terminal() as progress:
        found = nmsviz.load(
            candidates or truth,
            format=format,
            layout=layout,
            normalised=normalised,
            progress=progress,
        )
        labels = nmsviz.load(truth, progress=progress) if candidates else found
        progress("Running NMS at every threshold", 0, 1)
        lined_up = line_up(labels, found, classes)
        del labels, found  # millions of boxes, now held twice
        say(settings.idle_groups(lined_up.dataset.boxes.names), aside=True)
        points = Operating(Tuning(lined_up, settings), match_iou, score)
        shown = Tuned(points, settings, nmsviz.advise(points, goal, iou, score, precision))
        if report:
            write_new(report, words.as_html(shown, truth.resolve().name))
        if csv:
            write_new(csv, words.as_csv(shown))
    say(words.as_value(shown) if json else words.as_lines(shown, known[snippet.lower()]))
