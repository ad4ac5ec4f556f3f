"""Where a build's tasks run: on threads, in processes or on a cluster. The tasks are the same."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from motiondb import progress
from motiondb.errors import MotiondbError
from motiondb.threads import cores

AHEAD = 4  # tasks for each worker that are handed out before the first one's result is taken
PROCESS_BYTES = 40_000_000  # fewer are prepared on threads before processes could start
SHARING = "Keep the sources and the output on storage that has the same path on every machine."

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Shared:
    """Arrays that every task of a stage reads: in this process, or in a folder of .npy files."""

    source: Mapping[str, Any] | Path

    def arrays(self) -> dict[str, Any]:
        if not isinstance(self.source, Path):
            return dict(self.source)
        if not (files := list(self.source.glob("*.npy"))):
            raise MotiondbError(f"a worker cannot see this. {SHARING}", self.source.parents[1])
        return {path.stem: np.asarray(np.load(path, "r")) for path in files}


class Workers:
    """Threads, which work side by side in kernels, or processes, which take time to start."""

    remote = False  # if so, a file that fails there is tried here before it is skipped

    def __init__(self, jobs: int | None = None) -> None:
        self.jobs = jobs or cores()
        self._processes: Any = None

    def each(
        self,
        stage: str,
        task: Callable[..., _Result],
        items: Iterable[tuple[_Item, int]],
        size: int,
        *more: object,
    ) -> Generator[_Result]:
        """`task(item, *more)` for each, in order. An item comes with its share of `size`."""
        running: deque[tuple[Any, int]] = deque()
        done, waiting = 0, iter(items)
        with self._pool() as submit:
            while True:
                while len(running) < AHEAD * self.jobs and (item := next(waiting, None)):
                    running.append((submit(partial(task, item[0], *more)), item[1]))
                progress.tell(stage, done, size)
                if not running:
                    return
                future, share = running.popleft()
                yield self._result(future)
                done += share

    @contextmanager
    def sharing(self, arrays: Mapping[str, Any]) -> Iterator[Shared]:
        yield Shared(arrays)

    def expect(self, size: int) -> None:
        """Tells of this many bytes of files to come, for which processes may be worth starting."""
        alone = self.jobs == 1 or multiprocessing.current_process().daemon
        if size >= PROCESS_BYTES and not alone and self._processes is None:
            import loky  # unlike multiprocessing, it does not run the user's script again in each

            threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
            self._processes = loky.ProcessPoolExecutor(self.jobs, initializer=_serve, env=threads)

    def close(self) -> None:
        """Ends the processes. Any further tasks run on threads."""
        if self._processes is not None:
            self._processes.shutdown(kill_workers=True)
            self._processes = None

    @contextmanager
    def _pool(self) -> Iterator[Callable[[Any], Any]]:
        if self._processes is not None:
            try:
                yield self._submit
            except BrokenExecutor:
                cause = "a worker's process died, perhaps for lack of memory."
                raise MotiondbError(f"{cause} Try again with fewer --jobs.") from None
            return
        pool = ThreadPoolExecutor(self.jobs)
        try:
            yield pool.submit
        finally:
            pool.shutdown(cancel_futures=True)

    def _submit(self, task: Any) -> Any:
        """A process that starts now inherits a deaf ear for Ctrl-C, and so prints no traceback."""
        if sys.platform == "win32":
            return self._processes.submit(task)
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            return self._processes.submit(task)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def _result(self, future: Any) -> Any:
        return future.result()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops the build
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
