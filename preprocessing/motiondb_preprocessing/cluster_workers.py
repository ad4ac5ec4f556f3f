"""A build's tasks on a Dask cluster."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from motiondb.errors import MotiondbError, first_few
from motiondb.files import PathLike, clip_file
from motiondb_preprocessing import cluster
from motiondb_preprocessing.workers import SHARING, Shared, Workers

LEAST_JOBS = 8  # as many are kept busy however few workers there are, since more may join


@contextmanager
def on_cluster(address: str, scratch: PathLike, sources: Iterable[Path]) -> Iterator[Workers]:
    """The workers must see the `sources`, and a folder that is made in `scratch` for the while."""
    folder = Path(scratch).absolute() / f".motiondb-{secrets.token_hex(4)}"
    with cluster.connected(address) as client:
        try:
            with _writing(folder.parent):
                folder.mkdir(parents=True)
            files = {file.parent: file for file, _ in map(clip_file, sources)}
            _require_seen(client, [*files.values(), folder])
            yield _Cluster(client, folder)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


class _Cluster(Workers):
    remote = True

    def __init__(self, client: Any, folder: Path) -> None:
        super().__init__(max(sum(cluster.threads(client).values()), LEAST_JOBS))
        self._client, self._folder = client, folder

    def expect(self, size: int) -> None:
        """The cluster's processes serve for any size."""

    @contextmanager
    def sharing(self, arrays: Mapping[str, Any]) -> Iterator[Shared]:
        folder = self._folder / secrets.token_hex(4)
        with _writing(self._folder.parent):
            folder.mkdir()
            kinds = {}
            for name, values in arrays.items():
                (folder / name).write_bytes((own := np.ascontiguousarray(values)).data)
                kinds[name] = own.dtype.str, own.shape
        yield Shared(kinds, folder)

    @contextmanager
    def _pool(self) -> Iterator[Callable[[Any], Any]]:
        yield lambda task: self._client.submit(task, key=f"build-{secrets.token_hex(12)}")

    def _result(self, future: Any) -> Any:
        return cluster.result(self._client, future)


def _require_seen(client: Any, paths: list[Path]) -> None:
    answers = client.run(partial(_unseen, paths), on_error="ignore")
    if blind := {worker: unseen for worker, unseen in answers.items() if unseen}:
        path = next(iter(blind.values()))[0]
        cause = f"it cannot be seen by worker {first_few(list(blind), 3)}."
        raise MotiondbError(f"{cause} {SHARING}", path.parent)


def _unseen(paths: list[Path]) -> list[Path]:
    return [path for path in paths if not os.path.lexists(path)][:1]


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"the workers' data cannot be written here: {error.strerror}."
        raise MotiondbError(f"{cause} Check the folder and its free space.", folder) from None
