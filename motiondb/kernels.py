"""Array types, and the decorator that compiles a kernel."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from motiondb.compiling import listen

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Numbers = Sequence[float] | Floats  # as a caller gives a place or a direction

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first call and cache on disk. Kernels check no bounds: their callers do."""
    return _compiled(function, cache=True, nogil=True)


def lean_kernel(function: _Function) -> _Function:
    """A kernel that makes no array, and so need not count references to those that it is given.

    Counting them costs more than the work does, where many arrays pass through many helpers.
    """
    return _compiled(function, cache=True, nogil=True, _nrt=False)


def lean(function: _Function) -> _Function:
    """A helper of lean kernels."""
    return _compiled(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)


def entry_point(compiled: Any, *arguments: Any) -> Any:
    """A kernel without numba's look at its arguments' types, which can take longer than the work.

    It must always be given arguments of the very types of these.
    """
    import numba

    return compiled.compile(tuple(map(numba.typeof, arguments)))


class Quick:
    """A kernel that is called by its `entry_point` for the types of the first call."""

    def __init__(self, compiled: Any) -> None:
        self._compiled, self._entry = compiled, None

    def __call__(self, *arguments: Any) -> Any:
        if self._entry is None:
            self._entry = entry_point(self._compiled, *arguments)
        return self._entry(*arguments)


def _compiled(function: _Function, *, cache: bool = False, **options: bool) -> _Function:
    import numba

    listen()
    if cache:
        # numba's cache watches only the kernel's own file, so its name tells of the helpers' files.
        files = _helper_files(function.__globals__, set()) - {function.__code__.co_filename}
        function.__qualname__ += f"_{zlib.crc32(repr(sorted(map(_checksum, files))).encode()):x}"
    compiled = numba.njit(error_model="numpy", fastmath={"contract"}, **options)(function)
    if cache and compiled is not function:  # it is the same with NUMBA_DISABLE_JIT
        _keep(compiled)
    return compiled


def _keep(compiled: Any) -> None:
    try:
        from motiondb.kernel_cache import keep

        keep(compiled)
    except (ImportError, AttributeError, TypeError):  # it builds on parts of numba that may change
        with suppress(RuntimeError):
            compiled.enable_caching()


def _helper_files(names: dict[str, Any], found: set[str]) -> set[str]:
    """The files of the compiled helpers among these names, and of their helpers in turn."""
    for value in list(names.values()):
        if type(value).__name__ in ("CPUDispatcher", "_Intrinsic"):
            source = value.__wrapped__
            if source.__code__.co_filename not in found:
                found.add(source.__code__.co_filename)
                _helper_files(source.__globals__, found)
    return found


@cache
def _checksum(file: str) -> int:
    return zlib.crc32(Path(file).read_bytes())


def inline(function: _Function) -> _Function:
    """A helper that is compiled into the kernels that call it. It makes and returns no array."""
    return _compiled(function, forceinline=True, no_cpython_wrapper=True, _nrt=False)


def dense(array: Any, dtype: type = np.float64) -> Any:
    """A read-only C-ordered view or copy, so that a kernel is compiled for one layout only."""
    view: Any = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view
