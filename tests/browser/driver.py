"""Start the app and a browser, and use the page as a person would. Benchmarks borrow this."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

LAPTOP = {"viewport": {"width": 1366, "height": 768}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]

expect.set_options(timeout=45_000)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(*arguments, port=None, command=None, **options):
    """Yields the process, with the app's address as `url`."""
    port = port or free_port()
    command = command or [sys.executable, "-m", "nmsviz", "app", "--no-browser", "--port"]
    with tempfile.TemporaryFile("w+") as log:
        line = [*command, str(port), *map(str, arguments)]
        process = subprocess.Popen(line, stdout=log, stderr=log, **options)
        process.url = f"http://127.0.0.1:{port}"
        try:
            while process.poll() is None and not _listens(port):
                time.sleep(0.01)
            yield process
        finally:
            process.kill()
            process.wait()
            log.seek(0)
            output = log.read()
            assert "Traceback" not in output, re.sub(r"\x1b.*?m", "", output)[-2500:]


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium():
    """The browser in NMSVIZ_BROWSER, else Chromium on the PATH, else Playwright's own."""
    path = os.environ.get("NMSVIZ_BROWSER") or shutil.which("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


class User:
    def __init__(self, page):
        self.page, self.errors, self.sent, self.requests = page, [], [], []
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("websocket", lambda ws: ws.on("framesent", lambda data: self.sent.append(data)))
        self.viewer = page.locator(".viewer")
        self.status = self.viewer.get_by_role("status")
        self.alert = page.get_by_role("alert")
        self.why = page.get_by_role("region", name="Why?")

    def open(self, url):
        self.page.goto(url)
        return self.settle()

    def settle(self):
        """Wait until the picture shows the answer to everything asked."""
        self.page.evaluate("new Promise(r => requestAnimationFrame(() => setTimeout(r)))")
        expect(self.viewer).to_have_attribute("aria-busy", "false", timeout=90_000)
        return self

    def idle(self):
        self.page.wait_for_timeout(150)
        app = self.page.get_by_test_id("stApp")
        expect(app).to_have_attribute("data-test-script-state", "notRunning", timeout=90_000)
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, *names):
        for name in names:
            self.button(name).click()
            self.settle()

    def tap(self, text):
        """Press one of Streamlit's own buttons, whose names include their icon's."""
        self.page.locator("button:visible, [role=tab]").filter(has_text=text).first.click()
        return self.idle()

    def go(self, page):
        self.page.get_by_role("link", name=page).click()
        self.page.wait_for_timeout(300)
        return self.idle()

    def choose(self, box, option):
        self.page.get_by_role("combobox", name=box).first.click()
        self.page.get_by_role("option", name=option).first.click()
        return self.idle()

    def drop(self, *paths):
        before = len(self.sent)
        self.page.locator("input[type=file]").first.set_input_files(paths)
        while len(self.sent) < before + 2:  # one message asks where to upload, the next reruns
            self.page.wait_for_timeout(30)
        return self.idle()

    def paste(self, text):
        self.tap("Paste")
        self.page.get_by_label("Rows or a Python list").fill(text)
        return self.tap("Open these boxes").settle()

    def download(self, text):
        with self.page.expect_download() as event:
            self.page.locator("button:visible").filter(has_text=text).first.click()
        return event.value.path().read_bytes()

    def slider(self, name):
        return self.viewer.get_by_role("slider", name=name, exact=True)

    def slide(self, name, value):
        self.slider(name).fill(f"{value:g}")
        return self.settle()

    def on_track(self, name, value):
        box = self.slider(name).bounding_box()
        return box["x"] + 9 + (box["width"] - 18) * value, box["y"] + box["height"] / 2

    def at(self, x, y, pane=0):
        """Where a point of the picture is on the screen."""
        return self.page.locator(".holder").evaluate(
            """(holder, [x, y, at]) => {
                const pane = holder.app.stage.panes[at], edge = pane.canvas.getBoundingClientRect();
                const [left, top] = pane.place([x, y, x, y]);
                return [edge.left + left, edge.top + top];
            }""",
            [x, y, pane],
        )

    def click(self, x, y, pane=0):
        self.page.mouse.click(*self.at(x, y, pane))
        return self.settle()

    def drag(self, x1, y1, x2, y2, wait=True):
        start, end = self.at(x1, y1), self.at(x2, y2)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()
        return self.settle() if wait else self

    def field(self, name):
        return self.viewer.get_by_role("table").get_by_label(name, exact=True)

    def row(self, title):
        return self.viewer.get_by_role("row").filter(has=self.button(title))

    def first_row(self):
        """Click the first row of one of Streamlit's tables, which want to be hovered first."""
        table, where = self.page.get_by_test_id("stDataFrame").first, {"x": 60, "y": 52}
        table.hover(position=where)
        self.page.wait_for_timeout(300)
        table.click(position=where, delay=60)
