"""See what non-maximum suppression and anchor assignment do to your boxes, and why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nmsviz.anchors.assign import assign as assign
    from nmsviz.anchors.coverage import coverage as coverage
    from nmsviz.anchors.fit import fit as fit
    from nmsviz.anchors.presets import Preset as Preset
    from nmsviz.auditing.audit import audit as audit
    from nmsviz.core.errors import InputError as InputError
    from nmsviz.render.offline import show as show
    from nmsviz.sources.load import load as load
    from nmsviz.suppression.frameworks import defaults as defaults
    from nmsviz.suppression.greedy import nms as nms
    from nmsviz.suppression.sweep import sweep as sweep
    from nmsviz.suppression.trace import Fate as Fate
    from nmsviz.suppression.trace import trace as trace
    from nmsviz.tuning.advice import advise as advise
    from nmsviz.tuning.tune import tune as tune

# Imported on first use, so that `import nmsviz` and `nmsviz --help` do not wait for Numba.
_HOMES = {
    "Fate": "suppression.trace",
    "InputError": "core.errors",
    "Preset": "anchors.presets",
    "assign": "anchors.assign",
    "audit": "auditing.audit",
    "coverage": "anchors.coverage",
    "fit": "anchors.fit",
    "defaults": "suppression.frameworks",
    "load": "sources.load",
    "nms": "suppression.greedy",
    "show": "render.offline",
    "sweep": "suppression.sweep",
    "tune": "tuning.tune",
    "advise": "tuning.advice",
    "trace": "suppression.trace",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nmsviz' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"nmsviz.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
