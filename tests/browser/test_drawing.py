import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driver import PHONE, User, free_port, serving


def corners(user, title):
    return [float(user.field(f"{n} of {title}").input_value()) for n in ("x1", "y1", "x2", "y2")]


def test_draw_move_resize_delete_and_undo(blank):
    expect(blank.viewer).to_contain_text("No boxes yet")
    blank.press("Draw candidate")
    blank.drag(100, 100, 300, 300).press("Select")
    blank.viewer.get_by_label("corners").check()
    blank.drag(200, 200, 250, 220).drag(350, 320, 400, 400)
    assert corners(blank, "#1") == pytest.approx([150, 120, 400, 400], abs=3)
    blank.page.keyboard.press("Delete")
    expect(blank.status).to_have_text("Kept 0 of 0")
    for key in ("Control+z", "Control+z", "Control+z", "Control+y"):
        blank.page.keyboard.press(key)
    assert corners(blank.settle(), "#1") == pytest.approx([150, 120, 350, 320], abs=3)


def test_the_table_edits_score_and_class(classic):
    classic.field("score of #3").fill("0,95")
    classic.page.keyboard.press("Enter")
    expect(classic.field("score of #1")).to_have_value("0.95")
    expect(classic.status).to_have_text("Kept 2 of 3")
    classic.field("class of #2").fill("<b>dog</b>")
    classic.page.keyboard.press("Enter")
    expect(classic.row("#2")).to_contain_text("kept")
    expect(classic.field("class of #2")).to_have_value("<b>dog</b>")


def test_clicking_again_reaches_the_box_underneath(classic):
    told = {classic.click(270, 200).why.inner_text()[:2] for _ in range(3)}
    assert told == {"#1", "#2", "#3"}


def test_scatter_turns_truths_into_a_lesson(blank):
    blank.press("Draw truth")
    blank.drag(100, 100, 300, 300).press("Scatter")
    expect(blank.status).to_contain_text("of 8")
    expect(blank.viewer).to_contain_text("simulated boxes")
    expect(blank.click(200, 200).why).to_contain_text("is kept")


def burst(user, count=12):
    user.press("Draw candidate")
    for k in range(count):
        user.drag(20 + 60 * k, 50, 60 + 60 * k, 150, wait=False)


def test_a_burst_survives_an_immediate_page_switch(blank):
    burst(blank)
    expect(blank.go("Anchors").status).to_contain_text("anchors")
    expect(blank.go("Explore").status).to_have_text("Kept 12 of 12")


def test_a_burst_survives_an_immediate_reload(blank):
    burst(blank)
    blank.page.reload()
    expect(blank.status).to_have_text("Kept 12 of 12")
    blank.settle().page.reload()
    expect(blank.status).to_have_text("Kept 12 of 12")


def test_boxes_survive_a_server_restart(visitor):
    port, user = free_port(), visitor()
    with serving(port=port) as server:
        burst(user.open(server.url).choose("Scene", "Blank canvas").settle(), 3)
        user.settle()
    user.drag(100, 300, 200, 400, wait=False)  # while nobody is listening
    with serving(port=port):
        expect(user.status).to_have_text("Kept 4 of 4", timeout=90_000)


def test_fingers_draw_and_pinch(visitor, url):
    user = visitor(PHONE).open(url).choose("Scene", "Blank canvas").settle()
    screen = user.page.context.new_cdp_session(user.page)

    def swipe(*paths):
        for kind, at in (("touchStart", 0), ("touchMove", 1), ("touchMove", 2)):
            points = [{"x": p[at][0], "y": p[at][1], "id": k} for k, p in enumerate(paths)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        user.settle()

    user.press("Draw candidate")
    swipe([user.at(x, x) for x in (100, 200, 400)])
    expect(user.status).to_have_text("Kept 1 of 1")
    width = user.at(800, 0)[0] - user.at(0, 0)[0]
    swipe([user.at(x, 280) for x in (350, 300, 200)], [user.at(x, 280) for x in (450, 500, 600)])
    assert user.at(800, 0)[0] - user.at(0, 0)[0] == pytest.approx(4 * width, rel=0.1)
    expect(user.status).to_have_text("Kept 1 of 1")


def test_a_box_is_drawn_and_moved_by_keyboard(blank):
    blank.viewer.locator("canvas").focus()
    for key in ("t", "Enter"):
        blank.page.keyboard.press(key)
    before = corners(blank.settle(), "T1")
    blank.page.keyboard.press("Shift+ArrowRight")
    assert corners(blank.settle(), "T1") == pytest.approx(before + np.array([10, 0, 10, 0]))


def test_a_new_tab_offers_what_a_closed_one_drew(blank, url):
    burst(blank, 3)
    blank.settle().page.wait_for_timeout(1500)
    later = User(blank.page.context.new_page())
    blank.page.goto("about:blank")
    later.open(url).press("Bring them back")
    expect(later.status).to_have_text("Kept 3 of 3")


def test_the_scene_picker_follows_a_page_switch(classic):
    for page in ("Anchors", "Explore"):
        picker = classic.go(page).settle().page.get_by_role("combobox", name="Scene")
        expect(picker).to_have_value("The classic three boxes")


def test_presenting_edits_nothing_and_a_clicker_steps(classic):
    classic.press("Present")
    classic.click(200, 300).drag(200, 300, 400, 300).press("Steps")
    for key in ("PageDown", "PageDown"):
        classic.page.keyboard.press(key)
    expect(classic.viewer.locator(".sentence")).to_contain_text("overlaps #1 by 0.41")
