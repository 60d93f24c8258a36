"""A report as one HTML file that needs nothing else."""

from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any

STYLES = Path(__file__).with_name("shared.css")
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data: blob:; style-src 'unsafe-inline';
 script-src 'unsafe-inline' blob:">
<title>{title}</title><style>{styles}</style>
{body}</html>"""
_LAYOUT = Path(__file__).with_name("report.css")


def page(title: str, body: str, styles: str = "") -> bytes:
    return _PAGE.format(title=escape(title), styles=styles, body=body).encode("utf-8", "replace")


def report(title: str, parts: Iterable[str]) -> bytes:
    return page(
        title,
        tag("h1", title) + "".join(parts),
        STYLES.read_text("utf-8") + _LAYOUT.read_text("utf-8"),
    )


def tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def figures(items: Iterable[tuple[str, str, str]]) -> str:
    """Headline numbers, each with its name and a line that says what it means."""
    cards = (
        f"<div><p>{tag('b', value)} {escape(name)}</p>{tag('small', words)}</div>"
        for value, name, words in items
    )
    return f'<div class="figures">{"".join(cards)}</div>'


def charts(plots: Iterable[Any]) -> str:
    """Call it once for a report: the first chart carries Plotly itself."""
    options = {"full_html": False, "config": {"displayModeBar": False}}
    parts = (
        plot.update_layout(template="plotly_white").to_html(include_plotlyjs=not at, **options)
        for at, plot in enumerate(plots)
    )
    return f'<div class="charts">{"".join(parts)}</div>'
