"""How long a short command takes from start to exit, beside Python importing numpy."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.figures import Figure, best_ms
from benchmarks.hours import Hours

NOTES = """\
start: whole processes, with the kernels cached. `convert` copies the small clip of median size."""


def _python(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def figures(hours: Hours, rounds: int) -> Iterator[Figure]:
    files = sorted(hours.capture.small, key=lambda file: file.stat().st_size)
    motiondb = partial(_python, "-m", "motiondb_cli")
    with tempfile.TemporaryDirectory(dir=hours.folder) as folder:
        numpy, helping, converting = best_ms(
            partial(_python, "-c", "import numpy"),
            partial(motiondb, "--help"),
            partial(motiondb, "convert", files[len(files) // 2], "-o", Path(folder, "copy.bvh")),
            rounds=rounds,
        )
    yield Figure("motiondb --help", "ms", helping, numpy, "import numpy", 2, at_most=True)
    yield Figure("convert a small file", "ms", converting, numpy, "import numpy", 12, at_most=True)
