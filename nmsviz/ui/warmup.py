"""Load or compile the kernels off the page's thread, once for the whole server."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor

_lock = threading.Lock()
_jobs: dict[str, Future[None]] = {}


def _suppression() -> None:
    from nmsviz.demo.scenes import DEFAULT, bundled_scene
    from nmsviz.render.payload import explore_payload
    from nmsviz.scene.view import View

    scene = bundled_scene(DEFAULT)
    explore_payload(scene, View())
    _ = scene.picture and scene.picture.preview


def _anchors() -> None:
    from nmsviz.anchors.assign import assign

    assign([[0, 0, 9, 9]], 16, 16)


def _audit() -> None:
    from nmsviz.auditing.audit import audit
    from nmsviz.demo.faults import faulty

    audit(faulty(), pictures=False)


def _tune() -> None:
    from nmsviz.demo.streets import streets
    from nmsviz.tuning.advice import advise
    from nmsviz.tuning.tune import tune

    advise(tune(streets(4)))


_WORK = {
    "Edges": _suppression,
    "Learn": _suppression,
    "Tune": _tune,
    "Explore": _suppression,
    "Anchors": _anchors,
    "Audit": _audit,
}


def job(name: str) -> Future[None]:
    """Start a page's job unless it has been started."""
    with _lock:
        if name not in _jobs:
            pool = ThreadPoolExecutor(1, "warmup")
            _jobs[name] = pool.submit(_WORK[name])
            pool.shutdown(wait=False)
        return _jobs[name]
