"""A preset's anchors as each framework's configuration spells them."""

from collections.abc import Iterable

from nmsviz.anchors.presets import Preset

RETRAIN = "New anchors need retraining: a trained network predicts offsets from the old ones."


def configs(preset: Preset) -> dict[str, str]:
    """Text to paste, by framework, for a preset that `fit` gave."""
    if preset.grid == "paired":
        return _yolo(preset)
    return _ssd(preset) if preset.grid == "ssd" else _pyramid(preset)


def _list(values: Iterable[float]) -> str:
    return "[" + ", ".join(f"{value:.6g}" for value in values) + "]"


def _lists(rows: Iterable[Iterable[float]]) -> str:
    return "[" + ", ".join(map(_list, rows)) + "]"


def _pyramid(preset: Preset) -> dict[str, str]:
    sizes, ratios, first = _lists(preset.sizes), _list(preset.ratios[0]), preset.sizes[0]
    keyword = "anchor_generator" if preset.name == "retinanet" else "rpn_anchor_generator"
    return {
        "torchvision": "from torchvision.models.detection.anchor_utils import AnchorGenerator\n\n"
        f"anchors = AnchorGenerator(\n    sizes={sizes},\n"
        f"    aspect_ratios=[{ratios}] * {len(preset.sizes)},\n)\n"
        f"# Give it to the model's class as {keyword}=anchors.",
        "Detectron2": f"cfg.MODEL.ANCHOR_GENERATOR.SIZES = {sizes}\n"
        f"cfg.MODEL.ANCHOR_GENERATOR.ASPECT_RATIOS = [{ratios}]",
        "MMDetection": 'anchor_generator = dict(\n    _delete_=True,\n    type="AnchorGenerator",\n'
        f"    strides={_list(preset.strides)},\n"
        f"    base_sizes={_list(row[0] for row in preset.sizes)},\n"
        f"    scales={_list(size / first[0] for size in first)},\n    ratios={ratios},\n)",
    }


def _ssd(preset: Preset) -> dict[str, str]:
    small, large = zip(*preset.sizes, strict=True)
    ratios = _lists([ratio for ratio in row if ratio > 1] for row in preset.ratios)
    return {
        "torchvision": "from torchvision.models.detection.anchor_utils import "
        "DefaultBoxGenerator\n\n"
        f"anchors = DefaultBoxGenerator(\n    aspect_ratios={ratios},\n"
        f"    scales=[size / {preset.long_side} for size in {_list([*small, large[-1]])}],\n"
        f"    steps={_list(preset.strides)},\n)\n# Set model.anchor_generator = anchors.",
        "MMDetection": "anchor_generator = dict(\n    _delete_=True,\n    "
        'type="SSDAnchorGenerator",\n'
        f"    scale_major=False,\n    strides={_list(preset.strides)},\n    ratios={ratios},\n"
        f"    min_sizes={_list(small)},\n    max_sizes={_list(large)},\n)",
    }


def _yolo(preset: Preset) -> dict[str, str]:
    rows = zip(preset.sizes, preset.strides, strict=True)
    pairs = [[row[k : k + 2] for k in range(0, len(row), 2)] for row in reversed(preset.sizes)]
    return {
        "YOLOv5": "anchors:\n"
        + "".join(f"  - {_list(row)}  # stride {stride}\n" for row, stride in rows)
        + f"# Train with --img {preset.long_side} --noautoanchor, or it may replace them.",
        "Darknet": "anchors = " + _list(size for row in preset.sizes for size in row)[1:-1],
        "MMDetection": 'anchor_generator = dict(\n    type="YOLOAnchorGenerator",\n'
        f"    strides={_list(reversed(preset.strides))},\n"
        f"    base_sizes=[{', '.join(map(_lists, pairs))}],\n)",
    }
