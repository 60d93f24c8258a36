"""Whether a lesson's task is done. Each asks the real algorithm."""

import numpy as np

from nmsviz.anchors.presets import Preset
from nmsviz.anchors.rules import Verdict
from nmsviz.scene.judging import judge
from nmsviz.scene.scene import Scene
from nmsviz.scene.view import View
from nmsviz.suppression.settings import Settings
from nmsviz.suppression.trace import Trace


def half_overlap(scene: Scene, preset: Preset, view: View) -> bool:
    return bool(abs(Trace.of(scene.ranking, Settings(0)).overlap.max(initial=0) - 0.5) <= 0.03)


def one_each(scene: Scene, preset: Preset, view: View) -> bool:
    kept = scene.candidates[scene.trace.kept]
    found = judge(kept, np.ones((len(kept), 2), np.uint64), scene.truths).finders[:, 0]
    return bool(len(kept) == len(scene.truths) and (found >= 0).all())


def one_left(scene: Scene, preset: Preset, view: View) -> bool:
    return len(scene.trace.kept) == 1


def one_vehicle(scene: Scene, preset: Preset, view: View) -> bool:
    kept = scene.candidates[scene.trace.kept].labels.tolist()
    return kept.count("car") + kept.count("truck") == 1 and {"dog", "bicycle"} <= set(kept)


def picked_second(scene: Scene, preset: Preset, view: View) -> bool:
    return bool(scene.trace.ranks[scene.trace.kept[1:2]].tolist() == [(view.answer or 0) + 2])


def fewer_at_higher(scene: Scene, preset: Preset, view: View) -> bool:
    return bool(len(scene.trace.kept) < scene.sweep.counts[: scene.settings.stop + 1].max())


def none_between(scene: Scene, preset: Preset, view: View) -> bool:
    found = scene.assign(preset)
    return not (found.labels[found.inside] < 0).any()


def stranded(scene: Scene, preset: Preset, view: View) -> bool:
    return bool((scene.assign(preset).verdicts == Verdict.UNMATCHED).any())


def pixel_thinned(scene: Scene, preset: Preset, view: View) -> bool:
    from nmsviz.suppression.edges import thin

    if not (scene.picture and view.pixel):
        return False
    edges, (x, y) = thin(np.asarray(scene.picture.decoded().convert("L"))), view.pixel
    inside = y < edges.peak.shape[0] and x < edges.peak.shape[1]
    return bool(inside and edges.strength[y, x] > 4 * view.edge and not edges.peak[y, x])


def regressed(scene: Scene, preset: Preset, view: View) -> bool:
    from nmsviz.anchors import loss, network, sample

    found, rng = scene.assign(preset), np.random.default_rng(0)
    result = loss.loss(found, sample.sample(found, rng), network.simulate(found, 0.5, rng), "paper")
    counts = (len(found), len(result.anchors), int(result.positive.sum()))
    return counts[(view.answer or 0) % 3] == np.count_nonzero(result.regression)
