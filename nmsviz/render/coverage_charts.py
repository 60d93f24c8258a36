"""Charts of which objects the anchors reach."""

import numpy as np
import plotly.graph_objects as go

from nmsviz.anchors.coverage import Coverage
from nmsviz.anchors.grid import shapes_on
from nmsviz.anchors.rules import Verdict
from nmsviz.core.arrays import Floats, Ints
from nmsviz.render import charts
from nmsviz.render.palette import CHART

_LOOKS = {
    Verdict.MATCHED: ("kept", "circle", ""),
    Verdict.RESCUED: ("removed", "triangle-up", "/"),
    Verdict.UNMATCHED: ("error", "x", "x"),
}


def log_sizes(found: Coverage) -> Floats:
    """Where `shapes` puts each object."""
    return np.asarray(np.log2(found.sizes.clip(0.5)))


def shapes(found: Coverage) -> go.Figure:
    """Each point's custom data is its row in `found`."""
    points, traces, rng = log_sizes(found), [], np.random.default_rng(0)
    shown = rng.permutation(len(points))[: charts.MOST_POINTS]
    for verdict, (colour, symbol, _) in _LOOKS.items():
        rows = shown[found.verdicts[shown] == verdict]
        traces.append(
            go.Scatter(
                x=points[rows, 0],
                y=points[rows, 1],
                customdata=rows.tolist(),
                name=verdict.name.lower(),
                text=[
                    f"{w:.0f}×{h:.0f}, best IoU {u:.2f}"
                    for (w, h), u in zip(found.sizes[rows], found.best_iou[rows], strict=True)
                ],
                mode="markers",
                hoverinfo="text+name",
                marker={"color": CHART[colour], "symbol": symbol, "size": 6, "opacity": 0.7},
            )
        )
    preset = found.preset
    levels = zip(preset.strides, preset.sizes, preset.ratios, strict=True)
    anchors = np.concatenate([shapes_on(preset.grid, *level) for level in levels]).clip(0.5)
    traces.append(
        go.Scatter(
            x=np.log2(anchors[:, 0]),
            y=np.log2(anchors[:, 1]),
            name="anchor",
            mode="markers",
            text=[f"{w:.0f}×{h:.0f}" for w, h in anchors],
            hoverinfo="text+name",
            marker={
                "symbol": "square",
                "size": 9,
                "color": "#ffffff",
                "line": {"width": 2, "color": "#1b2430"},
            },
        )
    )
    part = f" ({len(shown):,} of them drawn)" * (len(shown) < len(points))
    axis = charts.doubling(np.vstack([points, np.log2(anchors)]))
    return charts.figure(
        f"Objects and anchors{part}", traces, "width after resizing, pixels", "height, pixels",
        xaxis=axis, yaxis=axis, height=480, dragmode="select",
    )  # fmt: skip


def _bar(verdict: Verdict, **values: object) -> go.Bar:
    colour, _, pattern = _LOOKS[verdict]
    marker = {
        "color": CHART[colour],
        "pattern": {"shape": pattern, "solidity": 0.15, "fillmode": "overlay"},
    }
    return go.Bar(name=verdict.name.lower(), marker=marker, showlegend=False, **values)


def best_iou(found: Coverage) -> go.Figure:
    edges = np.linspace(0, 1, 41)
    traces = [
        _bar(
            v,
            x=edges[:-1] + 0.0125,
            y=np.histogram(found.best_iou[found.verdicts == v].clip(0, 1), edges)[0],
        )
        for v in Verdict
    ]
    by_iou = found.preset.rule == "iou"
    figure = charts.figure(
        "Each object’s best IoU" + " (centres aligned)" * (not by_iou), traces, "", "objects",
        barmode="stack", bargap=0.05, height=230,
    )  # fmt: skip
    if by_iou:
        figure.add_vline(
            found.preset.positive_iou,
            line_dash="dot",
            line_color=CHART["ignored"],
            annotation_text="positive",
        )
    return figure


def by_size(found: Coverage) -> go.Figure:
    xyxy = found.dataset.boxes.xyxy[found.objects]
    group = np.digitize((xyxy[:, 2:] - xyxy[:, :2]).prod(axis=1), (32**2, 96**2))
    return _split("By size on the image", ["under 32×32", "up to 96×96", "larger"], group, found)


def by_class(found: Coverage) -> go.Figure:
    boxes = found.dataset.boxes
    return _split("By class", list(boxes.names), boxes.classes[found.objects], found, worst=True)


def _split(
    title: str, names: list[str], group: Ints, found: Coverage, worst: bool = False
) -> go.Figure:
    table = np.bincount(group * 3 + found.verdicts, minlength=3 * len(names)).reshape(-1, 3)
    rows = np.flatnonzero(table.any(axis=1))
    if worst:
        title += ", most objects missed first"
        rows = rows[(-table[rows, 1:].sum(axis=1)).argsort(kind="stable")][: charts.MOST_CLASSES]
    totals = table[rows].sum(axis=1)
    traces = [
        _bar(v, x=table[rows, v] / totals, text=table[rows, v].tolist(), orientation="h",
             textposition="none", hovertemplate="%{text} (%{x:.0%})")
        for v in Verdict
    ]  # fmt: skip
    labels = [
        f"{charts.text(names[row])} ({total:,})" for row, total in zip(rows, totals, strict=True)
    ]
    return charts.figure(
        title, traces, xaxis={"tickformat": ".0%"}, yaxis=charts.by_name(labels), barmode="stack",
        height=max(90 + 22 * len(rows), 230),
    )  # fmt: skip
