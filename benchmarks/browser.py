"""What a user waits for in headless Chromium, beside a Streamlit app that does nothing."""

import os
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.common import clustered, ms, report
from benchmarks.datasets import write_coco
from tests.browser.driver import LAPTOP, User, chromium, serving
from tests.samples import picture

BARE = [sys.executable, "-m", "streamlit", "run", "benchmarks/bare_app.py"]
BARE += ["--server.headless=true", "--server.port"]

# Do something on each of 150 frames; frames a second over the last 140.
FRAMES = """async (element, [low, high, wheel]) => {
  const frame = () => new Promise(requestAnimationFrame);
  const { x, y } = element.getBoundingClientRect();
  let start;
  for (let k = 0; k < 150; k++) {
    const now = await frame(), swing = Math.abs((k % 40) - 20) / 20;
    if (k === 9) start = now;
    if (k === 149) return 140000 / (now - start);
    if (wheel) {
      const turn = { deltaY: k % 40 < 20 ? -30 : 30, clientX: x + 300, clientY: y + 200 };
      element.dispatchEvent(new WheelEvent("wheel", { ...turn, bubbles: true }));
    } else {
      element.value = low + (high - low) * swing;
      element.dispatchEvent(new Event("input", { bubbles: true }));
    }
  }
}"""
EDIT = """({ app }, edit) => new Promise((done) => {
  const start = performance.now();
  app.edit(edit);
  const check = () => (app.link.pending.length || app.frame ? setTimeout(check) : done(performance.now() - start));
  check();
})"""  # noqa: E501
TURN = """async () => {
  const last = () => [...document.querySelectorAll(".case b")].at(-1)?.textContent;
  await new Promise((done) => setTimeout(done, 400));
  const before = last(), start = performance.now();
  document.querySelector('button[aria-label^="Next"]').click();
  while (last() === before) await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""
ECHO = """(k) => new Promise((done) => {
  const start = performance.now();
  window.answered = (n) => n === k && done(performance.now() - start);
  window.ask(k);
})"""


@contextmanager
def looking_at(browser, count, size=(1280, 720)):
    with tempfile.TemporaryDirectory() as folder:
        photo, boxes = Path(folder, "scene.jpg"), Path(folder, "scene.npy")
        photo.write_bytes(picture(*size, "JPEG"))
        np.save(boxes, np.column_stack(clustered(count)))
        with serving(photo, boxes) as server, browser.new_context(**LAPTOP) as context:
            yield User(context.new_page()).open(server.url).idle()


def frames(user, what, slider, low=0.4, high=0.6, target=55):
    sent = len(user.sent)
    element = user.slider(slider) if slider else user.viewer.locator("canvas").first
    rate = element.evaluate(FRAMES, [low, high, not slider])
    assert len(user.sent) == sent, "a drag must send nothing"
    report(what, "no messages sent", rate, at_least=target, unit=" fps")


def dragging(browser):
    for count in (8400, 30_000):
        with looking_at(browser, count) as user:
            frames(user, f"Drag NMS IoU, 0.4–0.6, {count:,} boxes", "NMS IoU")
            frames(user, f"Drag NMS IoU, 0.9–1, {count:,} boxes", "NMS IoU", 0.9, 1)
            user.slide("NMS IoU", 0.5)
            frames(user, f"Zoom, {count:,} boxes", None)
            frames(user, f"Drag the score cut, {count:,} boxes", "Score cut", 0, 0.4)
    with looking_at(browser, 100, size=(1333, 800)) as user:  # the most that FPN's resize allows
        user.press("Draw truth")
        for left in range(100, 1200, 150):
            user.drag(left, 100, left + left / 8, 200 + left / 2)
        user.go("Anchors").choose("Detector", "FPN").settle()
        count = user.status.inner_text().split()[0]
        frames(user, f"Drag positive IoU, {count} anchors", "Positive IoU", 0.3, 0.8)


def typical(page, call):
    """Seconds on a page at rest, and on one that is drawing frames, as during a drag."""
    medians = []
    for first in (1, 101):
        times = []
        for k in range(first, first + 40):
            times.append(call(k) / 1e3)
            page.wait_for_timeout(60 + k % 17)
        medians.append(statistics.median(times[5:]))
        page.evaluate("() => { const tick = () => requestAnimationFrame(tick); tick(); }")
    return medians


def editing(browser):
    with serving("echo", command=BARE) as server, browser.new_context(**LAPTOP) as context:
        page = context.new_page()
        page.goto(server.url)
        page.wait_for_function("Boolean(window.ask)")
        floors = typical(page, lambda k: page.evaluate(ECHO, k))
    ours, idle = (
        round_trips(browser, edit)
        for edit in (
            lambda k: {"op": "change", "id": 5, "box": [k, k, 99 + k, 99 + k]},
            lambda k: {"op": "dismiss"},
        )
    )
    for at, when in enumerate(("from rest", "during a drag")):
        for what, floor in (("the viewer, changing nothing", idle), ("an empty component", floors)):
            detail = f"{ms(ours[at])}; {what} {ms(floor[at])}"
            title = f"Edit to repainted, 1,000 boxes, {when}"
            report(title, detail, ours[at] / floor[at], at_most=1.5)


def round_trips(browser, edit):
    with looking_at(browser, 1000) as user:
        holder = user.page.locator(".holder")
        return typical(user.page, lambda k: holder.evaluate(EDIT, edit(k)))


def turning(browser):
    took = {}
    for images in (200, 120_000):
        with tempfile.TemporaryDirectory() as folder:
            labels = write_coco(Path(folder, "labels.json"), images, images * 43 // 6)
            with serving(labels) as server, browser.new_context(**LAPTOP) as context:
                page = User(context.new_page()).open(server.url).go("Audit").tap("Gallery").page
                took[images] = statistics.median(page.evaluate(TURN) for _ in range(15)) / 1e3
    detail = f"{ms(took[120_000])}; on 200 images {ms(took[200])}"
    report("Turn a gallery page, 120,000 images", detail, took[120_000] / took[200], at_most=1.5)


def launch(browser, selector, **options):
    with browser.new_context(**LAPTOP) as context:
        page, start = context.new_page(), time.perf_counter()
        with serving(**options) as server:
            page.goto(server.url, wait_until="commit")
            while not page.locator(selector).count():
                time.sleep(0.02)
            return time.perf_counter() - start


def launching(browser):
    ready = ".viewer[aria-busy=false]"
    runs = [
        (launch(browser, ready), launch(browser, "[data-testid=stText]", command=BARE))
        for _ in range(5)
    ]
    ours, floor = np.median(runs, axis=0)
    detail = f"{ms(ours)}; a one-line app {ms(floor)}"
    report("Launch to first picture", detail, ours / floor, at_most=1.5)
    with tempfile.TemporaryDirectory() as empty:
        first = launch(browser, ready, env=os.environ | {"NUMBA_CACHE_DIR": empty})
    report(
        "The once-only compile adds",
        f"first launch {ms(first)}",
        first - ours,
        at_most=6,
        unit=" s",
    )


if __name__ == "__main__":
    with chromium() as browser:
        for part in (dragging, editing, turning, launching):
            part(browser)
