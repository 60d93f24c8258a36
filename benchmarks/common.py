"""Inputs, timing and reporting shared by the benchmarks."""

import os
import statistics
import time
from pathlib import Path

import numpy as np

# The real datasets that the tests use too.
DATA = Path(os.environ.get("NMSVIZ_TEST_DATA", "../shared/data"))


def clustered(count, seed=0, width=1280, height=720):
    """Simulated detector output: about 12 jittered boxes on each object, with random scores."""
    rng = np.random.default_rng(seed)
    objects = max(count // 12, 1)
    centres = rng.uniform((0, 0), (width, height), (objects, 2))
    sizes = np.exp(
        rng.uniform(np.log(20), np.log(200), (objects, 1)) + rng.normal(0, 0.3, (objects, 2))
    )
    which = rng.integers(objects, size=count)
    centre = centres[which] + rng.normal(0, 0.06, (count, 2)) * sizes[which]
    half = sizes[which] * np.exp(rng.normal(0, 0.1, (count, 2))) / 2
    return np.hstack([centre - half, centre + half]), rng.uniform(0.01, 1, count)


def seconds(function, budget=0.4):
    """Median time of a call, after one to warm up."""
    function()
    times, stop = [], time.perf_counter() + budget
    while len(times) < 3 or time.perf_counter() < stop:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def report(what, detail, value, *, at_least=None, at_most=None, unit="×"):
    """One row of the results table."""
    if at_least is not None:
        target = f"≥ {at_least}{unit}" + " **missed**" * bool(value < at_least)
    elif at_most is not None:
        target = f"≤ {at_most}{unit}" + " **missed**" * bool(value > at_most)
    else:
        target = "none"
    print(f"| {what} | {detail} | {value:,.1f}{unit} | {target} |", flush=True)


def ms(duration):
    value = duration * 1e3
    return f"{value:,.0f} ms" if value >= 100 else f"{value:.3g} ms"
