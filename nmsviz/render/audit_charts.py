"""Charts of what a dataset holds."""

import numpy as np
import plotly.graph_objects as go

from nmsviz.auditing.audit import Audit
from nmsviz.auditing.geometry import extents
from nmsviz.core.arrays import STOPS, Floats
from nmsviz.render import charts
from nmsviz.render.palette import CHART

_HEAT = [[0, "rgba(47,155,255,0)"], [0.001, "rgba(47,155,255,0.15)"], [1, "#0b6bcb"]]


def overview(found: Audit) -> list[go.Figure]:
    return [make(found) for make in (_balance, _per_image, _sizes, _positions)]


def _balance(found: Audit) -> go.Figure:
    boxes = found.dataset.boxes
    counts = np.bincount(boxes.classes[found.checked], minlength=len(boxes.names))
    order = (-counts).argsort(kind="stable")[: np.count_nonzero(counts)]
    title, most = "Boxes in each class", charts.MOST_CLASSES
    if len(order) > most:
        title += f": the {most - 5} commonest and 5 rarest of {len(order):,}"
        order = np.append(order[: most - 5], order[-5:])
    bars = go.Bar(
        x=counts[order],
        orientation="h",
        marker_color=CHART["kept"],
        text=counts[order].tolist(),
        textposition="outside",
        cliponaxis=False,
        hoverinfo="x",
    )
    names = [charts.text(boxes.names[code]) for code in order]
    return charts.figure(title, [bars], yaxis=charts.by_name(names), height=400, margin_r=44)


def _per_image(found: Audit) -> go.Figure:
    counts = np.bincount(found.dataset.image[found.checked], minlength=len(found.dataset.images))
    width = int(counts.max(initial=0)) // 60 + 1
    heights = np.bincount(counts // width)
    bars = go.Bar(x=np.arange(len(heights)) * width, y=heights, marker_color=CHART["kept"])
    return charts.figure("Boxes on each image", [bars], "boxes", "images", height=400)


def _heat(points: Floats, span: list[list[float]] | None = None) -> go.Heatmap:
    """Binned here, so that a million boxes travel as a small grid."""
    counts, xs, ys = np.histogram2d(points[:, 0], points[:, 1], 32, span)
    return go.Heatmap(
        z=np.sqrt(counts.T), x=xs, y=ys, customdata=counts.T, colorscale=_HEAT, zmin=0,
        showscale=False, hovertemplate="%{customdata} boxes<extra></extra>",
    )  # fmt: skip


def _sizes(found: Audit) -> go.Figure:
    dataset = found.dataset
    normalised = dataset.unscaled.all()
    xyxy = dataset.boxes.xyxy[found.checked & (dataset.unscaled == normalised)]
    sides = xyxy[:, 2:] - xyxy[:, :2]
    points, unit = (
        np.log2(sides[(sides > 0).all(axis=1)]),
        "share of the image" if normalised else "pixels",
    )
    axis = charts.doubling(points)
    return charts.figure(
        "Size and shape",
        [_heat(points)],
        f"width, {unit}",
        f"height, {unit}",
        xaxis=axis,
        yaxis=axis,
        height=360,
    )


def _positions(found: Audit) -> go.Figure:
    xyxy = found.dataset.boxes.xyxy
    centres = ((xyxy[:, :2] + xyxy[:, 2:]) / 2 / extents(found.dataset))[found.checked]
    known = centres[~np.isnan(centres[:, 0])]
    title = "Where box centres lie" + " (needs image sizes)" * (len(known) < len(centres) / 2)
    share = {"tickformat": ".0%"}
    return charts.figure(
        title,
        [_heat(known, [[0, 1], [0, 1]])],
        "across",
        "down",
        xaxis=share,
        yaxis=share | {"autorange": "reversed"},
        height=360,
    )


def ceiling(found: Audit, classes: list[int]) -> go.Figure:
    best = found.ceiling
    curves = [("all classes", best.recall)]
    curves += [
        (charts.text(found.dataset.boxes.names[k]), best.kept[k] / best.objects[k]) for k in classes
    ]
    traces = [
        go.Scatter(x=STOPS, y=y, name=name, line=charts.line(at))
        for at, (name, y) in enumerate(curves)
    ]
    lowest = min(min(y.min() for _, y in curves), 0.9)
    return charts.figure(
        "The most recall that NMS leaves a perfect detector", traces, "NMS IoU", "recall",
        yaxis={"tickformat": ".0%", "hoverformat": ".1%", "range": [lowest - 0.02, 1.01]},
        hovermode="x unified", height=400,
    )  # fmt: skip


def most_crowded(found: Audit) -> list[int]:
    """Classes, by how many objects they lose at thresholds that people use."""
    lost = (found.ceiling.objects[:, None] - found.ceiling.kept)[:, 30:71].sum(axis=1)
    return list((-lost).argsort(kind="stable")[: np.count_nonzero(lost)].tolist())
