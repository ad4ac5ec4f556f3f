"""Array types, and the decorator that compiles a kernel."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first call and cache on disk. Kernels check no bounds: their callers do."""
    import numba

    options = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": {"contract"}}
    return numba.njit(**options)(function)


def inline(function: _Function) -> _Function:
    """A helper that is compiled into the kernels that call it."""
    import numba

    options = {"error_model": "numpy", "fastmath": {"contract"}, "no_cpython_wrapper": True}
    return numba.njit(forceinline=True, **options)(function)


def summing(function: _Function) -> _Function:
    """A helper whose sums may be reordered, so that they run on vector units."""
    import numba

    return numba.njit(fastmath={"contract", "reassoc"}, no_cpython_wrapper=True)(function)


def dense(array: Any, dtype: type = np.float64) -> Any:
    """A read-only C-ordered view or copy, so that a kernel is compiled for one layout only."""
    view: Any = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view
