"""The line that gives each framework a setting. Class names appear only as Python literals."""

from typing import NamedTuple

from nmsviz.suppression.settings import Settings


class Snippet(NamedTuple):
    code: str
    caveat: str = ""  # what it cannot express


def snippets(settings: Settings) -> dict[str, Snippet]:
    t, s, cap, agnostic = (
        f"{settings.iou:g}",
        f"{settings.score:g}",
        settings.cap,
        settings.agnostic,
    )
    merged = {name: group[0] for group in settings.groups for name in group[1:] if not agnostic}
    for name in merged:  # groups that share a class are one group
        for _ in merged:
            merged[name] = merged.get(merged[name], merged[name])
    first = "" if cap is None or settings.cap_per_class else f"[:{cap}]"
    regroup = (
        f"merged = {merged!r}  # classes that compete\n"
        "groups = [names.index(merged.get(names[i], names[i])) for i in {}]\n"
    ).rsplit("{}", 1) if merged else None  # fmt: skip

    def grouped(ids: str) -> str:
        return ids.join(regroup) if regroup else ""

    def capped(template: str) -> str:
        return "" if cap is None else template.format(cap)

    labels = "labels.new_tensor(groups)" if merged else "labels"
    torchvision = (
        f"nms(boxes[m], scores[m], {t})"
        if agnostic
        else f"batched_nms(boxes[m], scores[m], {labels}[m], {t})"
    )
    opencv = (
        f"NMSBoxes(xywh, scores, {s}, {t})"
        if agnostic
        else f"NMSBoxesBatched(xywh, scores, {'groups' if merged else 'class_ids'}, {s}, {t})"
    )
    each = "" if agnostic else f"# Once for each {'group of classes' if merged else 'class'}:\n"
    test_cfg = (
        f'score_thr={s}, nms=dict(type="nms", '
        f"iou_threshold={t}{', class_agnostic=True' * agnostic})"
    )
    # The code, and whether the framework can let all classes compete, and only some.
    table = {
        "Ultralytics": (
            f"model.predict(source, conf={s}, "
            f"iou={t}{', agnostic_nms=True' * agnostic}{capped(', max_det={}')})",
            True,
            False,
        ),
        "torchvision": (
            f"{grouped('labels.tolist()')}m = (scores >= {s}).nonzero()[:, "
            f"0]\nkeep = m[torchvision.ops.{torchvision}]{first}",
            True,
            True,
        ),
        "OpenCV": (f"{grouped('class_ids')}keep = cv2.dnn.{opencv}{first}", True, True),
        "YOLOv5": (
            f"python detect.py --conf-thres {s} --iou-thres "
            f"{t}{' --agnostic-nms' * agnostic}{capped(' --max-det {}')}",
            True,
            False,
        ),
        "TensorFlow": (
            f"{each}keep = tf.image.non_max_suppression(yxyx, scores, "
            f"{300 if cap is None else cap}, iou_threshold={t}, score_threshold={s})",
            True,
            True,
        ),
        "ONNX": (
            "# Inputs of "
            f"NonMaxSuppression{', with scores of shape [B, 1, N]' * agnostic}:\n"
            "max_output_boxes_per_class, iou_threshold, score_threshold = "
            f"{300 if cap is None else cap}, {t}, {s}",
            True,
            False,
        ),
        "torchvision models": (
            "# RetinaNet, SSD and FCOS take these without "
            f"box_.\nfasterrcnn_resnet50_fpn(box_score_thresh={s}, "
            f"box_nms_thresh={t}{capped(', box_detections_per_img={}')})",
            False,
            False,
        ),
        "Detectron2": (
            f"cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST = {s}  # RetinaNet: "
            f"MODEL.RETINANET\ncfg.MODEL.ROI_HEADS.NMS_THRESH_TEST = {t}"
            + capped("\ncfg.TEST.DETECTIONS_PER_IMAGE = {}"),
            False,
            False,
        ),
        "MMDetection": (
            "# One-stage models leave out rcnn.\nmodel = "
            f"dict(test_cfg=dict(rcnn=dict({test_cfg}{capped(', max_per_img={}')})))",
            True,
            False,
        ),
        "keras-yolo3": (f"YOLO(score={s}, iou={t})", False, False),
        "py-faster-rcnn": (f"{each}keep = nms(dets[dets[:, 4] >= {s}], {t})", True, True),
        "The tutorial listing": (
            f"{each}keep = nms(boxes[scores >= {s}], scores[scores >= {s}], {t})",
            True,
            True,
        ),
    }
    found = {}
    for name, (code, can_ignore, can_group) in table.items():
        lacks = ["let all classes compete"] * (agnostic and not can_ignore)
        lacks += ["let only some classes compete"] * (bool(merged) and not can_group)
        lacks += ["measure overlap in any way but IoU"] * (settings.overlap != "iou")
        per_class = name in ("ONNX", "keras-yolo3") or (name == "TensorFlow" and not agnostic)
        wrong_cap = settings.cap_per_class != per_class or f"{cap}" not in code
        lacks += ["take this cap"] * (cap is not None and wrong_cap)
        found[name] = Snippet(
            code, f"{name} cannot {' or '.join(lacks)}, so its results will differ." * bool(lacks)
        )
    return found
