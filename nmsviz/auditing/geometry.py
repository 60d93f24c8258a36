"""Boxes that are wrong by themselves, and files that are wrong as a whole."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np

from nmsviz.auditing.checks import Group, Where
from nmsviz.core.arrays import Flags, Floats, Ints
from nmsviz.core.dataset import Dataset
from nmsviz.core.layout import Layout, Order

_PLACED = ("outside", "past-edge")
_TINY, _THIN, _ENOUGH = 4, 20, 8


def extents(dataset: Dataset) -> Floats:
    """`(N, 2)` the size of each box's image, in the box's own unit; NaN where it is unknown."""
    sizes = dataset.images.sizes[dataset.image]
    sizes[dataset.unscaled] = 1
    return sizes


def past_edge(xyxy: Floats, sizes: Floats) -> Flags:
    """Pascal VOC counts from 1 and labels get rounded, so one pixel over is no fault."""
    slack = np.where(sizes[:, 0] == 1, 0.005, 1.001)
    x1, y1, x2, y2 = xyxy.T
    over = (x2 > sizes[:, 0] + slack) | (y2 > sizes[:, 1] + slack)
    return np.asarray(over | (np.minimum(x1, y1) < -slack))


def check_boxes(dataset: Dataset, checked: Flags) -> Iterator[Group]:
    xyxy, sizes, unscaled = dataset.boxes.xyxy, extents(dataset), dataset.unscaled
    x1, y1, x2, y2 = xyxy.T
    short, long = np.minimum(x2 - x1, y2 - y1), np.maximum(x2 - x1, y2 - y1)
    faults = {
        "inverted": short < 0,
        "zero-area": short == 0,
        "outside": (np.minimum(x2, y2) <= 0) | (x1 >= sizes[:, 0]) | (y1 >= sizes[:, 1]),
        "past-edge": past_edge(xyxy, sizes),
        "tiny": (long < _TINY) & ~unscaled,
        "thin": (long > _THIN * short) & ~unscaled,
    }
    unreported = checked.copy()
    for check, flags in faults.items():
        these = np.flatnonzero(flags & unreported)
        unreported[these] = False

        def message(k: int, these: Ints = these, check: str = check) -> str:
            box, label = xyxy[these[k]], dataset.boxes.label(these[k])
            corners = ", ".join(f"{value:.6g}" for value in box)
            width, height = sizes[these[k]]
            on = f", on an image of {width:g}×{height:g}" if check in _PLACED and width > 1 else ""
            return (
                f"{label or 'the box'} at {corners} measures "
                f"{box[2] - box[0]:.4g}×{box[3] - box[1]:.4g}{on}."
            )

        yield Group.of_boxes(check, dataset, these, message)


def _misfits(xyxy: Floats, sizes: Floats) -> Flags:
    x1, y1, x2, y2 = xyxy.T
    speck = (np.maximum(x2, y2) <= 1.5) & (sizes[:, 0] != 1)
    return np.asarray((x2 < x1) | (y2 < y1) | past_edge(xyxy, sizes) | speck)


def check_files(dataset: Dataset, checked: Flags) -> tuple[Group, Flags]:
    """Files whose numbers mean something else, and the boxes that came from them."""
    boxes, sizes = dataset.boxes, extents(dataset)
    judged = checked & (boxes.source >= 0) & ~np.isnan(boxes.written[:, 0])
    bad = _misfits(boxes.xyxy, sizes) & judged
    count = len(dataset.sources)
    totals, wrong = (np.bincount(boxes.source[flags], minlength=count) for flags in (judged, bad))
    found, misread = [], np.zeros(count + 1, bool)
    if not wrong.any():
        return Group.listing("layout", []), misread[boxes.source]
    order = boxes.source.argsort(kind="stable")
    order = order[judged[order]]
    starts = np.append(0, totals.cumsum())
    families = defaultdict(list)
    for at in np.flatnonzero(totals).tolist():
        families[dataset.sources[at].format, dataset.sources[at].layout].append(at)

    def judge(members: list[int]) -> bool:
        these = np.concatenate([order[starts[at] : starts[at + 1]] for at in members])
        source, these = dataset.sources[members[0]], these[:: len(these) // 5000 + 1]
        if not (words := _explanation(dataset, these, bad[these], sizes[these], source.layout)):
            return False
        others = f"This and {len(members) - 1:,} more files" if len(members) > 1 else "This file"
        found.append(
            (int(dataset.image[these[bad[these]][0]]), Where(f"{others}: {words}", source.file, ""))
        )
        misread[members] = True
        return True

    for members in families.values():
        mostly = (wrong[members] > 0).mean() > 0.25 and wrong[members].sum() > 0.15 * totals[
            members
        ].sum()
        if not (len(members) > 2 and mostly and judge(members)):
            for at in members:
                if wrong[at] > 0.15 * totals[at]:
                    judge([at])
    return Group.listing("layout", found), misread[boxes.source]


def _explanation(dataset: Dataset, these: Ints, bad: Flags, sizes: Floats, layout: Layout) -> str:
    written, real = dataset.boxes.written[these], dataset.images.sizes[dataset.image[these]]
    share = f"{bad.mean():.0%} of the boxes do not fit when read as {layout}"
    orders = dict.fromkeys([layout.order, *Order])
    for order, normalised in product(orders, (layout.normalised, not layout.normalised)):
        other = Layout(order, normalised)
        # A few boxes fit many layouts by chance, but not the wrong unit.
        if other == layout or (
            len(these) < _ENOUGH and not (normalised != layout.normalised and bad.all())
        ):
            continue
        frame = np.nan_to_num(real, nan=1) if normalised else real
        if _misfits(other.corners(written, frame), frame).sum() <= bad.sum() / 10:
            unit = "--normalised" if normalised else "--pixels"
            return (
                f"{share}, but they do as {other}. Open with --layout {order} {unit}, "
                "or choose that under Read as."
            )
    reach = dataset.boxes.xyxy[these, 2:] / sizes
    factor = float(np.quantile(reach.max(axis=1), 0.95))
    if len(these) >= 2 * _ENOUGH and bad.mean() > 0.4 and factor > 1.4:
        return (
            f"{share}. They reach {factor:.1f} times the image's size: "
            "were the pictures shrunk after labelling?"
        )
    return ""
