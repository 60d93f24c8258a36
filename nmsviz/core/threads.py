"""Kernels release the GIL, so threads spread them over the cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(function: Callable[[A], B], items: Iterable[A]) -> list[B]:
    """Each call has a pool of its own, so that one user's long job queues nobody else's."""
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(function, items))
