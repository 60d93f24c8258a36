"""Options and output that the commands share."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from nmsviz.core.errors import InputError, quoted

PRESETS = "faster-rcnn, faster-rcnn-fpn, retinanet, ssd300, yolov3 or yolov5."
_FORMATS = "coco, yolo, voc, table, text, labelme, cvat, label-studio, kitti, mot or keras-yolo3."

Labels = Annotated[
    list[Path], Argument(help="Labels, and perhaps pictures: files, folders or zips.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Format = Annotated[str | None, Option(help=f"{_FORMATS} Default: detected.")]
Layout = Annotated[str | None, Option(help="xyxy, xywh, cxcywh or yxyx. Default: detected.")]
Normalised = Annotated[bool | None, Option("--normalised/--pixels", help="Default: detected.")]
Size = Annotated[str | None, Option(help="WIDTHxHEIGHT of images that state none.")]
Agnostic = Annotated[bool, Option("--agnostic", help="Let all classes compete.")]
Groups = Annotated[list[str] | None, Option(help="Classes that compete, as car,truck. Repeatable.")]
Cap = Annotated[int | None, Option(help="Keep at most this many boxes an image.")]
Overlap = Annotated[str, Option(help="iou, ios (over the smaller box) or diou.")]
Like = Annotated[str | None, Option(help="Follow a framework's arithmetic, such as torchvision.")]


def groups_of(texts: list[str] | None) -> list[list[str]]:
    return [[name.strip() for name in text.split(",")] for text in texts or []]


def pairs_of(option: str, texts: list[str] | None) -> dict[str, str]:
    for text in texts or []:
        if "=" not in text:
            raise InputError(f"{option} is {quoted(text)}; write it as OLD=NEW.")
    return dict(text.rsplit("=", 1) for text in texts or [])


def size_of(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    if found := re.fullmatch(r"\s*(\d+)\s*[xX×,]\s*(\d+)\s*", text):
        return float(found[1]), float(found[2])
    raise InputError(f"--size is {quoted(text)}; write it as 1280x720.")


def say(result: dict[str, Any] | list[str], aside: bool = False) -> None:
    """A value as JSON, or lines with nothing in them that a terminal would obey."""
    if isinstance(result, dict):
        import msgspec

        return typer.echo(msgspec.json.encode(result))
    for line in result:
        typer.echo("".join(filter(str.isprintable, line)), err=aside)


def require_free(*paths: Path | None) -> None:
    """Refuse a taken name before the work, not after it."""
    from nmsviz.sources.writing import require_new

    for path in filter(None, paths):
        require_new(path)
