"""How long a user waits in the browser for each page, on a usual input and on a large one."""

import gzip
import json
import tempfile
import time
from pathlib import Path

from benchmarks import tuning
from benchmarks.common import report
from tests.browser.driver import LAPTOP, User, chromium, serving
from tests.samples import picture

CHART, CARD, READY = ".js-plotly-plot .gtitle", ".case img", ".viewer[aria-busy=false]"
# What to click, one after the other, and what shows that it is done.
TOUR = [
    ("Tune", "link", CHART),
    ("Errors", "radio", CARD),
    ("By eye", "radio", ".st-key-cards_pairs img"),
    ("Audit", "link", "text=/break (or mislead )?training/"),
    ("Charts", "radio", "text=Boxes on each image"),
    ("Repair", "radio", "text=Download the repaired copy"),
    ("Anchors", "link", f".anchors{READY}"),
    ("5 Proposals", "button", ".funnel"),
    ("Dataset", "radio", "text=Objects and anchors"),
    ("Fit anchors to this dataset", "button", "text=not used for fitting"),
]


def waited(page, act, shows):
    start = time.perf_counter()
    act()
    while not page.locator(shows).count():
        assert time.perf_counter() - start < 60, shows
        page.wait_for_timeout(10)
    return time.perf_counter() - start


def tour(browser, files):
    with serving(*files) as server, browser.new_context(**LAPTOP) as context:
        user, times = User(context.new_page()).open(server.url), {}
        for name, role, shows in TOUR:
            target = user.idle().page.get_by_role(role, name=name).first
            times[name] = waited(user.page, target.click, shows)
        return times


def large_photo(browser, folder):
    path = Path(folder, "large.jpg")
    path.write_bytes(picture(8660, 5773, "JPEG"))
    with serving() as server, browser.new_context(**LAPTOP) as context:
        page = User(context.new_page()).open(server.url).page
        upload = page.locator("input[type=file]")
        took = waited(page, lambda: upload.set_input_files(path), f"{READY} >> text=Kept 0 of 0")
        report("Drop a 50-megapixel photo", "", took, unit=" s")
        edges = page.get_by_role("link", name="Edges")
        report("Edges, on that photo", "", waited(page, edges.click, "text=edge pixels"), unit=" s")


if __name__ == "__main__":
    results = json.loads(gzip.decompress(tuning.CANDIDATES.read_bytes()))
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        tour(browser, [tuning.TRUTH.parent])  # compiles
        usual, large = (tour(browser, tuning.copies(folder, results, count)) for count in (1, 10))
        for name in usual:
            report(f"{name}, 1,900 images", f"{usual[name]:.1f} s on 190", large[name], unit=" s")
        large_photo(browser, folder)
