"""Edges: what does the other NMS, the one in Canny's detector, do to this photo?"""

from nmsviz.render.edges_payload import edges_payload
from nmsviz.render.payload import Payload
from nmsviz.ui import canvas, opening
from nmsviz.workspace.workspace import Workspace


def page() -> None:
    with opening.bar():
        opening.controls(paste=False)
    canvas.viewer("edges", _payload)


def _payload(own: Workspace) -> Payload:
    meta, arrays = own.remember("edges", own.scene, lambda: edges_payload(own.scene))
    return meta | {"notes": list(meta["notes"])}, dict(arrays)
