import io

from PIL import Image
from playwright.sync_api import expect

from nmsviz.demo.lessons import LESSONS
from nmsviz.demo.scenes import bundled_scene


def method(user, name, menu="NMS settings"):
    user.tap(menu).choose("Method", name).page.keyboard.press("Escape")
    return user.settle()


def test_soft_nms_follows_both_sliders_and_shows_decay(user):
    method(user, "Gaussian")
    for name, value, changes in (
        ("Sigma", 0.2, {"sigma": 0.2}),
        ("Score cut", 0.6, {"sigma": 0.2, "score": 0.6}),
    ):
        scene = bundled_scene("crowd")
        kept = len(
            scene.under(scene.settings._replace(method="soft-gaussian", **changes)).trace.kept
        )
        expect(user.slide(name, value).status).to_contain_text(f"Kept {kept} of")
    user.press("Steps", "Forward", "Forward")
    expect(user.viewer.locator(".sentence")).to_contain_text("its score decays from 0.87 to 0.01")


def test_fusion_shows_members_and_compares_with_greedy(classic):
    method(classic, "fusion").press("#1")
    expect(classic.why).to_contain_text("mean of itself and #2")
    classic.press("Steps", "Forward", "Forward")
    expect(classic.viewer.locator(".sentence")).to_contain_text("it joins")
    classic.press("Compare")
    expect(method(classic.idle(), "Greedy", "Side B").status).to_contain_text("in A, 3 in B")


def test_a_pixel_is_shown_beside_its_neighbours(user):
    user.go("Edges").settle().click(300, 250, pane=1)
    expect(user.page.get_by_role("region", name="Pixel")).to_contain_text(
        "its neighbours along the gradient"
    )


def test_every_lesson_opens_and_challenges_are_checked(user):
    lesson = user.go("Learn").settle().page.get_by_role("region", name="Lesson")
    expect(user.drag(400, 330, 317, 250).viewer).to_contain_text("Right.")
    for each in list(LESSONS.values())[1:]:
        user.press("Next lesson")
        expect(lesson).to_contain_text(each.title)
        if each.options:
            user.idle().press(each.options[0])
            expect(lesson).to_contain_text(each.retry)
        user.idle()
    expect(user.go("Explore").status).to_have_text("Kept 18 of 103")


def test_presenting_leaves_the_picture_and_its_controls(user):
    user.press("Present")
    expect(user.viewer.get_by_role("table")).to_be_hidden()
    assert user.viewer.bounding_box()["height"] == 768
    user.page.keyboard.press("Escape")
    expect(user.viewer.get_by_role("table")).to_be_visible()


def test_the_address_holds_boxes_view_and_step(classic, visitor):
    classic.press("Draw candidate")
    classic.drag(20, 20, 90, 90).press("Steps", "Forward", "Forward")
    classic.page.wait_for_timeout(1500)
    other = visitor().open(classic.page.url)
    expect(other.status).to_have_text("Kept 1 of 4 so far")
    expect(other.viewer.locator(".sentence")).to_contain_text("overlaps #1")
    broken = visitor().open(classic.page.url[:-9])
    expect(broken.alert).to_contain_text("damaged")
    expect(broken.status).to_have_text("Kept 18 of 103")


def test_the_offline_page_gifs_and_a_picture_of_the_view(user, visitor, write):
    user.viewer.get_by_label("More").click()
    assert Image.open(io.BytesIO(user.download("Save this view"))).width > 1500
    assert Image.open(io.BytesIO(user.tap("Export").download("steps (GIF)"))).n_frames > 18
    reader = visitor(offline=True).open(write("nms.html", user.download("Offline page")).as_uri())
    expect(reader.slide("NMS IoU", 0.6).status).to_have_text("Kept 21 of 103")
    reader.press("#2")
    expect(reader.why).to_contain_text("removed by #1")
    reader.press("Steps", "Forward")
    expect(reader.viewer.locator(".sentence")).to_contain_text("#1 has the best score")
