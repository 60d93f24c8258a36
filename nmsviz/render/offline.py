"""The viewer in one HTML file, for a course site or a notebook."""

import json
import os
from base64 import b64encode
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from PIL import Image

from nmsviz.core.boxes import Boxes
from nmsviz.core.errors import InputError
from nmsviz.render import bundle, report
from nmsviz.render.packet import pack
from nmsviz.render.payload import explore_payload
from nmsviz.scene.opening import around, with_picture
from nmsviz.scene.scene import Scene
from nmsviz.scene.view import View
from nmsviz.sources.files import in_memory, on_disk
from nmsviz.sources.formats.table import label_text
from nmsviz.sources.pictures import Picture, encoded
from nmsviz.suppression.trace import Trace

_ALL_STOPS_UP_TO = 700  # boxes; more would make the file large
_STYLES = """
:root { color-scheme: light dark; --viewer-height: calc(100dvh - 24px); }
:root { --side: 400px; --words: 13.5em; } /* system fonts are wider than the app's */
body { margin: 12px; --st-primary-color: light-dark(#0b6bcb, #3d9bff); }
"""


def offline_page(scene: Scene, view: View | None = None) -> bytes:
    view = view or View()
    more = (
        range(101)
        if len(scene.candidates) <= _ALL_STOPS_UP_TO
        else (scene.settings.stop, *view.compare)
    )
    meta, arrays = explore_payload(scene, view, more)
    if scene.picture:
        arrays["picture"] = scene.picture.preview  # it carries no metadata
    meta |= {
        "readOnly": True,
        "key": ["", 0],
        "token": "",
        "view": msgspec.structs.asdict(view),
        "error": "",
        "sources": [],
    }
    packet = json.dumps(b64encode(pack(meta, arrays)).decode())
    script = f"""{bundle.script()}
const bytes = Uint8Array.from(atob({packet}), (letter) => letter.charCodeAt(0));
(await load()).show(document.querySelector("main"), bytes);"""
    return report.page(
        f"NMS on {scene.name}", f'<main></main><script type="module">{script}</script>', _STYLES
    )


@dataclass(frozen=True, repr=False)
class Shown:
    """A notebook shows it as the viewer; `html` is the same as a page of its own."""

    html: str

    def _repr_html_(self) -> str:
        return (
            f'<iframe srcdoc="{escape(self.html)}" title="nmsviz" style="width: 100%; height: '
            '620px; border: 0"></iframe>'
        )


def show(trace: Trace, image: Any = None) -> Shown:
    """The viewer for a trace. `image` is a path, a Pillow image or an RGB array."""
    if not isinstance(trace, Trace):
        raise InputError("show() takes what nmsviz.trace() returns.")
    labels = None if trace.labels is None else map(label_text, np.asarray(trace.labels).tolist())
    boxes = Boxes.of(trace.ranking.xyxy, trace.ranking.scores, labels)
    groups = tuple(tuple(map(label_text, group)) for group in trace.settings.groups)
    scene = around(boxes, trace.settings._replace(groups=groups))
    if isinstance(image, str | os.PathLike):
        scene = with_picture(scene, Picture.of(next(on_disk(Path(image)))))
    elif image is not None:
        pixels = np.asarray(image.convert("RGB") if isinstance(image, Image.Image) else image)
        if pixels.ndim not in (2, 3) or pixels.shape[2:] not in ((), (3,), (4,)):
            raise InputError(f"The image has shape {pixels.shape}; give height × width × 3.")
        scale = 255 if pixels.dtype.kind == "f" and pixels.max() <= 1 else 1
        photo = Image.fromarray((pixels * scale).clip(0, 255).astype(np.uint8))
        scene = with_picture(scene, Picture.of(in_memory("image.png", encoded(photo, "PNG"))))
    return Shown(offline_page(scene).decode())
