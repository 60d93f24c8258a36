"""The `nmsviz` command. Imports wait inside each command, so that `--help` is quick."""

import gc
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from nmsviz.cli import datasets, suppress, thresholds
from nmsviz.core.errors import InputError

cli = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@cli.callback(invoke_without_command=True)
def default(context: typer.Context) -> None:
    """See what NMS and anchor assignment do to your boxes. With no command, opens the app."""
    if context.invoked_subcommand is None:
        app()


@cli.command()
def app(
    paths: Annotated[list[Path] | None, Argument(help="Pictures, boxes, folders or zips.")] = None,
    model: Annotated[
        Path | None, Option(help="An ONNX detector, to run on each photo opened.")
    ] = None,
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: 8501, or the next free.")
    ] = None,
    browser: Annotated[bool, Option(help="Open the app in a browser.")] = True,
) -> None:
    """Open the app, on these files if any are given."""
    from nmsviz.ui.launch import launch

    launch([*map(str, paths or []), *([f"--model={model}"] if model else [])], port, browser)


for _command in (
    suppress.nms,
    datasets.anchors,
    datasets.audit,
    datasets.convert,
    thresholds.detect,
    thresholds.tune,
):
    cli.command()(_command)


def main() -> None:
    # Imports make objects that all stay, and looking for garbage among them slows the start.
    gc.set_threshold(200_000)
    try:
        cli(prog_name="nmsviz")
    except InputError as error:
        typer.echo("nmsviz: " + "".join(filter(str.isprintable, str(error))), err=True)
        sys.exit(2)
    except MemoryError:
        typer.echo("nmsviz: this machine has too little memory for these files.", err=True)
        sys.exit(2)
