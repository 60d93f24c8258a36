"""Lessons borrow the workspace, and give it back as it was."""

from nmsviz.anchors.presets import PRESETS
from nmsviz.demo.lessons import LESSONS, title_of
from nmsviz.render.edges_payload import edges_payload
from nmsviz.render.payload import Payload, explore_payload
from nmsviz.workspace import training
from nmsviz.workspace.workspace import Workspace


def begin(own: Workspace, key: str) -> None:
    if not own.lesson:
        own.before_lesson = own.current, own.view, own.preset
    presenting = own.view.presenting
    own.sheets.pop((own.offer(key), 0), None)
    own.go_to(key)
    own.lesson, own.view, own.preset = key, LESSONS[key].view, PRESETS["faster-rcnn"]
    own.look(presenting=presenting)


def leave(own: Workspace) -> None:
    if own.lesson:
        current, view, preset = own.before_lesson
        own.go_to(current if current in own.collections else next(iter(own.collections)))
        own.last_lesson, own.lesson, own.view, own.preset = own.lesson, "", view, preset


def payload(own: Workspace) -> Payload:
    keys = list(LESSONS)
    if own.current != own.lesson:
        begin(own, own.lesson or own.last_lesson or keys[0])
    lesson, scene, view = LESSONS[own.lesson], own.scene, own.view
    if lesson.page == "anchors":
        meta, arrays = training.payload(own)
    else:
        meta, arrays = (
            edges_payload(scene) if lesson.page == "edges" else explore_payload(scene, view)
        )
    tried = view.answer is not None or view.pixel is not None
    solved = (tried or not lesson.options) and bool(lesson.solved(scene, own.preset, view))
    meta["notes"], meta["lesson"] = [], {
        "key": own.lesson, "title": title_of(own.lesson), "text": lesson.text, "task": lesson.task,
        "options": lesson.options, "trials": [trial._asdict() for trial in lesson.trials],
        "controls": lesson.controls, "solved": solved,
        "feedback": f"Right. {lesson.reward}" if solved else lesson.retry if tried else "",
        "next": next(iter(keys[keys.index(own.lesson) + 1 :]), None),
    }  # fmt: skip
    return meta, arrays
