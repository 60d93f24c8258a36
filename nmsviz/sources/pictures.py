"""Photos: upright, 8-bit RGB, whatever was saved."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256

import numpy as np
from PIL import ExifTags, Image, ImageOps

from nmsviz.core import limits
from nmsviz.core.arrays import Floats
from nmsviz.core.dataset import File
from nmsviz.core.errors import InputError
from nmsviz.sources.files import suffix

SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".tif", ".tiff", ".gif", ".avif")
# Naming the decoders keeps Pillow from handing an upload to Ghostscript.
_DECODERS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF", "AVIF")
_PREVIEW_SIDE = 2560

Image.MAX_IMAGE_PIXELS = limits.PIXELS


@dataclass(frozen=True, eq=False)
class Picture:
    """An encoded photo. `width` and `height` are those of the upright picture."""

    name: str
    data: bytes = field(repr=False)
    width: int
    height: int
    orientation: int  # the EXIF tag

    @classmethod
    def of(cls, file: File) -> "Picture":
        """Read the header only."""
        data = file.read()
        with _opened(file.name, data) as image:
            (width, height), orientation = image.size, 1
            if "exif" in image.info:  # asking a PNG that has none would decode it
                orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        if orientation in (5, 6, 7, 8):
            width, height = height, width
        return cls(file.name, data, width, height, orientation)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    def is_turned_from(self, declared: tuple[float, ...]) -> bool:
        """Whether labels of this size were made on the pixels as stored, before EXIF rotation."""
        return self.orientation > 4 and declared == self.size[::-1] != self.size

    @cached_property
    def digest(self) -> str:
        return sha256(self.data).hexdigest()

    def decoded(self, longest_side: int | None = None) -> Image.Image:
        """Upright RGB without metadata, shrunk to `longest_side` if that is given."""
        with _opened(self.name, self.data) as image:
            if longest_side:
                shrink = min(longest_side / max(image.size), 1)
                image.draft(
                    "RGB", (int(image.width * shrink) or 1, int(image.height * shrink) or 1)
                )
            ImageOps.exif_transpose(image, in_place=True)
            rgb = _rgb(image)
        if longest_side:
            rgb.thumbnail((longest_side, longest_side), Image.Resampling.BILINEAR)
        rgb.info.clear()
        return rgb

    @cached_property
    def preview(self) -> bytes:
        """What the browser shows."""
        return encoded(self.decoded(_PREVIEW_SIDE), "JPEG")

    def upright(self, xyxy: Floats) -> Floats:
        """Boxes measured on the stored pixels, moved to where EXIF rotation puts them."""
        points = xyxy.reshape(-1, 2, 2).copy()
        if self.orientation in (5, 6, 7, 8):
            points = points[:, :, ::-1]
        if self.orientation in (2, 3, 6, 7):
            points[:, :, 0] = self.width - points[:, ::-1, 0]
        if self.orientation in (3, 4, 7, 8):
            points[:, :, 1] = self.height - points[:, ::-1, 1]
        return points.reshape(-1, 4)

    def stored(self, xyxy: Floats) -> Floats:
        """The reverse of `upright`."""
        width, height = (
            (self.height, self.width) if self.orientation > 4 else (self.width, self.height)
        )
        back = {6: 8, 8: 6}.get(self.orientation, self.orientation)
        return replace(self, width=width, height=height, orientation=back).upright(xyxy)


def header_of(file: File) -> Picture:
    """For its size alone: only the start of the file is read, if that holds the whole header."""
    with suppress(InputError):
        if file.head and suffix(file.name) in (".jpg", ".jpeg", ".png"):
            return Picture.of(File(file.name, file.head))
    return Picture.of(file)


def encoded(image: Image.Image, kind: str) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, quality=92, compress_level=3)
    return buffer.getvalue()


@contextmanager
def _opened(name: str, data: bytes) -> Iterator[Image.Image]:
    too_large = f"has more than {limits.PIXELS // 10**6} megapixels. Shrink it first."
    try:
        with Image.open(io.BytesIO(data), formats=_DECODERS) as image:
            if image.width * image.height > limits.PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError:
        raise InputError(too_large, name) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise InputError(
            "this picture is damaged or of an unknown kind. Save it again as JPEG or PNG.", name
        ) from None


def _rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Deep images rarely fill their range (12-bit sensors, depth maps): the brightest is white.
        values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
        values = values - min(values.min(), 0)
        image = Image.fromarray((values * (255 / (values.max() or 1)) + 0.5).astype(np.uint8))
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
