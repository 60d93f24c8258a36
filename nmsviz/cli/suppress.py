"""`nmsviz nms`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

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
)
from nmsviz.core.errors import InputError


def nms(
    boxes: Annotated[Path, Argument(help="A file of boxes with scores.")],
    image: Annotated[
        Path | None, Option(help="The picture: picks its boxes, gives their scale.")
    ] = None,
    iou: Annotated[float | None, Option(help="NMS IoU. Default: 0.5.")] = None,
    score: Annotated[float | None, Option(help="Drop boxes that score less. Default: 0.")] = None,
    agnostic: Agnostic = False,
    group: Groups = None,
    cap: Cap = None,
    overlap: Overlap = "iou",
    method: Annotated[str, Option(help="greedy, soft-linear, soft-gaussian or fusion.")] = "greedy",
    sigma: Annotated[float, Option(help="For soft-gaussian.")] = 0.5,
    like: Like = None,
    defaults: Annotated[
        bool, Option("--defaults", help="Also start from that framework's settings.")
    ] = False,
    format: Format = None,
    layout: Layout = None,
    normalised: Normalised = None,
    out: Annotated[
        Path | None, Option(help="Write a new .png, .jpg, .gif, .html, .csv or .json file.")
    ] = None,
    sweep: Annotated[bool, Option("--sweep", help="A .gif shows thresholds, not steps.")] = False,
    json: Json = False,
) -> None:
    """Run non-maximum suppression on a file of boxes."""
    from nmsviz.render import outcome as shown
    from nmsviz.scene.batch import suppress
    from nmsviz.sources.load import load
    from nmsviz.sources.writing import write_new
    from nmsviz.suppression import frameworks
    from nmsviz.suppression.settings import Settings

    if defaults and not like:
        raise InputError("--defaults needs --like, to say whose.")
    given: dict[str, Any] = {
        "iou": iou,
        "score": score,
        "cap": cap,
        "like": like,
        "overlap": overlap,
        "method": method,
        "sigma": sigma,
    }
    given |= {
        "agnostic": agnostic,
        "groups": groups_of(group),
    }
    usual = frameworks.defaults(like) if defaults and like else {}
    settings = Settings(
        **usual | {name: value for name, value in given.items() if value is not None}
    )
    dataset = load(
        boxes, *filter(None, [image]), format=format, layout=layout, normalised=normalised
    )
    outcome = suppress(dataset, settings, image.name if image else None)
    if out:
        write_new(out, shown.as_file(out, dataset, outcome, settings, sweep))
    if json:
        typer.echo(shown.as_json(dataset, outcome))
    else:
        from rich.console import Console

        Console(highlight=False).print(shown.for_terminal(dataset, outcome, settings))
