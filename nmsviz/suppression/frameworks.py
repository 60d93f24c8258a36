"""Each framework's arithmetic and default settings, as rows of data."""

from dataclasses import dataclass, field
from typing import Any

from nmsviz.core.errors import InputError, quoted
from nmsviz.core.overlap import FLOAT32, FLOAT32_DISTANCE, FLOAT64


@dataclass(frozen=True)
class Framework:
    name: str
    summary: str
    extra: float = 0.0  # added to every width and height
    rounding: int = FLOAT64
    float32_threshold: bool = False
    removes_equal: bool = False  # overlap ≥ threshold removes, not only >
    strict_score: bool = False  # score > cut passes, not ≥
    reorders_corners: bool = False
    defaults: dict[str, Any] = field(default_factory=dict)
    # Bugs that nmsviz reports and does not reproduce:
    shifts_classes: bool = False
    merges_empty_boxes: bool = False


EXACT = Framework("nmsviz", "float64; removes above the threshold")

FRAMEWORKS = {
    framework.name: framework
    for framework in (
        Framework(
            "classic",
            "the tutorials' NumPy listing: extra pixel; removes at or above the threshold",
            extra=1.0,
            removes_equal=True,
            defaults={"iou": 0.4},
        ),
        Framework(
            "torchvision",
            "float32 overlap against a float64 threshold, as on the CPU",
            rounding=FLOAT32,
            defaults={"iou": 0.5, "score": 0.05, "cap": 100},
            shifts_classes=True,
        ),
        Framework(
            "opencv",
            "1 − IoU and the threshold pass through float32; scores must exceed the cut",
            rounding=FLOAT32_DISTANCE,
            float32_threshold=True,
            strict_score=True,
            defaults={"iou": 0.4, "score": 0.5},
            shifts_classes=True,
            merges_empty_boxes=True,
        ),
        Framework(
            "tensorflow",
            "float32; flipped corners are put in order; scores must exceed the cut",
            rounding=FLOAT32,
            float32_threshold=True,
            strict_score=True,
            reorders_corners=True,
            defaults={"iou": 0.5},
        ),
        Framework(
            "py-faster-rcnn",
            "float32 with the extra pixel; scores must exceed the cut",
            extra=1.0,
            rounding=FLOAT32,
            float32_threshold=True,
            strict_score=True,
            defaults={"iou": 0.3, "score": 0.05, "cap": 100},
        ),
        Framework(
            "ultralytics",
            "float32; scores must exceed the cut",
            rounding=FLOAT32,
            float32_threshold=True,
            strict_score=True,
            defaults={"iou": 0.7, "score": 0.25, "cap": 300},
        ),
        Framework(
            "keras-yolo3",
            "float32; flipped corners are put in order",
            rounding=FLOAT32,
            float32_threshold=True,
            reorders_corners=True,
            defaults={"iou": 0.45, "score": 0.3, "cap": 20, "cap_per_class": True},
        ),
    )
}


def framework(like: str | None) -> Framework:
    if like is None:
        return EXACT
    if found := FRAMEWORKS.get(str(like).lower()):
        return found
    raise InputError(f"Unknown framework {quoted(like)}. Choose from {', '.join(FRAMEWORKS)}.")


def defaults(like: str) -> dict[str, Any]:
    """A framework's arithmetic and usual settings: `nms(b, s, **defaults("ultralytics"))`."""
    found = framework(like)
    unset = {"score": 0.0, "cap": None, "cap_per_class": False, "agnostic": False}
    return {"like": found.name, **unset, **found.defaults}
