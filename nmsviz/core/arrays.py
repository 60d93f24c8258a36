"""Array types, and the decorator for compiled kernels."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Masks = NDArray[np.uint64]

# The positions of every threshold slider. Division gives the very floats that typing 0.07 does.
STOPS: Floats = np.arange(101) / 100

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile serially and without the GIL: Numba's own threads can abort a shared server."""
    import numba

    # Without inlining, loops that call the overlap test do not vectorise.
    options = {"nogil": True, "error_model": "numpy", "forceinline": True}
    try:
        return cast(F, numba.njit(function, cache=True, **options))
    except RuntimeError:  # no folder that it may write to
        return cast(F, numba.njit(function, **options))
