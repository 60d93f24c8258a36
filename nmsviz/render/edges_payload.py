"""What the viewer needs to show edge thinning on the scene's photo."""

import numpy as np

from nmsviz.render.payload import Payload, scene_payload
from nmsviz.scene.scene import Scene
from nmsviz.suppression.edges import STEPS, thin

_LONGEST_SIDE = 1280


def edges_payload(scene: Scene) -> Payload:
    meta, arrays = scene_payload(scene.without(np.ones(len(scene.boxes), bool)))
    meta |= {
        "page": "edges",
        "edges": None,
        "notes": [],
        "sources": [],
        "credit": scene.credit.partition(" Candidates")[0],
    }
    if scene.picture:
        grey = np.asarray(scene.picture.decoded(_LONGEST_SIDE).convert("L"))
        edges, (height, width) = thin(grey), grey.shape
        # One word a pixel: its strength, its sector from bit 12, and bit 14 if it is a peak.
        arrays["pixels"] = (
            edges.strength | edges.sector.astype(np.int32) << 12 | edges.peak.astype(np.int32) << 14
        ).astype(np.uint16)
        meta["edges"] = {"width": width, "height": height, "steps": STEPS}
        meta["notes"] = [f"Shrunk to {width}×{height} first."] * (width != scene.width)
    return meta, arrays
