"""Take the pictures in the docs from the running app: `python -m docs.pictures`."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from nmsviz.render import gif
from tests.browser.driver import LAPTOP, User, chromium, serving

FOLDER = Path(__file__).with_name("pictures")


def shot(user):
    user.idle().page.mouse.move(700, 20)
    user.page.evaluate("document.activeElement.shadowRoot?.activeElement?.blur()")
    user.page.wait_for_timeout(400)
    return Image.open(io.BytesIO(user.page.screenshot())).convert("RGB")


def save(user, name):
    user.page.wait_for_timeout(1200)
    shot(user).quantize(256, Image.Quantize.MEDIANCUT).save(FOLDER / f"{name}.png", optimize=True)


def main(user):
    frames = [shot(user.slide("NMS IoU", iou)) for iou in (0.4, 0.15, 0.6, 0.8, 0.95, 0.4)]
    for button in ("Compare", "Steps", "Forward", "Forward", "Forward"):
        user.press(button)
        frames.append(shot(user))
    small = [
        (np.asarray(frame.resize((1024, 576), Image.Resampling.LANCZOS)), 1100) for frame in frames
    ]
    (FOLDER / "app.gif").write_bytes(gif.encode(small))
    user.choose("Scene", "Horses").settle().press("Result", "#4")
    save(user, "explore")
    save(user.choose("Scene", "also a truck").go("Anchors").settle(), "anchors")
    save(user.go("Tune"), "tune")
    save(user.go("Audit").tap("Repair"), "audit")
    save(user.go("Learn").choose("Lesson", "4.").settle(), "learn")


if __name__ == "__main__":
    with serving() as server, chromium() as browser:
        main(User(browser.new_context(**LAPTOP).new_page()).open(server.url))
