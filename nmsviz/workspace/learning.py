"""Lessons borrow the workspace, and give it back as it was."""

from nmsviz.anchors.presets import PRESETS
from nmsviz.demo.lessons import LESSONS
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
    answered = view.answer is not None or not lesson.options
    solved, at = answered and bool(lesson.solved(scene, own.preset, view)), keys.index(own.lesson)
    meta["notes"], meta["lesson"] = (
        [],
        {
            "key": own.lesson,
            "title": f"{at + 1}. {lesson.title}",
            "text": lesson.text,
            "task": lesson.task,
            "options": lesson.options,
            "controls": lesson.controls,
            "solved": solved,
            "feedback": f"Right. {lesson.reward}"
            if solved
            else "Not that one. Look again." * bool(lesson.options and answered),
            "next": keys[at + 1] if at + 1 < len(keys) else None,
        },
    )
    return meta, arrays
