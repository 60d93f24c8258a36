import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from nmsviz.render import bundle
from tests import naive, samples
from tests.browser.driver import PHONE


def pixels(user, pane=0):
    shot = user.viewer.locator("canvas").nth(pane).screenshot()
    return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB"), int)


def painted(user, colour, pane=0):
    return (np.abs(pixels(user, pane) - colour).sum(axis=2) < 12).sum()


def test_it_opens_on_the_crowd_and_fits_a_laptop(user):
    expect(user.status).to_have_text("Kept 18 of 103")
    expect(user.slider("Score cut")).to_be_in_viewport(ratio=1)
    main = user.page.get_by_test_id("stMain")
    assert main.evaluate("main => main.scrollHeight - main.clientHeight") <= 1


def test_the_picture_follows_a_drag_with_no_traffic(user):
    mouse, before = user.page.mouse, pixels(user)
    mouse.move(*user.on_track("NMS IoU", 0.4))
    mouse.down()
    sent = len(user.sent)
    mouse.move(*user.on_track("NMS IoU", 0.6), steps=8)
    expect(user.status).to_have_text("Kept 21 of 103")
    assert (pixels(user) != before).any()
    assert len(user.sent) == sent
    mouse.up()
    expect(user.settle().row("#2")).to_contain_text("removed by #1, IoU 0.98")


def test_the_score_cut_changes_what_enters(classic):
    expect(classic.slide("Score cut", 0.8).status).to_have_text("Kept 1 of 2")
    classic.press("#3")
    expect(classic.why).to_contain_text("never enters NMS")


def test_why_a_box_was_removed(classic):
    classic.click(160, 80)
    expect(classic.why).to_contain_text("#3 is removed by #1: their IoU is 0.52 > 0.40")
    expect(classic.why).to_contain_text("intersection 23,600 ÷ union 44,975")
    expect(classic.why).to_contain_text("Survives at NMS IoU 0.53–1.00")
    expect(classic.row("#3")).to_have_class(re.compile("selected"))


def test_a_remedy_leaves_one_of_two_survivors(user):
    user.choose("Scene", "also a truck").settle().click(560, 120)
    user.press("Why did this and another both stay?")
    user.click(560, 120)
    expect(user.why).to_contain_text("NMS only compares boxes of one class")
    user.why.get_by_role("button", name="compete").click()
    expect(user.status).to_have_text("Kept 4 of 37")
    user.idle().press("Undo")
    expect(user.status).to_have_text("Kept 5 of 37")


def test_compare_marks_the_difference_and_shares_its_zoom(classic):
    classic.press("Compare")
    expect(classic.status).to_have_text("Kept 1 of 3 at 0.40, and 3 at 0.60")
    expect(classic.row("#2")).to_contain_text("kept only at 0.60")
    assert painted(classic, (255, 225, 77), 1) > 5 * painted(classic, (255, 225, 77), 0)
    before = classic.at(0, 0, pane=1)
    classic.page.mouse.move(*classic.at(260, 200))
    classic.page.mouse.wheel(0, -400)
    assert classic.settle().at(0, 0, pane=1)[0] < before[0] - 100


def test_steps_tell_each_phase(classic):
    classic.slide("NMS IoU", 0.5).press("Steps")
    told = classic.viewer.locator(".sentence")
    for sentence, line in [
        ("Sort the 3 boxes", "best score first"),
        ("#1 has the best score left", "keep(best)"),
        ("#2 overlaps #1 by only 0.41 ≤ 0.50", "if IoU"),
        ("#3 overlaps #1 by 0.52 > 0.50, so it goes", "if IoU"),
        ("#1 removes #3, leaving 1", "remove(rival)"),
        ("#2 has the best score left", "keep(best)"),
    ]:
        expect(told).to_contain_text(sentence)
        expect(classic.viewer.locator("[aria-current=step]")).to_contain_text(line)
        classic.page.keyboard.press("ArrowRight")
    classic.press("Play")
    expect(told).to_contain_text("2 kept, out of 3")
    classic.press("First step")
    expect(told).to_contain_text("Sort")


def test_the_cap_is_told_apart(classic):
    classic.slide("NMS IoU", 0.6).tap("NMS settings")
    classic.page.get_by_label("Keep at most").fill("2")
    classic.page.keyboard.press("Enter")
    expect(classic.row("#3")).to_contain_text("over the cap")
    expect(classic.status).to_have_text("Kept 2 of 3")


def test_the_displayed_overlap_equals_a_naive_one(user):
    boxes = samples.scene(3)[0].tolist()
    source = (bundle.FOLDER / "geometry.js").read_text()
    found = user.page.evaluate(
        """async ([source, boxes]) => {
            const blob = new Blob([source], { type: "text/javascript" });
            const { division } = await import(URL.createObjectURL(blob));
            return boxes.flatMap((a) => boxes.flatMap((b) =>
              [division(a, b), division(a, b, 1), division(a, b, 0, "IoS")].map((d) => d.value)));
        }""",
        [source, boxes],
    )
    ways = [(0, False), (1, False), (0, True)]
    assert found == pytest.approx([naive.iou(a, b, *w) for a in boxes for b in boxes for w in ways])


def test_a_phone_needs_no_sideways_scrolling(visitor, url):
    user = visitor(PHONE, color_scheme="dark").open(url)
    expect(user.slider("NMS IoU")).to_be_in_viewport(ratio=1)
    main = user.page.get_by_test_id("stMain")
    assert main.evaluate("main => main.scrollWidth - main.clientWidth") == 0
