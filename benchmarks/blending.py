"""A BlendSpace's step, alone and under layers, beside real time."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import motiondb
from benchmarks.capture import Capture
from benchmarks.figures import Figure, best_ms
from motiondb import BlendSpace, Layer, Layers, LookAt, Projector, Reach
from motiondb_preprocessing import build

FPS, STEPS, TARGET = 60, 600, 50

NOTES = (
    "A blend space is of the small files, mirrored, and gets new parameters in every step. The "
    "three layers are an arm that overrides, an upper body that is added at half weight, and "
    "another arm that is blended; the last two keep the projector searching.",
)


def figures(capture: Capture, rounds: int) -> Iterator[Figure]:
    db = build(*capture.small, mirror=True)
    clips = [_loop(path) for path in capture.large]
    projector = Projector(db, *clips)
    layers = (
        Layer(clips[0], mode="add", mask="upper_body", weight=0.5, loop=True),
        Layer(clips[1 % len(clips)], mask="right_arm", loop=True),
        Layer(clips[-1], mode="blend", mask="left_arm", loop=True),
    )
    goals = LookAt((3, 1.6, 20)), Reach("left_wrist", lambda time: (0.3, 1.2, 2 * time))

    def layered(*own: Layer | LookAt | Reach, method: str = "projected") -> Layers:
        return Layers(BlendSpace(db), *own, method=method, projector=projector)

    cases: dict[str, tuple[Callable[[], BlendSpace | Layers], float | None]] = {
        "alone": (partial(BlendSpace, db), None),
        "with three layers": (partial(layered, *layers), TARGET),
        "with three layers, as joints": (partial(layered, *layers, method="joints"), None),
        "with three layers, a look and a reach": (partial(layered, *layers, *goals), None),
    }
    works = [partial(_run, make()) for make, _ in cases.values()]
    for (name, (_, target)), ms in zip(cases.items(), best_ms(*works, rounds=rounds), strict=True):
        yield Figure(f"blend step {name}", "us", 1000 * ms / STEPS, 1e6 / FPS, "real time", target)


def _loop(path: Path) -> motiondb.Motion:
    return motiondb.stitch(motiondb.Excerpt(motiondb.load(path)), loop=True)


def _run(character: BlendSpace | Layers) -> None:
    for step in range(STEPS):
        swing = math.sin(math.tau * step / STEPS)
        character.step({"speed": 2 + swing, "turn_rate": 25 * swing}, 1 / FPS)
