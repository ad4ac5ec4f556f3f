"""numba's cache on disk, made quick to load, safe to share, and able to do without a home."""

from __future__ import annotations

import hashlib
import os
import pickle
import stat
import tempfile
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from numba.core import caching, environment
from numba.core.runtime import rtsys

from motiondb import compiling


def keep(dispatcher: Any) -> None:
    """As numba's `cache=True`. Where nothing can be written, each run compiles again."""
    try:
        dispatcher._cache = _Cache(dispatcher.py_func)
    except RuntimeError:
        compiling.NOT_KEPT.append(dispatcher.__name__)


@cache
def _temporary_folder() -> Path | None:
    """What is in it gets run, so it must be this user's alone."""
    with suppress(OSError, AttributeError):  # Windows has no user ids
        folder = Path(tempfile.gettempdir(), f"motiondb-kernels-{os.geteuid()}")
        with suppress(FileExistsError):
            folder.mkdir(0o700)
        found = folder.lstat()
        if (
            stat.S_ISDIR(found.st_mode)
            and found.st_uid == os.geteuid()
            and not found.st_mode & 0o77
        ):
            return folder
    return None


class _Temporary(caching.InTreeCacheLocator):  # type: ignore[misc]
    def get_cache_path(self) -> str:
        if (folder := _temporary_folder()) is None:
            raise PermissionError
        return str(folder / self.get_suitable_cache_subpath(self._py_file))


class _Results(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (*caching.CompileResultCacheImpl._locator_classes, _Temporary)


def _environment(module: str, constants: list[object], name: str) -> Any:
    """numba imports the module of each routine of its own that a kernel holds, and scipy with some.

    That is for their globals, which code that is compiled without Python objects never reads.
    """
    if module.startswith("numba.") and environment.lookup_environment(name) is None:
        own = environment.Environment({"__name__": module})
        own.consts[:], own.env_name = constants, name
        environment.Environment._memo[name] = own
        return own
    return environment._rebuild_env(module, constants, name)


class _Loader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return _environment if (module, name) == (environment.__name__, "_rebuild_env") else found


class _Files(caching.IndexDataCacheFile):  # type: ignore[misc]
    def save(self, key: object, data: object) -> None:
        """numba numbers its files, so two processes could each index the other's code as theirs."""
        name = f"{Path(self._index_name).stem}.{hashlib.sha256(self._dump(data)).hexdigest()[:16]}"
        self._save_data(f"{name}.nbc", data)
        self._save_index(self._load_index() | {key: f"{name}.nbc"})

    def _load_data(self, name: str) -> object:
        with Path(self._data_path(name)).open("rb") as file:
            return _Loader(file).load()

    def _load_index(self) -> dict[object, str]:
        try:
            return super()._load_index()
        except Exception:  # a damaged one is written again
            return {}


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Results

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _Files(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first import all that it can compile, and scipy: a third of a short run."""
        rtsys.initialize(context)
        import_module("numba.cpython.hashing")  # the one such import that loaded code links to
        try:
            return self._load_overload(signature, context)
        except Exception:  # a damaged file is compiled again
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):  # such as a full disk
            super().save_overload(signature, result)
