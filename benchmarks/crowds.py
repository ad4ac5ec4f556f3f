"""A step of a Crowd beside one faiss flat query. To run it alone: python -m benchmarks.crowds"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.alone import run_alone
from benchmarks.capture import Capture
from benchmarks.enlarging import enlarged
from benchmarks.figures import Figure
from benchmarks.searching import TARGET_ROWS, flat_query_us
from motiondb import Crowd, Database, Handling, Intent, Matcher
from motiondb.kernels import Floats
from motiondb_preprocessing import build

TARGET = 40
CHARACTERS, FPS, SECONDS, CHANGE_SECONDS = 1000, 60, 5, 2.0
SPEEDS = (0.0, 0.7, 1.0, 1.3, 1.6, 2.6, 3.0)
HOUR_CHARACTERS = 10

NOTES = (
    f"A crowd is {CHARACTERS:,} characters at {FPS} steps/s on {TARGET_ROWS:,} rows, each with "
    f"a new random speed and direction every {CHANGE_SECONDS:g} s on average. Its time is that "
    "of the whole Python call, for each character, and the p99 is over steps. 'Always "
    "searching' is a stick that leaps at every step. The hour is the process's resident memory, "
    f"with {HOUR_CHARACTERS} characters that also change tags, beside that after its first minute.",
)


def figures(capture: Capture, rounds: int) -> Iterator[Figure]:
    db = enlarged(build(*capture.small, mirror=True), TARGET_ROWS)
    flat, places, dt = flat_query_us(db), np.zeros((CHARACTERS, 2)), 1 / FPS
    usual, restless = _sticks(CHARACTERS, CHANGE_SECONDS), _sticks(CHARACTERS, dt)

    def figure(
        name: str, step: Callable[[Floats], object], sticks: Floats, target: int = 0
    ) -> Figure:
        runs = [_timed(step, sticks) for _ in range(min(rounds, 3))]
        times = min(runs, key=np.mean) / sticks.shape[1]
        tail = f"p99 {np.percentile(times, 99):.1f} us"
        return Figure(name, "us", float(times.mean()), flat, "flat", target or None, tail)

    def crowd(**options: object) -> Callable[[Floats], object]:
        own = Crowd(db, places, **options)
        return lambda sticks: own.step(sticks, dt)

    yield figure("crowd, one thread", crowd(threads=1), usual, TARGET)
    yield figure("crowd, every core", crowd(), usual)
    yield figure("crowd on hills, one thread", crowd(threads=1, ground=_hills), usual)
    eager = Handling(search_seconds=dt)
    yield figure("crowd, always searching", crowd(threads=1, handling=eager), restless[:FPS])
    matcher = Matcher(db)
    yield figure("one Matcher", lambda stick: matcher.step(Intent(stick[0]), dt), usual[:, :1])
    if Path("/proc/self/statm").exists():
        yield _hour(db)


def _hills(x: Floats, z: Floats) -> Floats:
    return 0.5 * np.sin(x / 3) * np.cos(z / 4)


def _sticks(characters: int, change_seconds: float) -> Floats:
    """(steps, characters, 2)"""
    random, shape = np.random.default_rng(0), (SECONDS * FPS, characters)
    new = random.choice(SPEEDS, shape) * np.exp(2j * np.pi * random.random(shape))
    changes = random.random(shape) * change_seconds * FPS < 1
    since = np.maximum.accumulate(changes * np.arange(shape[0])[:, None])
    held = np.take_along_axis(new, since, axis=0)
    return np.stack([held.real, held.imag], axis=-1)


def _timed(step: Callable[[Floats], object], sticks: Floats) -> Floats:
    """The microseconds of each step, once all are under way."""
    for stick in sticks[-FPS:]:
        step(stick)
    marks = [time.perf_counter()]
    for stick in sticks:
        step(stick)
        marks.append(time.perf_counter())
    return 1e6 * np.diff(marks)


def _hour(db: Database) -> Figure:
    import resource

    crowd, sticks = Crowd(db, np.zeros((HOUR_CHARACTERS, 2))), _sticks(HOUR_CHARACTERS, 2.0)
    megabytes = []
    for step in range(3600 * FPS):
        crowd.step(sticks[step % len(sticks)], 1 / FPS, tags=(None, "walk", "run")[step // 500 % 3])
        if step + 1 in (60 * FPS, 3600 * FPS):
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            megabytes.append(pages * resource.getpagesize() / 1e6)
    return Figure("an hour of play", "MB", megabytes[1], megabytes[0], "a minute", 0.999)


def main() -> None:
    run_alone(lambda capture: figures(capture, 3), NOTES)


if __name__ == "__main__":
    main()
