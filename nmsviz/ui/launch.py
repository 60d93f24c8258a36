"""Start the server."""

import gc
import os
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import wait

from streamlit import runtime
from streamlit.web import cli

from nmsviz.core.paths import ROOT
from nmsviz.ui import warmup


def launch(paths: Sequence[str], port: int | None, browser: bool) -> None:
    """Serve until interrupted. Bad files are refused here, before a browser opens."""
    if paths:
        from nmsviz.ui.state import launched

        launched(tuple(paths))
    sys.setswitchinterval(0.0005)  # or the server waits 5 ms for each turn while a script computes
    threading.Thread(target=_warm_up, daemon=True).start()
    options = [f"--server.port={port}"] if port else []
    options += [] if browser else ["--server.headless=true"]
    if not {"STREAMLIT_SERVER_ADDRESS", "STREAMLIT_SERVER_ALLOWED_HOSTS"} & os.environ.keys():
        # Or a web page could point its own name at this machine, and read the files opened here.
        options += [f"--server.allowedHosts={host}" for host in ("127.0.0.1", "localhost")]
    cli.main(["run", str(ROOT / "app.py"), *options, "--", *paths], prog_name="streamlit")


def _warm_up() -> None:
    """Use the time in which the browser loads the page; any earlier would hold up the server."""
    while not (runtime.exists() and runtime.get_instance().state != runtime.RuntimeState.INITIAL):
        time.sleep(0.01)
    time.sleep(0.03)
    wait([warmup.job("Explore")])
    # A server has to collect as usual, but need never look at what the imports made.
    gc.freeze()
    gc.set_threshold(2000)
