"""The README's three jobs, from start to finish; and names that try to be more than names."""

import io
import re

from PIL import Image
from playwright.sync_api import expect

from tests.browser.driver import PHONE
from tests.samples import picture, zipped


def test_teach_on_a_photo_and_leave_with_a_gif_and_a_link(user, visitor, write):
    photo = write("mine.png", picture(640, 480))
    user.drop(photo).settle().press("Draw truth")
    user.drag(100, 100, 300, 400).press("Scatter", "Steps", "Last step")
    kept = user.status.inner_text()
    user.page.wait_for_timeout(700)
    expect(user.go("Anchors").row("T1")).to_contain_text("best IoU")
    assert (
        Image.open(io.BytesIO(user.go("Explore").tap("Export").download("steps (GIF)"))).n_frames
        > 2
    )
    user.page.keyboard.press("Escape")
    user.press("Copy a link to this view")
    expect(user.viewer).to_contain_text("leaves out your own files")
    student = visitor().open(user.page.url)
    expect(student.alert).to_contain_text("mine.png")
    expect(student.drop(photo).status).to_have_text(kept)


def vehicles(car="car", truck="truck", name="road"):
    truths, found, files = ["image,class,x1,y1,x2,y2"], ["image,class,x1,y1,x2,y2,score"], {}
    for k in range(5):
        files[f"images/{name}{k}.png"] = picture(seed=k)
        truths += [f"{name}{k}.png,{car},50,50,250,200", f"{name}{k}.png,{truck},260,220,390,350"]
        found += [
            f"{name}{k}.png,{kind},{x},50,250,200,{score}"
            for kind, x, score in ((car, 50, 0.9), (car, 54, 0.7), (truck, 52, 0.6))
        ]
    return zipped(files | {"truth.csv": "\n".join(truths), "raw.csv": "\n".join(found)})


def test_find_why_a_vehicle_has_two_boxes_and_copy_the_line(user, write):
    page = user.go("Tune").drop(write("run.zip", vehicles())).tap("Errors").page
    page.get_by_text("Wrong class").click()
    expect(page.locator(".case").first).to_contain_text("truck 0.60 on a true car")
    user.idle().tap("NMS settings").choose("compete with each other", "car")
    page.get_by_role("combobox", name="compete with each other").fill("truck")
    page.get_by_role("option", name="truck").first.click()
    expect(page.get_by_text("5 missed, 0 false")).to_be_visible()
    user.idle().page.mouse.click(700, 20)
    user.tap("Line to paste").page.get_by_text("OpenCV").click()
    expect(page.locator("code")).to_contain_text("merged = {'truck': 'car'}")


def test_audit_repair_reopen_and_fit(user, write):
    files = {"data.yaml": "names: [cat]"}
    for k in range(8):
        files |= {f"images/{k}.png": picture(seed=k), f"labels/{k}.txt": f"0 .5 .5 .0{k + 2} .1\n"}
    files["labels/0.txt"] += "0 .5 .5 .02 .1\n0 .2 .2 0 0\n0 .98 .5 .2 .2\n0 .5 oops\n"
    page = user.go("Audit").drop(write("set.zip", zipped(files))).page
    expect(page.locator(".figures")).to_contain_text("2 errors")
    repaired = write("repaired.zip", user.tap("Repair").download("repaired copy"))
    expect(
        user.drop(repaired).tap("Findings").page.get_by_text("Every check passed")
    ).to_be_visible()
    user.go("Anchors").tap("Dataset").tap("Fit anchors")
    expect(page.locator("code").first).to_contain_text("AnchorGenerator")


def test_names_stay_text_on_every_page(user, write):
    markdown, html = "![a](/leak) **b**", "<img src=/leak><a href=/leak>c</a>"
    page = user.drop(write("![z](leak).zip", vehicles(markdown, html, "![i](leak)"))).page
    tabs = {"Tune": ["Errors", "By eye", "Classes", "Line to paste"], "Anchors": ["Dataset"]}
    tabs["Audit"] = ["Gallery", "Charts", "NMS and anchors", "Repair"]
    for title, names in tabs.items():
        user.go(title)
        for name in names:
            user.tap(name).page.wait_for_timeout(300)
            assert page.locator("[src*=leak], [href*=leak]").count() == 0
    expect(user.tap("Charts").page.locator(".ytick").first).to_have_text(re.compile(r"<img|!\[a\]"))
    assert [url for url in user.requests if "leak" in url] == []


def test_every_page_fits_a_phone(visitor, url):
    user = visitor(PHONE, reduced_motion="reduce").open(url)
    for path in ("anchors", "tune", "audit", "edges", "learn"):
        user.page.goto(f"{url}/{path}")
        expect(user.page.locator(".figures, .viewer[aria-busy=false]").first).to_be_visible()
        main = user.idle().page.get_by_test_id("stMain")
        assert main.evaluate("main => main.scrollWidth - main.clientWidth") == 0, path
