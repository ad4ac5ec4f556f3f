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
from contextlib import ExitStack, contextmanager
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
TASK_BYTES = 2**21  # of files in one task, which is enough to hide the cost of sending it
SHARING = "Keep the sources and the output on storage that has the same path on every machine."


_INHERITED = {
    "OMP_NUM_THREADS": "1",  # the workers already fill the cores
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONSAFEPATH": "1",  # or a file in the current folder could stand in for a module
    "PYTHONWARNINGS": "ignore::UserWarning",  # of the locks that a killed build leaves to be tidied
}
_STARTING = threading.Lock()

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Shared:
    """Arrays that every task of a stage reads: in this process, or as raw files in a `folder`."""

    source: Mapping[str, Any]  # each array, or else its type and shape
    folder: Path | None = None

    def arrays(self) -> dict[str, Any]:
        if self.folder is None:
            return dict(self.source)
        try:  # .npy files will not do, as Python 3.11 cannot parse their headers on two threads
            return {
                name: np.asarray(np.memmap(self.folder / name, dtype, "r", shape=shape))
                if all(shape)
                else np.zeros(shape, dtype)
                for name, (dtype, shape) in self.source.items()
            }
        except OSError:
            cause = "a worker cannot read the build's data here."
            raise MotiondbError(f"{cause} {SHARING}", self.folder.parents[1]) from None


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

            with _starting():
                self._processes = loky.ProcessPoolExecutor(
                    self.jobs, initializer=_serve, initargs=(os.getpid(),)
                )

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
        with _starting():
            return self._processes.submit(task)

    def _result(self, future: Any) -> Any:
        return future.result()


def in_tasks(items: Iterable[tuple[_Item, int]]) -> Iterator[tuple[list[_Item], int]]:
    """Items, each with its size in bytes, as lists with their lengths."""
    task, size = [], 0
    for item, own in items:
        task.append(item)
        if (size := size + own) >= TASK_BYTES:
            yield task, len(task)
            task, size = [], 0
    if task:
        yield task, len(task)


@contextmanager
def _starting() -> Iterator[None]:
    """What a process that starts now inherits. Deaf to Ctrl-C, it prints no traceback."""
    with _STARTING, ExitStack() as undoing:
        for name, value in _INHERITED.items():
            before, os.environ[name] = os.environ.get(name), value
            if before is None:
                undoing.callback(os.environ.pop, name)
            else:
                undoing.callback(os.environ.__setitem__, name, before)
        if sys.platform != "win32":
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            undoing.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


def _serve(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops the build
    if sys.platform != "win32":  # there a launcher may stand between the two
        threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
