"""Seeded, simulated inputs. Recordings of other libraries depend on these staying as they are."""

import io
import zipfile

import numpy as np
from PIL import Image

CLASSIC = [[187, 82, 337, 317], [150, 67, 305, 282], [246, 121, 368, 304]], [0.9, 0.75, 0.8]
CLASSIC_CSV = "x1,y1,x2,y2,score,class\n187,82,337,317,0.9,cat\n150,67,305,282,0.75,cat\n"
CLASSIC_CSV += "246,121,368,304,0.8,cat\n"


def scene(seed, most=60):
    """Boxes, scores and classes. Odd seeds use small whole numbers, so overlaps and scores tie."""
    rng = np.random.default_rng(seed)
    count = int(rng.integers(1, most))
    if seed % 2:
        corner, size = rng.integers(0, 12, (count, 2)), rng.integers(1, 11, (count, 2))
        scores = rng.integers(1, 10, count) / 10
    else:
        corner = rng.uniform(0, 300, (4, 2))[rng.integers(4, size=count)]
        corner, size = corner + rng.uniform(0, 30, (count, 2)), rng.uniform(5, 120, (count, 2))
        scores = rng.uniform(0.01, 1, count)
    return np.hstack([corner, corner + size]).astype(float), scores, rng.integers(3, size=count)


def truths(seed):
    """An image's width and height, and objects from tiny to huge; odd seeds have whole pixels."""
    rng = np.random.default_rng(seed)
    image = rng.integers(200, 1400, 2)
    size = np.exp(rng.uniform(np.log(0.01), np.log(0.9), (int(rng.integers(1, 14)), 2))) * image
    corner = rng.uniform(0, 1, size.shape) * (image - size)
    boxes = np.hstack([corner, corner + size])
    return int(image[0]), int(image[1]), boxes.round() if seed % 2 else boxes


def picture(width=400, height=360, kind="PNG", seed=0, **options):
    pixels = np.random.default_rng(seed).integers(60, 200, (4, 4, 3), np.uint8)
    buffer = io.BytesIO()
    Image.fromarray(pixels).resize((width, height)).save(buffer, kind, **options)
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
