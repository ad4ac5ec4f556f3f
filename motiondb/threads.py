"""Running a kernel over many rows on every core. Kernels release the interpreter's lock."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_shares(
    work: Callable[[int, int], object], rows: int, *, least: int, threads: int | None = None
) -> None:
    """Call `work(start, stop)` on equal shares of the rows, each of `least` rows or more."""
    count = min(rows // least, threads or cores()) if rows >= 2 * least else 1
    if count == 1:
        work(0, rows)
        return
    first, *others = pairwise(rows * share // count for share in range(count + 1))
    futures = [_pool(os.getpid()).submit(work, *share) for share in others]
    try:
        work(*first)
        # Waiting for a share that has not begun could be for ever, if the pool's threads wait too.
        for future, share in zip(futures, others, strict=True):
            if future.cancel():
                work(*share)
    finally:
        begun = [future for future in futures if not future.cancel()]
        wait(begun)
    for future in begun:
        future.result()


@cache
def _pool(_: int) -> ThreadPoolExecutor:
    """One for each process, as a forked one has none of its parent's threads."""
    return ThreadPoolExecutor(cores(), "motiondb")
