"""Charts of what each setting does to a dataset."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from nmsviz.core.arrays import STOPS, Floats
from nmsviz.render import charts
from nmsviz.render.palette import CHART
from nmsviz.tuning.advice import Advice
from nmsviz.tuning.operating import METRICS, Operating
from nmsviz.tuning.tune import Tuning

NAMES = {"ap": "AP", "ap50": "AP50", "ap75": "AP75", "ar": "AR"}
_HEIGHT = 330


def lines(title: str, curves: Mapping[str, Floats], tuned: Tuning, unit: str = "") -> go.Figure:
    """Against NMS IoU. The first curve stands out."""
    traces = [
        go.Scatter(x=STOPS, y=values, name=name, line=charts.line(at))
        for at, (name, values) in enumerate(curves.items())
    ]
    figure = charts.figure(
        title,
        traces,
        "NMS IoU",
        unit,
        hovermode="x unified",
        height=_HEIGHT,
        yaxis={"hoverformat": ",.4~r"},
    )
    if tuned.ceiling < 100:
        figure.add_vrect(
            tuned.ceiling / 100,
            1,
            fillcolor=CHART["ignored"],
            opacity=0.25,
            line_width=0,
            annotation_text="already suppressed",
        )
    return figure


def metrics(tuned: Tuning, advice: Advice | None, iou: float, only: int | None = None) -> go.Figure:
    figure = lines(
        "COCO metrics, with no score cut",
        {title: tuned.metric(name, only) for name, title in NAMES.items()},
        tuned,
    )
    if advice and advice.goal == "ap":
        low, high = advice.as_good
        figure.add_vrect(
            low - 0.005,
            high + 0.005,
            fillcolor=CHART["kept"],
            opacity=0.13,
            line_width=0,
            annotation_text="as good",
            annotation_position="bottom",
        )
    return figure.add_vline(iou, line_dash="dot", line_width=1, line_color=CHART["ignored"])


def kept(points: Operating, cut: int, iou: float) -> go.Figure:
    each = points.grid("kept")[cut] / max(len(points.tuned.images), 1)
    figure = lines("Boxes kept on the average image", {"kept": each}, points.tuned)
    return figure.add_vline(iou, line_dash="dot", line_width=1, line_color=CHART["ignored"])


def heat(
    points: Operating,
    metric: str,
    now: tuple[float, float],
    advice: Advice | None,
    only: int | None = None,
) -> go.Figure:
    values, cuts = points.grid(metric, only), points.cuts
    colours = {"colorscale": "Viridis", "reversescale": metric == "count"}
    if metric == "count":  # the worst corner would flatten all the rest
        colours |= {
            "zmin": values.min(),
            "zmax": max(np.quantile(values, 0.75), values.min() + 1e-9),
        }
    # A heat map takes no clicks, so unseen points lie over it.
    x, y = (each.ravel() for each in np.meshgrid(STOPS[::2], cuts[::2]))
    traces = [
        go.Heatmap(
            z=values.astype(np.float32),
            x=STOPS,
            y=cuts,
            hoverinfo="skip",
            showlegend=False,
            colorbar={"thickness": 10, "outlinewidth": 0},
            **colours,
        ),
        go.Scatter(
            x=x,
            y=y,
            text=[f"{value:.3f}" for value in values[::2, ::2].ravel()],
            mode="markers",
            showlegend=False,
            marker={"color": "rgba(0,0,0,0)", "size": 7},
            hovertemplate=(
                f"NMS IoU %{{x:.2f}}, score %{{y:.2f}}: {METRICS[metric]} %{{text}}<extra></extra>"
            ),
        ),
    ]
    marks = [
        ("in use", now, "circle"),
        *(
            [("advised", (advice.nms_iou, advice.score), "star")]
            if advice and advice.goal != "ap"
            else []
        ),
    ]
    for name, (iou, score), symbol in marks:
        marker = {
            "symbol": symbol,
            "size": 13,
            "color": "#ffffff",
            "line": {"width": 2, "color": "#1b2430"},
        }
        traces.append(
            go.Scatter(
                x=[iou],
                y=[score],
                name=name,
                mode="markers",
                marker=marker,
                hoverinfo="name",
                cliponaxis=False,
                unselected={"marker": {"opacity": 1}},
            )
        )
    title = (
        METRICS[metric][0].upper()
        + METRICS[metric][1:]
        + " (boxes too many or too few on an image)" * (metric == "count")
    )
    axes = {
        "xaxis": {"range": [0, 1], "showgrid": False},
        "yaxis": {"range": [0, cuts[-1]], "showgrid": False},
    }
    return charts.figure(title, traces, "NMS IoU", "score cut", height=_HEIGHT, **axes)


def precision_recall(
    points: Operating, stops: tuple[int, int], only: int | None = None
) -> go.Figure:
    traces = []
    for at, stop in enumerate(stops):
        recall, precision, scores = points.curve(stop, only)
        hover = "recall %{x:.1%}, precision %{y:.1%} at score %{customdata:.2f}"
        name = f"{'AB'[at]}: NMS IoU {stop / 100:.2f}"
        traces.append(
            go.Scatter(
                x=recall,
                y=precision,
                customdata=scores,
                name=name,
                mode="lines",
                line=charts.line(at),
                hovertemplate=hover,
            )
        )
    share = {"tickformat": ".0%", "rangemode": "tozero"}
    return charts.figure(
        "Precision against recall",
        traces,
        "recall",
        "precision",
        xaxis=share,
        yaxis=share,
        height=330,
    )
