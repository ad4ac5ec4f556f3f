"""The default scene at 1280x720 on the software driver, beside the matplotlib stick figure."""

from __future__ import annotations

import os
import sys
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import motiondb
from benchmarks.alone import run_alone
from benchmarks.capture import Capture
from benchmarks.figures import Figure, best_ms
from benchmarks.watching import watched
from motiondb.render import stick_figure
from motiondb.render.gl.device import NoOpenGL
from motiondb.render.gl.renderer import Renderer
from motiondb.render.pictures import Pictures
from motiondb.render.setting import Setting, studio_lighting
from motiondb.render.surroundings import in_studio
from motiondb.stage.overlays import Overlays
from motiondb.stage.staging import Staging
from motiondb_datasets import gait

SIZE, FPS, FRAMES, CROWD = (1280, 720), 30, 60, 100
NOTES = (
    "render: frames of a generated walk, from the pose to pixels in memory, with Mesa's software "
    "driver forced. Memory is the peak of a whole process that writes an .mp4.",
)
_FILM = """
import sys, motiondb
motiondb.film(motiondb.load(sys.argv[1]), sys.argv[2], fps=float(sys.argv[3]))
"""
LOOK_SECONDS = 0.02


def figures(_: Capture, rounds: int = 5) -> Iterator[Figure]:
    walk = gait(speed=1.3, seconds=10).motion
    if (renderer := software_renderer("Rendering")) is None:
        return
    with renderer:
        driver = renderer.device.context.info["GL_RENDERER"]
        alone, crowd = (default_scene(renderer, walk, count) for count in (None, CROWD))
        plain = stick_figure.pictures(walk, np.linspace(0, 1, FRAMES * (rounds + 2)), SIZE)
        ours, many, theirs = best_ms(
            lambda: [alone.at(frame / FPS) for frame in range(FRAMES)],
            lambda: [crowd.at(frame / FPS) for frame in range(FRAMES // 6)],
            lambda: deque(islice(plain, FRAMES), 0),
            rounds=rounds,
        )
    ours, many, theirs = ours / FRAMES, many / (FRAMES // 6), theirs / FRAMES
    yield Figure("a frame at 1280x720", "ms", ours, 1000, "a second", 15, driver)
    yield Figure("the same", "ms", ours, theirs, "matplotlib", 3)
    yield Figure(f"a frame of a crowd of {CROWD}", "ms", many, 1000, "a second")
    with TemporaryDirectory() as folder:
        motiondb.save(walk, source := Path(folder, "walk.npz"))
        short, long = (_peak_mb(source, fps) for fps in (10, 100))
    yield Figure("memory for 1,000 frames", "MB", long, short, "100 frames", 1.1, at_most=True)


def software_renderer(what: str) -> Renderer | None:
    """Or None, once it has said why `what` is not measured."""
    os.environ["LIBGL_ALWAYS_SOFTWARE"] = "1"
    try:
        return Renderer(SIZE)
    except NoOpenGL as lack:
        print(f"{what} is not measured: {lack}", file=sys.stderr)
        return None


def default_scene(renderer: Renderer, walk: motiondb.Motion, crowd: int | None) -> Pictures:
    staging = Staging([motiondb.Actor(walk)], crowd=crowd)
    around = in_studio(staging, (), SIZE, Setting(studio_lighting(0)), None)
    return Pictures(renderer, staging, around, Overlays(staging.cast, frozenset()), FPS)


def _peak_mb(source: Path, fps: float) -> float:
    line = [sys.executable, "-c", _FILM, source, source.with_suffix(".mp4"), str(fps)]
    status, peak = watched(line, LOOK_SECONDS)
    if status:
        raise motiondb.MotiondbError("the film whose memory is measured failed.")
    return peak / 1e6


if __name__ == "__main__":
    run_alone(figures, NOTES)
