"""The `nmsviz` command. Imports wait inside each command, so that `--help` is quick."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from nmsviz.core.errors import InputError

cli = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]


@cli.callback(invoke_without_command=True)
def default(context: typer.Context) -> None:
    """See what NMS and anchor assignment do to your boxes. With no command, opens the app."""
    if context.invoked_subcommand is None:
        app()


@cli.command()
def app(
    paths: Annotated[list[Path] | None, Argument(help="Pictures, boxes, folders or zips.")] = None,
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: 8501, or the next free.")
    ] = None,
    browser: Annotated[bool, Option(help="Open the app in a browser.")] = True,
) -> None:
    """Open the app, on these files if any are given."""
    from nmsviz.ui.launch import launch

    launch([str(path) for path in paths or []], port, browser)


@cli.command()
def nms(
    boxes: Annotated[Path, Argument(help="A file of boxes with scores.")],
    image: Annotated[
        Path | None, Option(help="The picture: picks its boxes, gives their scale.")
    ] = None,
    iou: Annotated[float | None, Option(help="NMS IoU. Default: 0.5.")] = None,
    score: Annotated[float | None, Option(help="Drop boxes that score less. Default: 0.")] = None,
    agnostic: Annotated[bool, Option("--agnostic", help="Let all classes compete.")] = False,
    group: Annotated[
        list[str] | None, Option(help="Classes that compete, as car,truck. Repeatable.")
    ] = None,
    cap: Annotated[int | None, Option(help="Keep at most this many boxes an image.")] = None,
    overlap: Annotated[str, Option(help="iou, or ios: intersection over the smaller box.")] = "iou",
    like: Annotated[
        str | None, Option(help="Follow a framework's arithmetic, such as torchvision.")
    ] = None,
    defaults: Annotated[
        bool, Option("--defaults", help="Also start from that framework's settings.")
    ] = False,
    layout: Annotated[
        str | None, Option(help="xyxy, xywh, cxcywh or yxyx. Default: detected.")
    ] = None,
    normalised: Annotated[
        bool | None, Option("--normalised/--pixels", help="Default: detected.")
    ] = None,
    out: Annotated[Path | None, Option(help="Write a new .png, .jpg, .csv or .json file.")] = None,
    json: Json = False,
) -> None:
    """Run non-maximum suppression on a file of boxes."""
    from nmsviz.render import outcome as shown
    from nmsviz.scene.batch import suppress
    from nmsviz.sources.files import write_new
    from nmsviz.sources.load import load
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
    }
    given |= {
        "agnostic": agnostic,
        "groups": [[n.strip() for n in g.split(",")] for g in group or []],
    }
    usual = frameworks.defaults(like) if defaults and like else {}
    settings = Settings(
        **usual | {name: value for name, value in given.items() if value is not None}
    )
    dataset = load(boxes, *filter(None, [image]), layout=layout, normalised=normalised)
    outcome = suppress(dataset, settings, image.name if image else None)
    if out:
        write_new(out, shown.as_file(out, dataset, outcome, settings))
    if json:
        typer.echo(shown.as_json(dataset, outcome))
    else:
        _print(shown.for_terminal(dataset, outcome, settings))


def _print(renderable: object) -> None:
    from rich.console import Console

    Console(highlight=False).print(renderable)


def main() -> None:
    try:
        cli(prog_name="nmsviz")
    except InputError as error:
        typer.echo(f"nmsviz: {error}", err=True)
        sys.exit(2)
