"""Slow references that share no code with nmsviz."""


def iou(a, b, extra=0, over_smaller=False):
    width = min(a[2], b[2]) - max(a[0], b[0]) + extra
    height = min(a[3], b[3]) - max(a[1], b[1]) + extra
    if width <= 0 or height <= 0:
        return 0.0
    areas = [(box[2] - box[0] + extra) * (box[3] - box[1] + extra) for box in (a, b)]
    return width * height / (min(areas) if over_smaller else sum(areas) - width * height)


def nms(boxes, scores, threshold, classes=None, extra=0, at_equal=False, over_smaller=False):
    """The kept indices, and for each other box its remover and their overlap."""
    kept, removed = [], {}
    for i in sorted(range(len(boxes)), key=lambda i: -scores[i]):
        for k in kept:
            overlap = iou(boxes[k], boxes[i], extra, over_smaller)
            rivals = classes is None or classes[k] == classes[i]
            if rivals and (overlap > threshold or (at_equal and overlap == threshold)):
                removed[i] = (k, overlap)
                break
        else:
            kept.append(i)
    return kept, removed
