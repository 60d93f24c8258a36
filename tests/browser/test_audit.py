import io
import zipfile

from playwright.sync_api import expect

from tests.samples import picture, zipped
from tests.test_audit import coco


def test_a_finding_opens_its_box_and_a_correction_clears_it(user):
    page = user.go("Audit").page
    expect(page.get_by_text("are simulated")).to_be_visible()
    page.get_by_text("Zero-area boxes").click()
    user.button("Open street_02.jpg").click()
    expect(user.why).to_contain_text("zero area")
    assert user.at(640, 0)[0] - user.at(0, 0)[0] > 3000
    user.press("Delete")
    user.go("Audit")
    expect(page.get_by_text("Inverted boxes")).to_be_visible()
    expect(page.get_by_text("Zero-area boxes")).to_have_count(0)
    expect(user.tap("Repair").page.get_by_text("deleted by hand")).to_be_visible()


def test_the_gallery_filters_and_the_charts_draw(user):
    page = user.go("Audit").tap("Gallery").page
    expect(page.locator(".case")).to_have_count(10)
    expect(user.choose("Split", "val").page.locator(".case")).to_have_count(6)
    expect(user.choose("Finding", "Missing").page.locator(".case")).to_have_count(1)
    expect(user.tap("Charts").page.locator(".js-plotly-plot")).to_have_count(4)
    user.tap("NMS and anchors").choose("get no anchor", "original").tap("with no anchor")
    expect(page.locator(".case").first).to_contain_text("gets no Faster R-CNN")


def test_a_broken_row_does_not_stop_a_dataset(user, write):
    files = {f"labels/{k}.txt": "0 .5 .5 .2 .2" for k in range(3)} | {"labels/3.txt": "0 .5 x"}
    user.drop(write("set.zip", zipped(files)))
    expect(user.viewer).to_contain_text("1 row or file of this dataset could not be read")
    expect(user.go("Audit").page.locator(".case")).to_contain_text("labels/3.txt, line 1")


def test_read_as_overrides_the_layout(user, write):
    labels = coco([[300, 20 * k, 390, 20 * k + 15] for k in range(12)])
    del labels["annotations"][0]
    page = user.go("Audit").drop(write("a.json", labels)).page
    expect(page.get_by_text("Another layout or scale")).to_be_visible()
    user.tap("Read as").choose("Layout", "corners")
    expect(page.get_by_text("Every check passed")).to_be_visible()


def test_the_report_works_offline_and_conversions_download(user, visitor, write):
    user.go("Audit").drop(write("a.json", coco([[5, 5, 0, 0]])), write("a.png", picture())).tap(
        "Export"
    )
    report = write("report.html", user.download("Report"))
    archive = zipfile.ZipFile(io.BytesIO(user.choose("another format", "YOLO").download("as YOLO")))
    assert archive.namelist() == ["images/a.png", "labels/a.txt", "data.yaml"]
    reader = visitor(offline=True).page
    reader.goto(report.as_uri())
    expect(reader.locator(".case")).to_contain_text("annotation 2")
    expect(reader.locator(".js-plotly-plot .gtitle")).to_have_count(5)
