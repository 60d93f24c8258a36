"""The lessons, as data. tests/test_lessons.py confirms every figure that they state."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from nmsviz.anchors.presets import Preset
from nmsviz.anchors.rules import Verdict
from nmsviz.core.boxes import Boxes
from nmsviz.demo.scenes import bundled_scene
from nmsviz.scene.judging import judge
from nmsviz.scene.scene import Scene
from nmsviz.scene.view import View
from nmsviz.suppression.settings import Settings
from nmsviz.suppression.trace import Trace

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


def _invented(boxes: list[list[int]], scores: list[float], iou: float) -> Callable[[], Scene]:
    drawn = Boxes.of(boxes, scores, [""] * len(boxes), simulated=True)
    scene = Scene(
        "lesson",
        520,
        390,
        drawn,
        np.arange(len(boxes)),
        settings=Settings(iou),
        credit="Simulated boxes.",
    )
    return lambda: scene


def _neighbours() -> Scene:
    objects = [[60, 60, 200, 330], [113, 60, 253, 330], [330, 70, 460, 330]]
    scene = _invented(
        [*objects, [52, 70, 192, 338], [367, 70, 497, 330]], [0.9, 0.8, 0.85, 0.7, 0.6], 0.4
    )()
    return scene.with_boxes(Boxes.of(objects, simulated=True))


def _bundled(key: str, iou: float = 0.4) -> Callable[[], Scene]:
    return cache(lambda: bundled_scene(key).under(bundled_scene(key).settings._replace(iou=iou)))


def _half_overlap(scene: Scene, preset: Preset, view: View) -> bool:
    return bool(abs(Trace.of(scene.ranking, Settings(0)).overlap.max(initial=0) - 0.5) <= 0.03)


def _one_each(scene: Scene, preset: Preset, view: View) -> bool:
    kept = scene.candidates[scene.trace.kept]
    found = judge(kept, np.ones((len(kept), 2), np.uint64), scene.truths).finders[:, 0]
    return bool(len(kept) == len(scene.truths) and (found >= 0).all())


def _one_vehicle(scene: Scene, preset: Preset, view: View) -> bool:
    kept = scene.candidates[scene.trace.kept].labels.tolist()
    return kept.count("car") + kept.count("truck") == 1 and {"dog", "bicycle"} <= set(kept)


def _picked_second(scene: Scene, preset: Preset, view: View) -> bool:
    return bool(scene.trace.ranks[scene.trace.kept[1:2]].tolist() == [(view.answer or 0) + 2])


def _fewer_at_higher(scene: Scene, preset: Preset, view: View) -> bool:
    return bool(len(scene.trace.kept) < scene.sweep.counts[: scene.settings.stop + 1].max())


def _none_between(scene: Scene, preset: Preset, view: View) -> bool:
    found = scene.assign(preset)
    return not (found.labels[found.inside] < 0).any()


def _stranded(scene: Scene, preset: Preset, view: View) -> bool:
    return bool((scene.assign(preset).verdicts == Verdict.UNMATCHED).any())


def _pixel_thinned(scene: Scene, preset: Preset, view: View) -> bool:
    from nmsviz.suppression.edges import thin

    if not (scene.picture and view.pixel):
        return False
    edges, (x, y) = thin(np.asarray(scene.picture.decoded().convert("L"))), view.pixel
    inside = y < edges.peak.shape[0] and x < edges.peak.shape[1]
    return bool(inside and edges.strength[y, x] > 4 * view.edge and not edges.peak[y, x])


def _regressed(scene: Scene, preset: Preset, view: View) -> bool:
    from nmsviz.anchors import loss, network, sample

    found, rng = scene.assign(preset), np.random.default_rng(0)
    result = loss.loss(found, sample.sample(found, rng), network.simulate(found, 0.5, rng), "paper")
    counts = (len(found), len(result.anchors), int(result.positive.sum()))
    return counts[(view.answer or 0) % 3] == np.count_nonzero(result.regression)


LESSONS = {
    "iou": Lesson(
        "IoU: how much two boxes agree",
        _invented([[70, 70, 270, 270], [220, 150, 420, 350]], [0.9, 0.8], 1.0),
        (
            "Intersection over union is the area that two boxes share, "
            "divided by the area that they cover together.",
            "It is 0 when they are apart and 1 when they are the same box.",
        ),
        "Drag a box until the IoU is about 0.5.",
        _half_overlap,
        "They look more alike than “half” suggests: "
        "two equal boxes must share two thirds of their area.",
        ("editing", "division"),
    ),
    "many": Lesson(
        "Why one face is found many times",
        _bundled("astronaut", iou=1.0),
        (
            "A detector asks “is there a face here?” at thousands of places. "
            "Neighbouring places see the same face, so 9 of them answer yes.",
            "Non-maximum suppression keeps the maximum, the box with the best score, "
            "and suppresses the others.",
        ),
        "Lower NMS IoU until one box is left.",
        _one_each,
        "Every other box overlapped the best one by more than the threshold.",
        ("iou", "count"),
    ),
    "steps": Lesson(
        "NMS, step by step",
        _invented(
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
        _picked_second,
        "#2 has the better score, but #1 has already removed it.",
        ("steps",),
        View(name="steps"),
        options=("#2", "#3", "#4"),
    ),
    "threshold": Lesson(
        "Choosing a threshold: 0.4 against 0.6",
        cache(_neighbours),
        (
            "A low threshold removes duplicates, and true neighbours with them. "
            "A high one spares neighbours, and lets duplicates through.",
            "Of these 3 objects, 0.4 loses one; 0.6 finds one twice. "
            "Compare shows them side by side.",
        ),
        "In Result, find a threshold with one box for each object.",
        _one_each,
        "A range of thresholds works here. In a tighter crowd, none does.",
        ("iou", "count", "views", "judge", "steps"),
        View(judge=True),
    ),
    "limits": Lesson(
        "When no threshold helps",
        _bundled("truck"),
        (
            "This vehicle has two boxes, car and truck. NMS compares only boxes of one class, "
            "so no threshold removes either.",
            "Nor does it reach a box nested in a larger one, whose IoU is low: intersection "
            "over the smaller box does. In a crowd, where neighbours overlap as much as "
            "duplicates, Soft-NMS lowers scores instead of removing.",
        ),
        "Leave the vehicle one box: click it, ask why both stayed, and click it again.",
        _one_vehicle,
        "Letting just these two classes compete leaves all others alone.",
        ("iou", "count", "why"),
    ),
    "surprises": Lesson(
        "Three surprises",
        _invented(
            [[90, 95, 290, 295], [150, 95, 350, 295], [150, 55, 350, 255], [150, 135, 350, 335]],
            [0.9, 0.8, 0.7, 0.6],
            0.5,
        ),
        (
            "A removed box removes nothing. #2 overlaps #3 and #4 heavily, "
            "but #1 removed it first, so they stay.",
            "Frameworks disagree at the edge. The usual tutorial listing counts an extra pixel "
            "and removes at equality; most libraries remove only above the threshold.",
        ),
        "The third surprise: raise NMS IoU until fewer boxes are kept.",
        _fewer_at_higher,
        "Now #2 survives, and removes both #3 and #4.",
        ("iou", "count", "why"),
    ),
    "anchors": Lesson(
        "Anchors: positive, negative, ignored",
        _bundled("truck"),
        (
            "Training lays a grid of boxes, the anchors, over the image. An anchor is positive "
            "at IoU 0.7 or more with any one truth, and negative below 0.3 with every truth.",
            "Not positive does not mean negative: those in between are ignored, "
            "and add nothing to the loss. Click a dot to see its nine anchors.",
        ),
        "Move the thresholds until no anchor lies between them.",
        _none_between,
        "Now nearly equal anchors get opposite labels. The gap spares the network that.",
        ("thresholds", "tally", "cell"),
        page="anchors",
    ),
    "rescue": Lesson(
        "Why the best-anchor rule exists",
        _bundled("truck"),
        (
            "The 0.7 rule serves objects that are shaped like an anchor. "
            "For a small or thin one, no anchor gets that far: here it serves only the dog.",
            "So Faster R-CNN uses both rules: each truth’s best anchor is positive too, "
            "however poor.",
        ),
        "Turn off the best-anchor rule.",
        _stranded,
        "3 of the 4 objects now have no positive anchor, and training would never see them.",
        ("tally",),
        page="anchors",
    ),
    "rpn": Lesson(
        "From 20,000 anchors to 2,000 proposals",
        _bundled("truck"),
        (
            "Of the 17,100 anchors on this photo, a training step samples 256 for its loss. "
            "Then all are moved by the network’s offsets, and NMS at 0.7, with no classes, "
            "cuts them to at most 2,000 proposals.",
            "Walk through the stages above.",
        ),
        "Which anchors add to the regression loss?",
        _regressed,
        "The regression term is multiplied by p*, which is 1 for a positive and 0 for a negative.",
        ("stages", "cards", "thresholds"),
        View(stage="sample"),
        "anchors",
        ("All", "The 256 sampled", "Sampled positives"),
    ),
    "edges": Lesson(
        "The same idea on edges",
        _bundled("astronaut"),
        (
            "Canny’s edge detector has its own non-maximum suppression. "
            "A pixel stays only if it is stronger than its two neighbours across the edge.",
            "It shares the name and the idea with box NMS, but not the algorithm: no sorting, "
            "and no overlap.",
        ),
        "Click a pixel that is bright under Strength, yet dark under Thinned.",
        _pixel_thinned,
        "A neighbour across the edge beat it, which is how a thick edge becomes one pixel wide.",
        ("thresholds", "cards"),
        page="edges",
    ),
}
