"""The peak memory of a command and its workers."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil  # type: ignore[import-untyped]


def watched(
    line: Sequence[str | Path], look_seconds: float, log: IO[str] | None = None
) -> tuple[int, int]:
    """Its exit status, and the most resident bytes that were seen.

    Its own `ru_maxrss` would not do: on Linux that starts at the peak of the process that ran it.
    """
    peak = 0
    with psutil.Popen(line, stdout=log, stderr=log) as process:
        while process.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                family = process, *process.children(recursive=True)
                peak = max(peak, sum(one.memory_info().rss for one in family))
                process.wait(look_seconds)
    return process.returncode, peak
