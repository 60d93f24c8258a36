"""Start the server."""

from collections.abc import Sequence

from nmsviz.core.paths import ROOT
from nmsviz.ui import warmup


def launch(paths: Sequence[str], port: int | None, browser: bool) -> None:
    """Serve until interrupted. Bad files are refused here, before a browser opens."""
    from streamlit.web import cli

    if paths:
        from nmsviz.ui.state import launched

        launched(tuple(paths))
    warmup.job("suppression")  # runs while the server starts and the browser loads the page
    options = [f"--server.port={port}"] if port else []
    options += [] if browser else ["--server.headless=true"]
    cli.main(["run", str(ROOT / "app.py"), *options, "--", *paths], prog_name="streamlit")
