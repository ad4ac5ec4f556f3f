"""One character's stage beside real time, and its close-up beside the renderer's default scene."""

from __future__ import annotations

import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import motiondb
from benchmarks.alone import run_alone
from benchmarks.capture import Capture
from benchmarks.figures import Figure, best_ms
from benchmarks.rendering import FPS, SIZE, default_scene, software_renderer
from motiondb.render.pictures import Pictures
from motiondb.render.setting import Setting, studio_lighting
from motiondb.render.surroundings import in_studio
from motiondb.stage.acting.replaying import Replay
from motiondb.stage.overlays import Overlays
from motiondb_datasets import gait
from motiondb_datasets.gestures import demo_gestures
from motiondb_preprocessing import build

SECONDS, FRAMES, WET_SECONDS = 20, 20, 8
NOTES = (
    f"play: {SECONDS} s at 60 steps a second, of a character with 500 guide strands in a wind, who "
    "walks 6 m, waves, looks, speaks, blushes, cries and sweats. It includes the walk's query. "
    "The voice is silent, as docs/speech.md has what the others cost.",
)
_LINE = "Maybe a bit of pepper, my boy, would make the morning better for both of us."
_SCRIPT = """<script><define>
  <database name="walks" file="db.h5"/>
  <character name="Ann" voice="silent"><hair style="bob" strands="500"/></character>
  <gesture name="wave" clip="wave.npz" mask="right_arm"/>
  <wind velocity="1 0 1"/>
</define></script>"""
_ACTIONS = f"""<par>
  <shot size="close-up"/> <look at="3 1.6 20"/> <walk to="1 6"/>
  <seq>{'<play gesture="wave" offset="1"/>' * 5}</seq>
  <seq>{f"<say>{_LINE}</say>" * 3}</seq>
  <feel emotion="sad" strength="1"/>
  <feel emotion="embarrassed" seconds="{SECONDS}"/>
  <feel emotion="exerted" strength="1" seconds="{SECONDS}"/>
</par>"""


def figures(capture: Capture, rounds: int = 5) -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        motiondb.save_database(build(*capture.small, mirror=True), Path(folder, "db.h5"))
        motiondb.save(demo_gestures()["wave"], Path(folder, "wave.npz"))
        script = motiondb.Script.parse(_SCRIPT, folder=folder)
        steps = min((_played(motiondb.Stage(script)) for _ in range(rounds + 1)), key=sum)
        _played(stage := motiondb.Stage(script, record=True, appearance=False))
        performance = stage.performance()
    yield Figure("a stage of one character", "ms", sum(steps), 1000 * SECONDS, "real time", 5)
    yield Figure("its median step", "ms", median(steps), 1000 / 60, "real time")
    yield Figure("its step in which a walk begins", "ms", max(steps), 1000 / 60, "real time")
    yield from _close_up(performance, rounds)


def _played(stage: motiondb.Stage) -> list[float]:
    """Each step's milliseconds."""
    stage.start(_ACTIONS)
    steps = []
    while stage.time < SECONDS:
        start = time.perf_counter()
        failures = [event.text for event in stage.step() if event.kind == "failed"]
        stage.figures()
        steps.append(1000 * (time.perf_counter() - start))
        if failures:
            raise motiondb.MotiondbError(str(failures[0]))
    return steps


def _close_up(performance: motiondb.Performance, rounds: int) -> Iterator[Figure]:
    if (renderer := software_renderer("The close-up")) is None:
        return
    with renderer:
        replay, frames = Replay(performance), count(WET_SECONDS * FPS)
        around = in_studio(replay, performance.shots, SIZE, Setting(studio_lighting(0)), None, ())
        close = Pictures(renderer, replay, around, Overlays(replay.cast, frozenset()), FPS)
        usual = default_scene(renderer, gait(speed=1.3, seconds=10).motion, None)
        ours, theirs = best_ms(
            lambda: [close.at(next(frames) / FPS) for _ in range(FRAMES)],
            lambda: [usual.at(frame / FPS) for frame in range(FRAMES)],
            rounds=rounds,
        )
    name = "a close-up with hair, blush, tears and sweat"
    yield Figure(name, "ms", ours / FRAMES, theirs / FRAMES, "the default scene", 0.25)


if __name__ == "__main__":
    run_alone(figures, NOTES)
