"""Array types, and the decorator that compiles a kernel."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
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

    # numba's cache watches only the kernel's own file, so its name tells of the helpers' files.
    helpers = [
        value.py_func
        for value in function.__globals__.values()
        if type(value).__name__ == "CPUDispatcher"
    ]
    files = {helper.__code__.co_filename for helper in helpers} - {function.__code__.co_filename}
    function.__qualname__ += "".join(f"_{_checksum(file):x}" for file in sorted(files))
    options = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": {"contract"}}
    return numba.njit(**options)(function)


@cache
def _checksum(file: str) -> int:
    return zlib.crc32(Path(file).read_bytes())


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
