"""Animations for slides: the steps, or a sweep of the threshold."""

import io
from collections.abc import Iterable, Iterator

import numpy as np
from PIL import Image

from nmsviz.core.arrays import Bytes
from nmsviz.core.threads import spread
from nmsviz.render import still
from nmsviz.render.captions import counted, words_for
from nmsviz.render.palette import COLOURS, rgb
from nmsviz.scene.scene import Scene
from nmsviz.suppression.trace import Fate, Trace

_SIDE, _ROUNDS = 800, 24
_ROUNDS_IN_FULL, _RIVALS = 3, 3  # the first rounds also show a few of their overlap tests
Frame = tuple[Bytes, int]  # and its milliseconds


def steps_gif(scene: Scene) -> bytes:
    return encode(_steps(scene))


def sweep_gif(scene: Scene) -> bytes:
    photo, scale = still.backdrop(scene, _SIDE)

    def frame(stop: int) -> Frame:
        trace = Trace.of(scene.ranking, scene.settings.at(stop))
        pixels = still.result(still.Sheet(photo, scale, margin=True), scene, trace)
        return pixels, 1200 if stop in (5, 95) else 350

    return encode(spread(frame, range(5, 96, 5)))


def _steps(scene: Scene) -> Iterator[Frame]:
    (photo, scale), trace, xyxy = still.backdrop(scene, _SIDE), scene.trace, scene.candidates.xyxy
    photo = (photo * 0.72).astype(np.uint8)  # or the white queue would vanish on a bright photo
    queue, kept = trace.fate != Fate.UNDER_CUT, list[int]()
    verb = {"greedy": "removes", "fusion": "is fused with"}.get(scene.settings.method, "decays")
    mark = " · simulated boxes" * bool(scene.candidates.simulated.any())

    def drawn(picked: int | None = None, going: Iterable[int] = ()) -> still.Sheet:
        sheet = still.Sheet(photo, scale, margin=True)
        sheet.outline(xyxy[queue], "plain")
        sheet.outline(xyxy[list(going)], "removed", bold=True)
        sheet.outline(trace.boxes[kept], "kept", bold=True)
        if picked is not None:
            words = f"#{trace.ranks[picked]} {trace.scores[picked]:.2f}"
            sheet.label(trace.boxes[[picked]], [[words]], "kept")
        return sheet

    def titled(sheet: still.Sheet, title: str) -> Bytes:
        legend = [("plain", "queue"), ("kept", "kept"), ("removed", "removed")]
        return sheet.titled(title + mark, legend)

    yield titled(drawn(), f"{counted(int(queue.sum()), 'box', 'boxes')}, sorted by score"), 1500
    for number, (picked, removed, overlaps) in enumerate(
        trace.steps[: min(_ROUNDS, len(trace.kept))]
    ):
        queue[picked], name = False, f"#{trace.ranks[picked]}"
        kept.append(picked)
        yield titled(drawn(picked), f"{name} is the best left: keep it"), 800
        in_full = number < _ROUNDS_IN_FULL and scene.settings.method == "greedy"
        for rival, overlap in zip(removed[: _RIVALS * in_full], overlaps, strict=False):
            sheet, pair = drawn(picked, [rival]), xyxy[[picked, rival]]
            sheet.shade(
                np.append(pair[:, :2].max(axis=0), pair[:, 2:].min(axis=0))[None], "changed"
            )
            yield titled(sheet, _test(trace, name, rival, overlap)), 1400
        if len(removed):
            queue[removed] = False
            title = f"{name} {verb} {counted(len(removed), 'box', 'boxes')}"
            yield titled(drawn(picked, removed), title), 900
    yield still.result(still.Sheet(photo, scale, margin=True), scene, trace), 3000


def _test(trace: Trace, picked: str, rival: int, overlap: float) -> str:
    iou, above = trace.settings.iou, "≥" if trace.ranking.rules.removes_equal else ">"
    amount = f"{overlap:.2f}" if round(overlap, 2) != iou else f"{overlap:.4f}"
    sentence: str = words_for(trace.settings)["steps"]["goes"]
    return sentence.format(
        rival=f"#{trace.ranks[rival]}", box=picked, overlap=amount, above=above, iou=f"{iou:.2f}"
    )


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
