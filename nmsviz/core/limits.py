"""Sizes past which nmsviz refuses. docs/formats.md lists them for users."""

PIXELS = 200_000_000
BOXES_IN_SCENE = 100_000
ANCHORS = 5_000_000
UNPACKED_BYTES = 2_000_000_000
UNPACKED_FILES = 500_000
# Areas of larger boxes overflow float32, which several frameworks compute in.
COORDINATE = 1e15
