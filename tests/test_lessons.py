"""Each lesson starts unsolved, can be solved, and states only what the algorithms bear out."""

import numpy as np
import pytest

import nmsviz
from nmsviz.anchors.rules import Verdict
from nmsviz.demo.lessons import LESSONS
from nmsviz.suppression.edges import thin
from nmsviz.workspace import learning
from nmsviz.workspace.workspace import Workspace
from tests import naive
from tests.test_workspace import send


def adjust(**changes):
    return {"op": "adjust", "changes": changes}


def look(**changes):
    return {"op": "look", "changes": changes}


def tries(key, *answers):
    return [[adjust(**LESSONS[key].trials[k]._asdict()), look(answer=k)] for k in answers]


def thinned_pixel():
    edges = thin(np.asarray(LESSONS["edges"].scene().picture.decoded().convert("L")))
    return np.argwhere((edges.strength > 400) & ~edges.peak)[0, ::-1].tolist()


# For each: wrong moves, and last a right one.
MOVES = {
    "iou": [{"op": "change", "id": 1, "box": [x, 70, x + 200, 270]} for x in (170, 137)],
    "many": [adjust(iou=0.99), adjust(iou=0.5)],
    "steps": [look(answer=0), look(answer=1)],
    "threshold": [adjust(iou=0.6), adjust(iou=0.5)],
    "limits": [adjust(iou=0), adjust(groups=[["car", "truck"]], iou=0.4)],
    "nested": tries("nested", 0, 1, 2),
    "crowds": tries("crowds", 0, 1, 2),
    "frameworks": tries("frameworks", 0, 1, 2),
    "surprises": [adjust(iou=0.3), adjust(iou=0.6)],
    "anchors": [{"op": "rule", "changes": {"negative_iou": iou}} for iou in (0.5, 0.7)],
    "rescue": [
        {"op": "rule", "changes": {rule: False}} for rule in ("threshold_rule", "best_anchor_rule")
    ],
    "rpn": [look(answer=1), look(answer=2)],
    "edges": [look(pixel=[100, 30]), look(pixel=thinned_pixel())],
}


@pytest.mark.parametrize("key", LESSONS)
def test_only_the_right_move_solves_it(key):
    own = Workspace()
    learning.begin(own, key)
    solved = [learning.payload(own)[0]["lesson"]["solved"]]
    for move in MOVES[key]:
        send(own, *(move if isinstance(move, list) else [move]))
        solved.append(learning.payload(own)[0]["lesson"]["solved"])
    assert solved == [False] * len(MOVES[key]) + [True]
    learning.leave(own)
    assert (own.current, own.preset) == ("crowd", Workspace().preset)


def test_the_stated_facts():
    scenes = {key: lesson.scene() for key, lesson in LESSONS.items()}
    assert naive.iou([0, 0, 3, 1], [1, 0, 4, 1]) == 0.5
    assert len(scenes["many"].trace.kept) == 9
    assert scenes["steps"].trace.remover[1] == 0
    assert scenes["threshold"].sweep.counts[[40, 60]].tolist() == [2, 4]
    surprises = scenes["surprises"]
    assert surprises.trace.kept.tolist() == [0, 2, 3]
    assert surprises.under(surprises.settings.at(60)).trace.remover.tolist() == [-1, -1, 1, 1]
    assert round(naive.iou(*scenes["nested"].candidates.xyxy), 2) == 0.23
    assert naive.iou(*scenes["frameworks"].candidates.xyxy) == 0.5
    first, second, third = scenes["crowds"].candidates.xyxy
    assert naive.iou(first, second) > naive.iou(first, third)
    dog = scenes["limits"]
    for stop in range(101):
        kept = dog.candidates.labels[dog.sweep.kept_at(stop / 100)]
        assert {"car", "truck", "dog", "cat"} <= set(kept)
    found = nmsviz.assign(dog.truths.xyxy, dog.width, dog.height)
    assert (len(found), len(dog.truths)) == (17_100, 4)
    assert dog.truths.labels[found.verdicts == Verdict.MATCHED].tolist() == ["dog"]
