"""The `build` command in a process of its own, with the time of each stage and the peak memory."""

from __future__ import annotations

import json
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.watching import watched
from motiondb import MotiondbError, progress

LOOK_SECONDS = 0.5  # between looks at the memory, each of which takes time from the build


@dataclass(frozen=True)
class Timed:
    seconds: float
    peak_bytes: int  # resident, summed over the command and its workers
    stages: dict[str, float]


def timed_build(library: Path, output: Path, *flags: str) -> Timed:
    line = [sys.executable, "-m", __name__, "build", library, "--mirror", "-o", output, *flags]
    told, began = output.with_suffix(".log"), time.perf_counter()
    with told.open("w") as log:
        _, peak = watched(line, LOOK_SECONDS, log)
    seconds, last = time.perf_counter() - began, told.read_text().splitlines()[-1]
    if not last.startswith("{"):
        raise MotiondbError(f"the build failed: {last}", library)
    stages = json.loads(last)
    return Timed(seconds, peak, {"Starting and ending": seconds - sum(stages.values()), **stages})


def _run_and_tell_stages() -> None:
    from motiondb_cli import main

    starts: list[tuple[str, float]] = []

    def tell(stage: str, done: int, size: int) -> None:
        starts.append((stage, time.perf_counter()))

    progress.tell = tell
    if main(sys.argv[1:]) == 0:
        stages: dict[str, float] = {}
        ends = [*(at for _, at in starts[1:]), time.perf_counter()]
        for (stage, start), end in zip(starts, ends, strict=True):
            stages[stage] = stages.get(stage, 0) + end - start
        print(json.dumps(stages))


if __name__ == "__main__":
    _run_and_tell_stages()
