"""The `nmsviz` command. Imports wait inside each command, so that `--help` is quick."""

import re
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from nmsviz.core.errors import InputError, quoted

cli = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

_PRESETS = "faster-rcnn, faster-rcnn-fpn, retinanet, ssd300, yolov3 or yolov5."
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


@cli.command()
def anchors(
    truth: Annotated[list[Path], Argument(help="Labels: files, a folder or a zip.")],
    preset: Annotated[str, Option(help=_PRESETS)] = "faster-rcnn-fpn",
    size: Annotated[str | None, Option(help="WIDTHxHEIGHT of images that state none.")] = None,
    fit: Annotated[bool, Option("--fit", help="Also search for anchors that suit better.")] = False,
    json: Json = False,
) -> None:
    """Find the objects that a detector's anchors cannot learn."""
    import nmsviz
    from nmsviz.render import coverage_words as words

    with _working("Assigning anchors"):
        dataset = nmsviz.load(*truth)
        dataset.require_sound()
        found = nmsviz.coverage(dataset, preset, size=_size(size))
        fitted = nmsviz.fit(found) if fit else None
    _say(words.as_value(found, fitted) if json else words.as_lines(found, fitted))


def _size(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    if found := re.fullmatch(r"\s*(\d+)\s*[xX×,]\s*(\d+)\s*", text):
        return float(found[1]), float(found[2])
    raise InputError(f"--size is {quoted(text)}; write it as 1280x720.")


def _working(doing: str) -> AbstractContextManager[Any]:
    """A spinner, where somebody is watching."""
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.console import Console

    return Console(stderr=True).status(doing)


def _say(result: dict[str, Any] | list[str]) -> None:
    """A value as JSON, or lines with nothing in them that a terminal would obey."""
    if isinstance(result, dict):
        import msgspec

        return typer.echo(msgspec.json.encode(result))
    for line in result:
        typer.echo("".join(filter(str.isprintable, line)))


def _print(renderable: object) -> None:
    from rich.console import Console

    Console(highlight=False).print(renderable)


def main() -> None:
    try:
        cli(prog_name="nmsviz")
    except InputError as error:
        typer.echo(f"nmsviz: {error}", err=True)
        sys.exit(2)
