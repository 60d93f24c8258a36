"""Whether Soft-NMS or fusion beats the best greedy setting on a dataset."""

from dataclasses import dataclass, replace

import numpy as np

from nmsviz.core.arrays import Floats, Ints
from nmsviz.core.progress import Progress, silent
from nmsviz.suppression.ranking import rank
from nmsviz.suppression.settings import Settings
from nmsviz.suppression.trace import Trace
from nmsviz.tuning.advice import resamples
from nmsviz.tuning.tune import Tuning


@dataclass(frozen=True)
class Contest:
    ap: float
    greedy_ap: float
    greedy_iou: float
    gain: tuple[float, float]  # the middle 95% of a paired bootstrap over images


def contest(greedy: Tuning, settings: Settings, progress: Progress = silent) -> Contest:
    """The method runs with no score cut, as AP is judged."""
    dataset, settings = greedy.dataset, settings._replace(score=0.0)
    boxes, labels = dataset.boxes, dataset.boxes.labels
    xyxy, scores, keep = boxes.xyxy.copy(), boxes.scores.copy(), boxes.truth.copy()
    for done, image in enumerate(greedy.images.tolist()):
        progress(f"Running {settings.method}", done, len(greedy.images))
        these: Ints = dataset.on_image(image)[~boxes.truth[dataset.on_image(image)]]
        trace = Trace.of(rank(xyxy[these], scores[these], labels[these], settings), settings)
        xyxy[these], scores[these], keep[these[trace.kept]] = trace.boxes, trace.scores, True
    written: Floats = np.where((xyxy == boxes.xyxy).all(axis=1)[:, None], boxes.written, np.nan)
    results = replace(boxes, xyxy=xyxy, scores=scores, written=written)[keep]
    # At NMS IoU 1, greedy NMS leaves the method's results as they are.
    other = Tuning(
        replace(
            greedy.lined_up, dataset=replace(dataset, boxes=results, image=dataset.image[keep])
        ),
        Settings(),
    )
    best, weights = int(greedy.ap.argmax()), resamples(len(greedy.images))
    gains = other.resampled(weights, np.array([100])) - greedy.resampled(weights, np.array([best]))
    low, high = np.quantile(gains, (0.025, 0.975)).tolist()
    return Contest(float(other.ap[100]), float(greedy.ap[best]), best / 100, (low, high))
