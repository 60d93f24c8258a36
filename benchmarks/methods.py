"""Soft-NMS beside OpenCV's, and fusion beside ensemble-boxes. Results must agree first."""

from functools import partial

import cv2
import numpy as np
from ensemble_boxes import weighted_boxes_fusion

import nmsviz
from benchmarks.common import clustered, ms, report, seconds


def main():
    for count in (1000, 8400):
        boxes, scores = clustered(count)
        boxes = boxes.round() - boxes.min().round()
        xywh = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]).astype(np.int32)
        for kind, method in enumerate(("soft-linear", "soft-gaussian"), 1):
            peer = partial(
                cv2.dnn.softNMSBoxes, xywh, scores.astype("f4"), 0.001, 0.3137, 0, 0.5, kind
            )
            ours = partial(nmsviz.trace, boxes, scores, 0.3137, method=method, score=0.001)
            np.testing.assert_allclose(ours().scores[ours().kept], peer()[0], atol=1e-4)
            mine, theirs = seconds(ours), seconds(peer)
            report(
                f"{method}, {count:,} boxes",
                f"{ms(mine)}; OpenCV {ms(theirs)}",
                theirs / mine,
                at_least=2,
            )
        unit = clustered(count)[0]
        unit = (unit - unit.min()) / np.ptp(unit)
        peer = partial(weighted_boxes_fusion, [unit], [scores], [np.zeros(count)], iou_thr=0.55)
        ours = partial(nmsviz.trace, unit, scores, 0.55, method="fusion")
        np.testing.assert_allclose(ours().boxes[ours().kept], peer()[0], atol=1e-5)
        mine, theirs = seconds(ours), seconds(peer)
        report(
            f"fusion, {count:,} boxes",
            f"{ms(mine)}; ensemble-boxes {ms(theirs)}",
            theirs / mine,
            at_least=20,
        )


if __name__ == "__main__":
    main()
