"""The generated datasets that pages show while the user has opened none."""

from collections.abc import Callable

from nmsviz.core.dataset import Dataset
from nmsviz.demo.faults import faulty
from nmsviz.demo.streets import streets

SIMULATED: dict[str, tuple[str, Callable[[], Dataset]]] = {
    "streets": ("Simulated streets", streets),
    "faults": ("Simulated, with planted faults", faulty),
}
