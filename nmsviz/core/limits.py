"""Sizes past which nmsviz refuses. docs/formats.md lists them for users."""

from nmsviz.core.errors import InputError

PIXELS = 200_000_000
BOXES_IN_SCENE = 100_000
ANCHORS = 5_000_000
UNPACKED_BYTES = 2_000_000_000
UNPACKED_FILES = 500_000
# Areas of larger boxes overflow float32, which several frameworks compute in.
COORDINATE = 1e15


def require_few(boxes: int, image: str) -> None:
    if boxes > BOXES_IN_SCENE:
        message = f"has {boxes:,} boxes on one image; the limit is {BOXES_IN_SCENE:,}."
        raise InputError(f"{message} Drop the lowest scores first.", image)
