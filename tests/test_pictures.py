import io

import numpy as np
import pytest
from PIL import Image, ImageOps

import nmsviz
from nmsviz.scene.opening import open_scene
from nmsviz.sources.files import in_memory
from nmsviz.sources.pictures import Picture
from tests.samples import picture


def opened(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return Picture.of(in_memory("photo", buffer.getvalue()))


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


def test_labels_made_on_the_stored_pixels_turn_with_the_photo(write):
    labels = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 40, "height": 20}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [0, 0, 10, 5]}],
    }
    photo = write("a.jpg", picture(40, 20, "JPEG", exif=turned(6)))
    scene = open_scene(nmsviz.load(write("a.json", labels), photo), 0)
    assert (scene.width, scene.height, scene.boxes.xyxy.tolist()) == (20, 40, [[15, 0, 20, 10]])


@pytest.mark.parametrize("orientation", range(1, 9))
def test_boxes_follow_their_pixels_in_every_orientation(orientation):
    image = Image.new("L", (40, 20))
    image.paste(255, (3, 2, 12, 7))
    photo = opened(image, exif=turned(orientation))
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(photo.data)))
    assert photo.upright(np.array([[3.0, 2, 12, 7]])).tolist() == [list(upright.getbbox())]
    assert photo.decoded().getbbox() == upright.getbbox()


def test_sixteen_bit_greys_stay_apart():
    photo = opened(Image.fromarray(np.array([[300, 1000, 4095]], np.uint16)))
    assert np.asarray(photo.decoded())[0, :, 0].tolist() == [19, 62, 255]


@pytest.mark.parametrize(("mode", "kind"), [("CMYK", "JPEG"), ("P", "PNG"), ("RGBA", "PNG")])
def test_other_modes_keep_their_colour(mode, kind):
    photo = opened(Image.new("RGB", (8, 8), (204, 51, 0)).convert(mode), kind)
    assert photo.decoded().getpixel((4, 4)) == pytest.approx((204, 51, 0), abs=4)


def test_transparency_is_white():
    assert opened(Image.new("RGBA", (2, 2))).decoded().getpixel((0, 0)) == (255, 255, 255)


def test_a_truncated_photo_is_named():
    with pytest.raises(nmsviz.InputError, match=r"half\.png.*damaged"):
        Picture.of(in_memory("half.png", picture()[:500])).decoded()
