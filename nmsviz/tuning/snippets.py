"""The line that gives each framework a setting. Class names appear only as Python literals."""

from collections.abc import Callable, Hashable
from typing import Literal, NamedTuple

from nmsviz.suppression.settings import Settings


class Snippet(NamedTuple):
    code: str
    caveat: str = ""  # what it cannot express


class _Asked:
    """A setting, in the pieces that the lines are made of."""

    def __init__(self, settings: Settings) -> None:
        self.iou, self.score = f"{settings.iou:g}", f"{settings.score:g}"
        self.cap, self.agnostic = settings.cap, settings.agnostic
        self.merged: dict[Hashable, Hashable] = {}
        if not settings.agnostic:
            self.merged = {name: to for name, to in settings.leaders().items() if name != to}
        self.first = "" if settings.cap_per_class else self.capped("[:{}]")

    def capped(self, template: str) -> str:
        return "" if self.cap is None else template.format(self.cap)

    def if_agnostic(self, text: str) -> str:
        return text if self.agnostic else ""

    def grouped(self, ids: str) -> str:
        if not self.merged:
            return ""
        return (
            f"merged = {self.merged!r}  # classes that compete\n"
            f"groups = [names.index(merged.get(names[i], names[i])) for i in {ids}]\n"
        )

    @property
    def each(self) -> str:
        unit = "group of classes" if self.merged else "class"
        return "" if self.agnostic else f"# Once for each {unit}:\n"

    @property
    def most(self) -> int:
        """For a framework that demands a cap."""
        return 300 if self.cap is None else self.cap


def _ultralytics(a: _Asked) -> str:
    more = a.if_agnostic(", agnostic_nms=True") + a.capped(", max_det={}")
    return f"model.predict(source, conf={a.score}, iou={a.iou}{more})"


def _torchvision(a: _Asked) -> str:
    labels = "labels.new_tensor(groups)" if a.merged else "labels"
    call = f"batched_nms(boxes[m], scores[m], {labels}[m], {a.iou})"
    if a.agnostic:
        call = f"nms(boxes[m], scores[m], {a.iou})"
    return (
        f"{a.grouped('labels.tolist()')}m = (scores >= {a.score}).nonzero()[:, 0]\n"
        f"keep = m[torchvision.ops.{call}]{a.first}"
    )


def _opencv(a: _Asked) -> str:
    labels = "groups" if a.merged else "class_ids"
    call = f"NMSBoxesBatched(xywh, scores, {labels}, {a.score}, {a.iou})"
    if a.agnostic:
        call = f"NMSBoxes(xywh, scores, {a.score}, {a.iou})"
    return f"{a.grouped('class_ids')}keep = cv2.dnn.{call}{a.first}"


def _yolov5(a: _Asked) -> str:
    more = a.if_agnostic(" --agnostic-nms") + a.capped(" --max-det {}")
    return f"python detect.py --conf-thres {a.score} --iou-thres {a.iou}{more}"


def _tensorflow(a: _Asked) -> str:
    return (
        f"{a.each}keep = tf.image.non_max_suppression("
        f"yxyx, scores, {a.most}, iou_threshold={a.iou}, score_threshold={a.score})"
    )


def _onnx(a: _Asked) -> str:
    return (
        f"# Inputs of NonMaxSuppression{a.if_agnostic(', with scores of shape [B, 1, N]')}:\n"
        f"max_output_boxes_per_class, iou_threshold, score_threshold = {a.most}, {a.iou}, {a.score}"
    )


def _torchvision_models(a: _Asked) -> str:
    cap = a.capped(", box_detections_per_img={}")
    return (
        "# RetinaNet, SSD and FCOS take these without box_.\n"
        f"fasterrcnn_resnet50_fpn(box_score_thresh={a.score}, box_nms_thresh={a.iou}{cap})"
    )


def _detectron2(a: _Asked) -> str:
    return (
        f"cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST = {a.score}  # RetinaNet: MODEL.RETINANET\n"
        f"cfg.MODEL.ROI_HEADS.NMS_THRESH_TEST = {a.iou}"
    ) + a.capped("\ncfg.TEST.DETECTIONS_PER_IMAGE = {}")


def _mmdetection(a: _Asked) -> str:
    nms = f'dict(type="nms", iou_threshold={a.iou}{a.if_agnostic(", class_agnostic=True")})'
    rcnn = f"dict(score_thr={a.score}, nms={nms}{a.capped(', max_per_img={}')})"
    return f"# One-stage models leave out rcnn.\nmodel = dict(test_cfg=dict(rcnn={rcnn}))"


def _keras_yolo3(a: _Asked) -> str:
    return f"YOLO(score={a.score}, iou={a.iou})"


def _py_faster_rcnn(a: _Asked) -> str:
    return f"{a.each}keep = nms(dets[dets[:, 4] >= {a.score}], {a.iou})"


def _tutorial(a: _Asked) -> str:
    return f"{a.each}m = scores >= {a.score}\nkeep = nms(boxes[m], scores[m], {a.iou})"


class _Framework(NamedTuple):
    line: Callable[[_Asked], str]
    agnostic: bool  # whether it can let all classes compete
    groups: bool  # and only some
    cap: Literal["image", "class", "none"]
    own_scores: bool = False  # it runs the model, whose scores are between 0 and 1


_FRAMEWORKS = {
    "Ultralytics": _Framework(_ultralytics, True, False, "image", True),
    "torchvision": _Framework(_torchvision, True, True, "image"),
    "OpenCV": _Framework(_opencv, True, True, "image"),
    "YOLOv5": _Framework(_yolov5, True, False, "image", True),
    "TensorFlow": _Framework(_tensorflow, True, True, "class"),
    "ONNX": _Framework(_onnx, True, False, "class"),
    "torchvision models": _Framework(_torchvision_models, False, False, "image", True),
    "Detectron2": _Framework(_detectron2, False, False, "image", True),
    "MMDetection": _Framework(_mmdetection, True, False, "image", True),
    "keras-yolo3": _Framework(_keras_yolo3, False, False, "none", True),
    "py-faster-rcnn": _Framework(_py_faster_rcnn, True, True, "none"),
    "The tutorial listing": _Framework(_tutorial, True, True, "none"),
}


def snippets(settings: Settings) -> dict[str, Snippet]:
    asked, found = _Asked(settings), {}
    wanted_cap = "class" if settings.cap_per_class else "image"
    for name, framework in _FRAMEWORKS.items():
        # Where all classes compete, they are one class to the framework.
        cap = "image" if framework.cap == "class" and asked.agnostic else framework.cap
        wishes = {
            "let all classes compete": asked.agnostic and not framework.agnostic,
            "let only some classes compete": asked.merged and not framework.groups,
            "measure overlap in any way but IoU": settings.overlap != "iou",
            "take this cap": asked.cap is not None and cap != wanted_cap,
        }
        lacks = " or ".join(wish for wish, unmet in wishes.items() if unmet)
        caveat = f"{name} cannot {lacks}, so its results will differ." if lacks else ""
        code = framework.line(asked)
        if framework.own_scores and settings.score > 1:
            code = framework.line(_Asked(settings._replace(score=settings.score / 100)))
            caveat = f"Your scores go above 1, and are taken as percentages here. {caveat}".strip()
        found[name] = Snippet(code, caveat)
    return found
