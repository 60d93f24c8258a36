import numpy as np
import pytest
from playwright.sync_api import expect

import nmsviz
from nmsviz.demo.scenes import bundled_scene
from nmsviz.demo.streets import streets
from tests.samples import picture

DOG = bundled_scene("truck")


@pytest.fixture
def dog(user):
    return user.choose("Scene", "also a truck").go("Anchors").settle()


def counts(user):
    lines = user.viewer.locator(".tally .main").all_inner_texts()
    return {name.lower(): int(n.replace(",", "")) for name, n in map(str.split, lines)}


def expected(preset="faster-rcnn", **changes):
    return nmsviz.assign(DOG.truths.xyxy, DOG.width, DOG.height, preset, **changes).counts


def test_both_thresholds_follow_the_drag_and_equal_python(dog):
    assert counts(dog) == expected()
    mouse = dog.page.mouse
    for name, start, end, changes in [
        ("Negative IoU", 0.3, 0.45, {"negative_iou": 0.45}),
        ("Positive IoU", 0.7, 0.2, {"positive_iou": 0.2, "negative_iou": 0.2}),
    ]:
        mouse.move(*dog.on_track(name, start))
        mouse.down()
        sent = len(dog.sent)
        mouse.move(*dog.on_track(name, end), steps=5)
        assert (counts(dog.settle()), len(dog.sent)) == (expected(**changes), sent)
        mouse.up()
        assert counts(dog.settle().idle()) == expected(**changes)


def test_a_cell_lists_its_nine_anchors(dog):
    cell = dog.click(240, 380).page.get_by_role("region", name="Cell")
    expect(cell.locator(".anchor-list button")).to_have_count(9)
    for words in ("0.80 T1", "positive: IoU ≥ 0.70", "negative: IoU < 0.30", "crosses the border"):
        expect(cell).to_contain_text(words)


def test_colours_follow_a_moved_truth(dog):
    assert counts(dog.drag(200, 480, 260, 450)) != expected()
    dog.press("Undo")
    assert counts(dog) == expected()


def test_turning_off_the_best_anchor_rule_strands_an_object(dog):
    expect(dog.row("T4")).to_contain_text("rescued")
    dog.viewer.get_by_label("a truth’s best anchor").uncheck()
    expect(dog.row("T4")).to_contain_text("unmatched")
    assert counts(dog.settle()) == expected(best_anchor_rule=False)


@pytest.mark.parametrize(("title", "preset"), [("FPN", "faster-rcnn-fpn"), ("YOLOv5", "yolov5")])
def test_other_detectors(dog, title, preset):
    assert counts(dog.choose("Detector", title).settle()) == expected(preset)


def test_the_grid_is_editable_and_keeps_its_last_good_state(dog):
    for stride in ("32", "0"):
        if not dog.page.get_by_label("Stride").is_visible():
            dog.tap("Anchor settings")
        dog.page.get_by_label("Stride").fill(stride)
        assert counts(dog.tap("Apply").settle()) == expected(strides=[32])
    expect(dog.alert).to_contain_text("stride must be")


def test_an_image_without_truths_invites_one(dog, write):
    dog.drop(write("wide.png", picture(1000, 600))).settle()
    expect(dog.status).to_contain_text("21,546 anchors")
    assert counts(dog) == {"positive": 0, "negative": 8_151, "ignored": 13_395}
    expect(dog.viewer).to_contain_text("Choose Draw truth")


def test_the_sample_leaves_the_rest_ignored(dog):
    dog.press("3 Sample")
    positive = expected()["positive"]
    assert counts(dog) == {
        "positive": positive,
        "negative": 256 - positive,
        "ignored": 17_100 - 256,
    }
    expect(dog.viewer).to_contain_text(f"not sampled{expected()['negative'] + positive - 256:,}")


def test_only_positives_have_a_regression_loss(dog):
    dog.press("4 Loss")
    card = dog.page.get_by_role("region", name="Anchor’s loss")
    expect(card).to_contain_text("= 10 × 1 ×")
    dog.press("negative", "The implementations’")
    expect(card).to_contain_text("λ × p* × smooth L1 ÷ N = 1 × 0 × … ÷ 256 = 0.000000")
    dog.press("ignored")
    expect(card).to_contain_text("adds nothing")


def test_proposals_open_in_explore(dog):
    dog.press("5 Proposals")
    count = dog.viewer.locator(".funnel tr").last.locator("td").nth(2).inner_text()
    dog.button("Open these proposals in Explore").click()
    expect(dog.viewer).to_contain_text("under the score cut")
    expect(dog.slide("Score cut", 0).status).to_have_text(f"Kept {count} of 12,000")
    expect(dog.viewer).to_contain_text("simulated boxes")


def test_the_users_own_network(dog, tmp_path):
    np.savez(tmp_path / "rpn.npz", scores=np.linspace(0, 1, 17_100), offsets=np.zeros((17_100, 4)))
    expect(dog.drop(tmp_path / "rpn.npz").viewer).to_contain_text("Scores and offsets from rpn.npz")
    expect(dog.slider("Network quality")).to_be_hidden()
    expect(dog.choose("Detector", "FPN").viewer).to_contain_text("rpn.npz holds 17,100 anchors")


def test_from_the_chart_to_an_object_and_a_fit(user):
    page = user.go("Anchors").tap("Dataset").page
    matched = nmsviz.coverage(streets(), "faster-rcnn").counts["matched"]
    expect(page.locator(".figures")).to_contain_text(f"{matched} matched")
    area = page.locator(".nsewdrag").first.bounding_box()
    page.mouse.move(area["x"] + 3, area["y"] + area["height"] * 0.65)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] * 0.4, area["y"] + area["height"] - 3, steps=5)
    page.mouse.up()
    signs = (streets().boxes.labels[streets().boxes.truth] == "sign").sum()
    expect(page.get_by_text(f"{signs} selected, worst first")).to_be_visible()
    user.idle().tap("Fit anchors")
    expect(page.get_by_text("need retraining")).to_be_visible()
    user.first_row()
    expect(user.viewer.locator(".line.selected input")).to_have_value("sign")
    assert user.at(640, 0)[0] - user.at(0, 0)[0] > 3000


def test_a_truth_says_why_it_has_no_anchor(user):
    user.go("Anchors").settle().viewer.locator("canvas").focus()
    for _ in range(19):
        user.page.keyboard.press("]")
    expect(user.why).to_contain_text("T19 gets no anchor: those that suit it best")
    expect(user.row("T19")).to_be_in_viewport()
