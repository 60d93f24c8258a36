import re

from playwright.sync_api import expect

import nmsviz
from nmsviz.demo.streets import streets
from nmsviz.tuning.operating import Operating
from tests.browser.driver import serving
from tests.graphs import two_dogs
from tests.samples import picture
from tests.test_tune import IDS, simulated


def test_advice_and_a_clicked_cell_reach_the_line_to_paste(user):
    page = user.go("Tune").choose("Goal", "Best F1").page
    advice = nmsviz.advise(nmsviz.tune(streets()), "f1")
    expect(page.get_by_text(f"Best F1: {advice.value:.3f}")).to_be_visible()
    user.tap("Use it").tap("Line to paste")
    expect(page.locator("code")).to_contain_text(f"conf={advice.score:g}, iou={advice.nms_iou:g}")
    area = user.tap("Curves").page.locator(".nsewdrag").last.bounding_box()
    spot = area["x"] + 0.8 * area["width"], area["y"] + 0.3 * area["height"]
    page.mouse.move(*spot)
    page.wait_for_timeout(400)
    page.mouse.click(*spot, delay=50)
    user.idle().idle().tap("Line to paste")
    expect(page.locator("code")).to_contain_text(re.compile(r"conf=0\.7\d?, iou=0\.8\)"))


def test_an_error_opens_coloured_and_the_figures_follow_the_slider(user):
    page = user.go("Tune").tap("Errors").page
    false = Operating(nmsviz.tune(streets())).grid("false")[25, 50]
    expect(page.get_by_text(f"missed, {false:.0f} false")).to_be_visible()
    page.get_by_text("Duplicate").click()
    user.idle().page.get_by_role("button", name=re.compile(r"Open .*jpg")).first.click()
    expect(user.viewer.locator(".line.selected")).to_contain_text("kept, false")
    marks = user.viewer.get_by_text("Mark errors")
    before = marks.inner_text()
    page.mouse.move(*user.on_track("NMS IoU", 0.5))
    page.mouse.down()
    page.mouse.move(*user.on_track("NMS IoU", 0.95))
    expect(marks).not_to_have_text(before)


def test_truths_then_misnumbered_candidates_are_joined_and_mapped(user, write):
    truth, results = simulated(2)
    page = user.go("Tune").drop(write("t.json", truth)).page
    expect(page.get_by_text("hold no candidates")).to_be_visible()
    user.drop(
        write("c.json", [row | {"category_id": IDS.index(row["category_id"])} for row in results])
    )
    user.tap("Map them")
    right = nmsviz.tune(nmsviz.load(write("t.json", truth)), nmsviz.load(write("r.json", results)))
    expect(page.locator(".figures")).to_contain_text(f"{right.ap[50]:.3f} AP")
    for tab in ("By eye", "Classes"):
        expect(user.tap(tab).page.locator(".js-plotly-plot")).to_have_count(1)


def test_a_model_runs_on_a_dropped_photo(visitor, write):
    with serving("--model", write("m.onnx", two_dogs())) as server:
        user = visitor().open(server.url).drop(write("me.png", picture()))
        expect(user.status).to_have_text("Kept 1 of 2")
        expect(user.field("class of #1")).to_have_value("dog")
