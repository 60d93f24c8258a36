"""Opening and auditing large datasets, beside pycocotools, hotcoco, globox and supervision."""

import contextlib
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec
import numpy as np

import nmsviz
from benchmarks.common import ms, report, seconds
from tests.samples import picture

NAMES = [f"class {number}" for number in range(80)]


def simulated(images, boxes):
    rng = np.random.default_rng(0)
    size = np.exp(rng.uniform(2, 5.5, (boxes, 2)))
    corner = rng.uniform(0, 1, (boxes, 2)) * ((640, 480) - size)
    classes = np.where(rng.random(boxes) < 0.3, 0, rng.integers(80, size=boxes))
    return np.sort(rng.integers(images, size=boxes)), np.hstack([corner, size]).round(2), classes


def write_coco(path, images, boxes, points=0):
    """With polygons of `points` points; 30 gives COCO's own 530 bytes a box."""
    polygons = [
        [row]
        for row in np.random.default_rng(1).uniform(0, 480, (99, 2 * points)).round(2).tolist()
    ]
    rows = enumerate(zip(*(column.tolist() for column in simulated(images, boxes)), strict=True), 1)
    path.write_bytes(
        msgspec.json.encode(
            {
                "images": [
                    {"id": k, "file_name": f"{k:012}.jpg", "width": 640, "height": 480}
                    for k in range(images)
                ],
                "categories": [{"id": k, "name": name} for k, name in enumerate(NAMES)],
                "annotations": [
                    {
                        "id": k,
                        "image_id": image,
                        "category_id": kind,
                        "bbox": box,
                        "iscrowd": 0,
                        "area": box[2] * box[3],
                        "segmentation": polygons[k % 99] if points else [],
                    }
                    for k, (image, box, kind) in rows
                ],
            }
        )
    )
    return path


def coco(folder):
    import hotcoco
    from pycocotools.coco import COCO

    path = write_coco(folder / "polygons.json", 26_000, 187_000, points=30)
    mine, what = (
        seconds(lambda: nmsviz.load(path)),
        f"Load a {path.stat().st_size / 1e6:.0f} MB COCO file",
    )
    for name, peer, target in (("pycocotools", COCO, 6), ("hotcoco", hotcoco.COCO, 1)):
        with contextlib.redirect_stdout(io.StringIO()):
            theirs = seconds(lambda peer=peer: peer(str(path)))
        report(what, f"{ms(mine)}; {name} {ms(theirs)}", theirs / mine, at_least=target)


def write_folders(folder, count):
    image, xywh, classes = simulated(count, 7 * count)
    photo, starts = picture(640, 480, "JPEG"), np.searchsorted(image, np.arange(count + 1))
    for part in ("yolo/images", "yolo/labels", "voc"):
        (folder / part).mkdir(parents=True)
    (folder / "yolo/data.yaml").write_text(f"names: {NAMES}")
    for k in range(count):
        rows = list(
            zip(classes[starts[k] : starts[k + 1]], *xywh[starts[k] : starts[k + 1]].T, strict=True)
        )
        (folder / f"yolo/images/{k}.jpg").write_bytes(photo)
        lines = [
            f"{c} {(x + w / 2) / 640:.6f} {(y + h / 2) / 480:.6f} {w / 640:.6f} {h / 480:.6f}"
            for c, x, y, w, h in rows
        ]
        (folder / f"yolo/labels/{k}.txt").write_text("\n".join(lines))
        objects = "".join(
            f"<object><name>{NAMES[c]}</name><difficult>0</difficult><bndbox><xmin>{x:.0f}</xmin>"
            f"<ymin>{y:.0f}</ymin><xmax>{x + w:.0f}</xmax><ymax>{y + h:.0f}</ymax></bndbox></object>\n"
            for c, x, y, w, h in rows
        )
        size = "<size><width>640</width><height>480</height><depth>3</depth></size>"
        (folder / f"voc/{k}.xml").write_text(
            f"<annotation><filename>{k}.jpg</filename>{size}{objects}</annotation>"
        )


def folders(folder, count=20_000):
    import supervision
    from globox import AnnotationSet

    write_folders(folder, count)
    images, labels, voc = (str(folder / part) for part in ("yolo/images", "yolo/labels", "voc"))
    loaders = supervision.DetectionDataset
    peers = {
        "yolo": {
            "globox": lambda: AnnotationSet.from_yolo_v5(labels, image_folder=images),
            "supervision": lambda: loaders.from_yolo(
                images, labels, str(folder / "yolo/data.yaml")
            ),
        },
        "voc": {
            "globox": lambda: AnnotationSet.from_pascal_voc(voc),
            "supervision": lambda: loaders.from_pascal_voc(images, voc),
        },
    }
    for kind, calls in peers.items():
        times = {name: seconds(call) for name, call in calls.items()}
        mine, best = (
            seconds(lambda kind=kind: nmsviz.load(folder / kind)),
            min(times, key=times.get),
        )
        detail = f"{ms(mine)}; {best} {ms(times[best])}"
        report(f"Load {count:,} {kind.upper()} files", detail, times[best] / mine, at_least=2)


def audits(folder):
    took = {}
    for scale in (1, 10):
        path = write_coco(folder / f"{scale}.json", 12_000 * scale, 86_000 * scale)
        dataset = nmsviz.load(path)
        took[scale] = (
            seconds(lambda p=path: nmsviz.load(p)),
            seconds(lambda d=dataset: nmsviz.audit(d)),
        )
    loading, checking = took[10]
    detail = f"{ms(checking)}; loading {ms(loading)}"
    report("Label checks on 860,000 boxes, against loading", detail, checking / loading, at_most=1)
    detail = f"{ms(sum(took[10]))}; {ms(sum(took[1]))}"
    report("Load and check, ten times the size", detail, sum(took[10]) / sum(took[1]), at_most=12)
    code = (
        f"import nmsviz; nmsviz.audit(nmsviz.load({str(path)!r})); "
        "print(open('/proc/self/status').read())"
    )
    peak = (
        int(subprocess.check_output([sys.executable, "-c", code]).split(b"VmHWM:")[1].split()[0])
        / 1e6
    )
    report("Load and check 860,000 boxes, peak memory", "", peak, at_most=2, unit=" GB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (coco, folders, audits):
            part(Path(scratch))
