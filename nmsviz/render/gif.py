"""Animations for slides: the steps, or a sweep of the threshold."""

import io
from collections.abc import Iterable, Iterator

import numpy as np
from PIL import Image

from nmsviz.core.arrays import Bytes
from nmsviz.core.threads import spread
from nmsviz.render import still
from nmsviz.render.captions import counted
from nmsviz.render.palette import COLOURS, rgb
from nmsviz.scene.scene import Scene
from nmsviz.suppression.trace import Fate, Trace

_SIDE, _ROUNDS = 800, 24
Frame = tuple[Bytes, int]  # and its milliseconds


def steps_gif(scene: Scene) -> bytes:
    return encode(_steps(scene))


def sweep_gif(scene: Scene) -> bytes:
    photo, scale = still.backdrop(scene, _SIDE)

    def frame(stop: int) -> Frame:
        trace = Trace.of(scene.ranking, scene.settings.at(stop))
        return still.result(still.Sheet(photo, scale), scene, trace), 1200 if stop in (
            5,
            95,
        ) else 350

    return encode(spread(frame, range(5, 96, 5)))


def _steps(scene: Scene) -> Iterator[Frame]:
    (photo, scale), trace, xyxy = still.backdrop(scene, _SIDE), scene.trace, scene.candidates.xyxy
    photo = (photo * 0.72).astype(np.uint8)  # or the white queue would vanish on a bright photo
    queue, kept = trace.fate != Fate.UNDER_CUT, list[int]()
    verb = {"greedy": "removes", "fusion": "is fused with"}.get(scene.settings.method, "decays")
    mark = " · simulated boxes" * bool(scene.candidates.simulated.any())

    def drawn(title: str, picked: int | None = None, going: Iterable[int] = ()) -> Bytes:
        sheet = still.Sheet(photo, scale)
        sheet.outline(xyxy[queue], "plain")
        sheet.outline(xyxy[list(going)], "removed", bold=True)
        sheet.outline(trace.boxes[kept], "kept", bold=True)
        if picked is not None:
            sheet.label(
                trace.boxes[[picked]],
                [[f"#{trace.ranks[picked]} {trace.scores[picked]:.2f}"]],
                "kept",
            )
        return sheet.titled(
            title + mark, [("plain", "queue"), ("kept", "kept"), ("removed", "removed")]
        )

    yield drawn(f"{counted(int(queue.sum()), 'box', 'boxes')}, sorted by score"), 1500
    for picked, removed, _ in trace.steps[: min(_ROUNDS, len(trace.kept))]:
        queue[picked], name = False, f"#{trace.ranks[picked]}"
        kept.append(picked)
        yield drawn(f"{name} is the best left: keep it", picked), 800
        if len(removed):
            queue[removed] = False
            yield (
                drawn(f"{name} {verb} {counted(len(removed), 'box', 'boxes')}", picked, removed),
                900,
            )
    yield still.result(still.Sheet(photo, scale), scene, trace), 3000


def encode(frames: Iterable[Frame]) -> bytes:
    """All frames share a palette, so the photo does not flicker and only changes are stored."""
    listed = list(frames)
    own = [value for name in COLOURS for value in rgb(name)]
    photo = Image.fromarray(listed[-1][0][::3, ::3]).quantize(255 - len(COLOURS))
    palette = Image.new("P", (1, 1))
    palette.putpalette(own + (photo.getpalette() or [])[: 765 - len(own)])
    first, *rest = (
        Image.fromarray(np.ascontiguousarray(pixels)).quantize(
            palette=palette, dither=Image.Dither.NONE
        )
        for pixels, _ in listed
    )
    buffer = io.BytesIO()
    first.save(
        buffer, "GIF", save_all=True, append_images=rest, duration=[ms for _, ms in listed], loop=0
    )
    return buffer.getvalue()
