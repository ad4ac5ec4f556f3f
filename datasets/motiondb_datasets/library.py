"""The clips of the demo library, and steady gaits on request."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path

import motiondb
from motiondb.errors import require_between
from motiondb.files import PathLike, write_text
from motiondb.progress import tell
from motiondb_datasets import exercises
from motiondb_datasets.locomotion import locomotion
from motiondb_datasets.performance import GeneratedClip, Movement
from motiondb_datasets.styles import RUNS_FROM, SPEEDS

WALK, RUN = 1.2, 3.0
# Limits for a body of size 1, in m/s, rad/s and m/s². Past them a person changes technique.
SLOWEST, FASTEST_TURN, HARDEST_TURN = 0.2, 2.0, 5.0

# Name, m/s and seconds.
_STRAIGHTS = (
    ("walk", WALK, 6.0),
    ("walk_slow", 0.6, 5.0),
    ("walk_easy", 0.9, 4.0),
    ("walk_brisk", 1.5, 4.0),
    ("walk_fast", 1.8, 4.0),
    ("run", RUN, 4.0),
    ("run_slow", 2.5, 3.0),
    ("run_fast", 4.0, 3.0),
)
# Name, m/s, rad/s and seconds. Each goes from straight into its curve and out again.
_CURVES = (
    ("walk_gentle", WALK, 0.35, 5.0),
    ("walk_curve", WALK, 0.75, 5.0),
    ("walk_tight", 0.9, 1.3, 5.0),
    ("run_gentle", RUN, 0.4, 3.5),
    ("run_tight", 2.6, 1.0, 3.5),
)
# Name, m/s before and after, m/s at the apex, and the seconds that the right angle takes.
_CORNERS = (("walk_corner", WALK, 0.85, 1.5), ("run_corner", RUN, 2.5, 2.2))
# Name, seconds, keys of speed, the phase that gives a natural first or last step, and tags.
_CHANGES = (
    ("start", 4.5, ((0.7, 0.0), (2.2, WALK)), 0.8, "walk start"),
    ("stop", 4.5, ((1.9, WALK), (3.5, 0.0)), 0.0, "walk stop"),
    ("start_run", 4.5, ((0.5, 0.0), (3.1, RUN)), 0.8, "run start"),
    ("stop_run", 4.5, ((0.9, RUN), (3.7, 0.0)), 0.0, "run stop"),
    ("walk_to_run", 4.5, ((1.2, WALK), (3.2, RUN)), 0.0, "walk run"),
    ("run_to_walk", 4.5, ((1.0, RUN), (3.0, WALK)), 0.0, "walk run"),
    ("walk_speed_up", 4.5, ((0.5, 0.6), (4.0, 1.8)), 0.0, "walk"),
    ("walk_slow_down", 4.5, ((0.5, 1.8), (4.0, 0.6)), 0.0, "walk"),
    ("run_surge", 5.0, ((0.2, 2.5), (2.2, 4.0), (2.8, 4.0), (4.8, 2.5)), 0.0, "run"),
)
_EXERCISES = {
    "squats": exercises.squats,
    "jumping_jacks": exercises.jumping_jacks,
    "side_bends": exercises.side_bends,
    "twists": exercises.twists,
    "arm_raises": exercises.arm_raises,
}


def demo_clips() -> dict[str, GeneratedClip]:
    """About three minutes of standing, walking, running and exercise at 60 frames/s, by stem."""
    clips, movements = {}, list(_movements())
    for seed, (name, tags, movement) in enumerate(movements):
        clips[name] = movement.clip(tuple(tags.split()), seed=seed)
        tell("Generating clips", len(clips), len(movements))
    return clips


def write_demo_clips(folder: PathLike) -> list[Path]:
    """Write each demo clip as BVH, and their tags as `labels.csv`. Gives the BVH files."""
    paths, rows = [], ["clip,tags\n"]
    for name, clip in demo_clips().items():
        paths.append(Path(folder, f"{name}.bvh"))
        motiondb.save(clip.motion, paths[-1])
        rows.append(f"{name},{' '.join(clip.tags)}\n")
    write_text(Path(folder, "labels.csv"), "".join(rows))
    return paths


def gait(
    *,
    speed: float,
    turn_rate: float = 0.0,
    seconds: float = 4.0,
    fps: float = 60.0,
    size: float = 1.0,
    detail: float = 1.0,
    seed: int = 0,
) -> GeneratedClip:
    """Steady walking or running from the origin along +Z, in m/s and rad/s to the left.

    `size` scales the body, and `detail` the noise on its upper half. Any `fps` samples the same
    motion. At size 1 the speed may be 0.2 to 5 m/s, and it is a run from 2.
    """
    require_between("the size", size, 0.1, 10)
    require_between("the length", seconds, 0.001, 3600, "seconds")
    require_between("the frame rate", fps, 1, 10_000, "frames/s")
    require_between("the detail", detail, 0, 100)
    require_between("the seed", seed, 0, math.inf)
    # Bodies move alike at the same Froude number, so every size is planned as size 1.
    scale = math.sqrt(size)
    require_between("the speed", speed, SLOWEST * scale, SPEEDS[-1] * scale, "m/s")
    tightest = min(FASTEST_TURN / scale, HARDEST_TURN / speed)
    require_between("the turn rate", turn_rate, -tightest, tightest, "rad/s at this speed")
    movement = locomotion(seconds / scale, [(0, speed / scale)], [(0, turn_rate * scale)])
    tags = tuple(_tags(speed / scale, turn_rate).split())
    return movement.clip(tags, fps=fps, size=size, detail=detail, seed=seed)


def _movements() -> Iterator[tuple[str, str, Movement]]:
    yield "idle", "idle", exercises.idle()
    for name, speed, seconds in _STRAIGHTS:
        yield name, _tags(speed), locomotion(seconds, [(0, speed)])
    for name, seconds, speeds, phase, tags in _CHANGES:
        yield name, tags, locomotion(seconds, speeds, phase=phase)
    # Half a cycle apart, a right turn is the mirror of the left one.
    for side, sign, phase in (("left", 1, 0.0), ("right", -1, 0.5)):
        for name, speed, rate, seconds in _CURVES:
            turns = [(0.3, 0), (1.1, sign * rate), (seconds - 1.1, sign * rate), (seconds - 0.3, 0)]
            curve = locomotion(seconds, [(0, speed)], turns, phase=phase)
            yield f"{name}_{side}", _tags(speed, sign), curve
        for name, speed, slowest, seconds in _CORNERS:
            corner = _corner(speed, slowest, sign * math.pi / 2, seconds, phase)
            yield f"{name}_{side}", _tags(speed, sign), corner
    for name, exercise in _EXERCISES.items():
        yield name, f"exercise {name}", exercise()


def _corner(speed: float, slowest: float, angle: float, seconds: float, phase: float) -> Movement:
    apex = 2.0
    speeds = [(apex - 1.1, speed), (apex, slowest), (apex + 1.1, speed)]
    turns = [(apex - seconds / 2, 0), (apex, 2 * angle / seconds), (apex + seconds / 2, 0)]
    return locomotion(2 * apex, speeds, turns, phase=phase)


def _tags(speed: float, turn: float = 0.0) -> str:
    pace = "run" if speed >= RUNS_FROM else "walk"
    return f"{pace} turn {'left' if turn > 0 else 'right'}" if turn else pace
