"""What every Plotly chart shares."""

from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from nmsviz.core.arrays import Floats
from nmsviz.render.captions import class_name
from nmsviz.render.palette import CHART

SERIES = ("#e69f00", "#009e73", "#cc79a7", "#d55e00", "#8b95a3")  # Okabe and Ito's, and a grey
MOST_POINTS, MOST_CLASSES = 4000, 20


def text(name: object) -> str:
    """Users' words: Plotly reads tags in its labels, and `%{…}` in hover templates."""
    return escape(class_name(name)[:40], quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def figure(title: str, traces: list[Any], x: str = "", y: str = "", **layout: Any) -> go.Figure:
    base = {
        "title": {
            "text": title,
            "font": {"size": 15},
            "x": 0,
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 6},
        },
        "xaxis": {"title": {"text": x, "standoff": 6}, "automargin": True},
        "yaxis": {"title": {"text": y, "standoff": 6}, "automargin": True},
        "margin": {
            "l": 8,
            "r": 8,
            "t": 58 if sum(t.showlegend is not False for t in traces) > 1 else 34,
            "b": 8,
        },
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "height": 300,
        "dragmode": False,
    }
    return go.Figure(traces, base).update_layout(layout)


def line(at: int) -> dict[str, Any]:
    """The first is bold; the others differ by dash as well as by colour."""
    if not at:
        return {"color": CHART["kept"], "width": 3}
    dashes = ("dash", "dot", "dashdot", "longdash", "longdashdot")
    return {"color": SERIES[(at - 1) % 5], "width": 2, "dash": dashes[(at - 1) % 5]}


def doubling(values: Floats) -> dict[str, Any]:
    """An axis for base-2 logarithms, labelled with the numbers themselves."""
    powers = np.arange(np.floor(values.min(initial=3)), np.ceil(values.max(initial=4)) + 1)
    powers = powers[:: len(powers) // 12 + 1]
    return {
        "tickvals": powers.tolist(),
        "ticktext": [f"{2.0**p:g}" for p in powers],
        "zeroline": False,
    }


def by_name(names: list[str]) -> dict[str, Any]:
    """An axis that lists these from the top; positions, so that equal labels do not merge."""
    return {"tickvals": list(range(len(names))), "ticktext": names, "autorange": "reversed"}
