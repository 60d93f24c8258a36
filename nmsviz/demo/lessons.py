"""The lessons, as data. tests/test_lessons.py confirms every figure that they state."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from nmsviz.anchors.presets import Preset
from nmsviz.demo import lesson_checks as checks
from nmsviz.demo import lesson_scenes as scenes
from nmsviz.scene.scene import Scene
from nmsviz.scene.view import View
from nmsviz.suppression.settings import Settings

Check = Callable[[Scene, Preset, View], bool]


@dataclass(frozen=True)
class Lesson:
    title: str
    scene: Callable[[], Scene]
    text: tuple[str, ...]
    task: str
    solved: Check  # asks the real algorithm
    reward: str
    controls: tuple[str, ...]  # the viewer's parts that it needs
    view: View = field(default_factory=View)
    page: str = "explore"
    options: tuple[str, ...] = ()  # if it is a question; `view.answer` is the one chosen
    trials: tuple[Settings, ...] = ()  # what each option tries out, if they do
    retry: str = "Not that one. Look again."
    part: str = ""  # a letter, if it goes on from the lesson before


LESSONS = {
    "iou": Lesson(
        "IoU: how much two boxes agree",
        scenes.invented([[70, 70, 270, 270], [220, 150, 420, 350]], [0.9, 0.8], 1.0),
        (
            "Intersection over union is the area that two boxes share, "
            "divided by the area that they cover together.",
            "It is 0 when they are apart and 1 when they are the same box.",
        ),
        "Drag a box until the IoU is about 0.5.",
        checks.half_overlap,
        "They look more alike than “half” suggests: "
        "two equal boxes must share two thirds of their area.",
        ("editing", "division"),
    ),
    "many": Lesson(
        "Why one face is found many times",
        scenes.bundled("astronaut", iou=1.0),
        (
            "A detector asks “is there a face here?” at thousands of places. "
            "Neighbouring places see the same face, so 9 of them answer yes.",
            "Non-maximum suppression keeps the maximum, the box with the best score, "
            "and suppresses the others.",
        ),
        "Lower NMS IoU until one box is left.",
        checks.one_each,
        "Every other box overlapped the best one by more than the threshold.",
        ("iou", "count"),
    ),
    "steps": Lesson(
        "NMS, step by step",
        scenes.invented(
            [[60, 60, 240, 300], [80, 75, 260, 315], [280, 110, 450, 330], [295, 95, 465, 315]],
            [0.92, 0.85, 0.7, 0.55],
            0.5,
        ),
        (
            "Sort the boxes by score. Keep the best, "
            "and remove every box that overlaps it by more than the threshold.",
            "One pass is not enough: repeat with the best box left, until the queue is empty.",
        ),
        "#1 is kept first. Which box is kept next? Answer, then step forward to watch.",
        checks.picked_second,
        "#2 has the better score, but #1 has already removed it.",
        ("steps",),
        View(name="steps"),
        options=("#2", "#3", "#4"),
    ),
    "threshold": Lesson(
        "Choosing a threshold: 0.4 against 0.6",
        cache(scenes.neighbours),
        (
            "A low threshold removes duplicates, and true neighbours with them. "
            "A high one spares neighbours, and lets duplicates through.",
            "Of these 3 objects, 0.4 loses one; 0.6 finds one twice. "
            "Compare shows them side by side.",
        ),
        "In Result, find a threshold with one box for each object.",
        checks.one_each,
        "A range of thresholds works here. In a tighter crowd, none does.",
        ("iou", "count", "views", "judge", "steps"),
        View(judge=True),
    ),
    "limits": Lesson(
        "When no threshold helps",
        scenes.bundled("truck"),
        (
            "This vehicle has two boxes, car and truck. NMS compares only boxes of one class, "
            "so no threshold removes either.",
            "The dog is also a cat, for the same reason.",
        ),
        "Leave the vehicle one box. Click it, ask why both stayed, click it again, "
        "and take the remedy.",
        checks.one_vehicle,
        "Letting just these two classes compete leaves all others alone.",
        ("iou", "count", "why"),
    ),
    "nested": Lesson(
        "A box inside a box",
        cache(scenes.nested),
        (
            "The detector found this object, and a part of it too. The part lies wholly inside, "
            "yet their IoU is only 0.23, because the union is so large.",
        ),
        "Try each. Which leaves one box?",
        checks.one_each,
        "Divided by the smaller box, their overlap is 1.",
        ("count", "why"),
        options=("NMS IoU 0.3", "Distance IoU", "Over the smaller"),
        trials=(Settings(0.3), Settings(overlap="diou"), Settings(overlap="ios")),
        retry="Both boxes are still there.",
        part="b",
    ),
    "crowds": Lesson(
        "Neighbours as close as duplicates",
        cache(scenes.close_pair),
        (
            "#1 and #2 are two people, and #3 is a poor second box on the first. #2 overlaps #1 "
            "more than #3 does, so any threshold that spares #2 spares #3 too.",
        ),
        "Try each. Which gives one box for each person?",
        checks.one_each,
        "Soft-NMS lowers both scores. #2 was surer, and stays above the score cut of 0.3.",
        ("count", "why"),
        options=("NMS IoU 0.5", "NMS IoU 0.7", "Soft-NMS"),
        trials=(
            Settings(0.5, score=0.3),
            Settings(0.7, score=0.3),
            Settings(score=0.3, method="soft-gaussian"),
        ),
        retry="That misses a person, or finds one twice.",
        part="c",
    ),
    "surprises": Lesson(
        "Surprises",
        scenes.invented(
            [[90, 95, 290, 295], [150, 95, 350, 295], [156, 59, 356, 259], [156, 131, 356, 331]],
            [0.9, 0.8, 0.7, 0.6],
            0.5,
        ),
        (
            "A removed box removes nothing. #2 overlaps #3 and #4 heavily, "
            "but #1 removed it first, so they stay.",
        ),
        "A second surprise: raise NMS IoU until fewer boxes are kept.",
        checks.fewer_at_higher,
        "Now #2 survives, and removes both #3 and #4.",
        ("iou", "count", "why"),
    ),
    "frameworks": Lesson(
        "Frameworks disagree",
        scenes.invented([[110, 70, 410, 320], [135, 140, 385, 290]], [0.9, 0.8], 0.5),
        (
            "These two boxes have an IoU of exactly 0.5, and NMS IoU is 0.5 too.",
            "Many tutorials print the same few lines of NumPy, and say that they delete overlaps "
            "above the threshold.",
        ),
        "Try each. Whose NMS removes #2?",
        checks.one_left,
        "That listing also removes at equality, and counts an extra pixel on each side’s length.",
        ("count", "why"),
        options=("torchvision", "OpenCV", "The tutorials’"),
        trials=tuple(Settings(like=name) for name in ("torchvision", "opencv", "classic")),
        retry="It removes only above the threshold, so both stay.",
        part="b",
    ),
    "anchors": Lesson(
        "Anchors: positive, negative, ignored",
        scenes.bundled("truck"),
        (
            "Training lays a grid of boxes, the anchors, over the image. An anchor is positive "
            "at IoU 0.7 or more with any one truth, and negative below 0.3 with every truth.",
            "Not positive does not mean negative: those in between are ignored, "
            "and add nothing to the loss. Click a dot to see its nine anchors.",
        ),
        "Move the thresholds until no anchor lies between them.",
        checks.none_between,
        "Now nearly equal anchors get opposite labels. The gap spares the network that.",
        ("thresholds", "tally", "cell"),
        page="anchors",
    ),
    "rescue": Lesson(
        "Why the best-anchor rule exists",
        scenes.bundled("truck"),
        (
            "The 0.7 rule serves objects that are shaped like an anchor. "
            "For a small or thin one, no anchor gets that far: here it serves only the dog.",
            "So Faster R-CNN uses both rules: each truth’s best anchor is positive too, "
            "however poor.",
        ),
        "Turn off the best-anchor rule.",
        checks.stranded,
        "3 of the 4 objects now have no positive anchor, and training would never see them.",
        ("tally",),
        page="anchors",
    ),
    "rpn": Lesson(
        "From 20,000 anchors to 2,000 proposals",
        scenes.bundled("truck"),
        (
            "Of the 17,100 anchors on this photo, a training step samples 256 for its loss. "
            "Then all are moved by the network’s offsets, and NMS at 0.7, with no classes, "
            "cuts them to at most 2,000 proposals.",
            "Walk through the stages above.",
        ),
        "Which anchors add to the regression loss?",
        checks.regressed,
        "The regression term is multiplied by p*, which is 1 for a positive and 0 for a negative.",
        ("stages", "cards", "thresholds"),
        View(stage="sample"),
        "anchors",
        ("All", "The 256 sampled", "Sampled positives"),
    ),
    "edges": Lesson(
        "The same idea on edges",
        scenes.bundled("astronaut"),
        (
            "Canny’s edge detector has its own non-maximum suppression. "
            "A pixel stays only if it is stronger than its two neighbours across the edge.",
            "It shares the name and the idea with box NMS, but not the algorithm: no sorting, "
            "and no overlap.",
        ),
        "Click a pixel that is bright under Strength, yet dark under Thinned.",
        checks.pixel_thinned,
        "A neighbour across the edge beat it, which is how a thick edge becomes one pixel wide.",
        ("thresholds", "cards"),
        page="edges",
        retry="That pixel is too faint, or was kept. Try the side of a bright edge.",
    ),
}


def title_of(key: str) -> str:
    """With its number; the parts of a lesson share one."""
    keys, lesson = list(LESSONS), LESSONS[key]
    number = sum(not LESSONS[other].part for other in keys[: keys.index(key) + 1])
    return f"{number}{lesson.part}. {lesson.title}"
