"""Where several actors begin: side by side, as ghosts of the first, or as a crowd."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from motiondb.errors import MotiondbError, suggestion
from motiondb.motion import floor_places, ground
from motiondb.stage.actors import Actor
from motiondb.stage.parts import Part

Casting = tuple[Actor, Part]

MAX_ACTORS = 5000
LAYOUTS = ("side", "ghost", "world")
LANE_METRES, CROWD_METRES = 0.55, 0.95  # of room between two adults
GHOST_OPACITY = 0.4
ALIKE_METRES, ALIKE_RADIANS = 1.0, 0.6  # takes that begin this alike are of one request
CROWD_SKIP = (0.15, 1.2)  # the most that a copy is ahead: a share of its motion, and seconds


def require_layout(layout: str, crowd: int | None, actors: int) -> None:
    if layout not in LAYOUTS:
        raise MotiondbError(f"no layout {layout!r}. {suggestion(str(layout), LAYOUTS)}")
    count = actors if crowd is None or not actors else crowd
    if isinstance(count, bool) or not isinstance(count, int) or not 1 <= count <= MAX_ACTORS:
        raise MotiondbError(f"there are {count!r} actors. Give from 1 to {MAX_ACTORS:,}.")


def arranged(cast: Sequence[Casting], layout: str, crowd: int | None) -> list[Casting]:
    """An actor that has a place keeps it. A `crowd` is that many copies of the actors, in turn."""
    if crowd is not None:
        return _crowd(cast, crowd)
    if len(cast) < 2 or layout == "world":
        return list(cast)
    origin, heading = start_of(*cast[0])
    gaps = [a.girth + b.girth + LANE_METRES * a.size for (_, a), (_, b) in pairwise(cast)]
    lanes = np.cumsum(gaps) * 1j * np.exp(1j * heading) * (layout == "side")
    result = [cast[0]]
    for (actor, part), lane in zip(cast[1:], lanes, strict=True):
        if layout == "ghost" and actor.opacity == 1:
            actor = replace(actor, opacity=GHOST_OPACITY)
        place, own = start_of(actor, part)
        alike = abs(ground.wrapped(own - heading)) < ALIKE_RADIANS
        if not (alike and abs(place - origin) < ALIKE_METRES * part.size):
            place, own = origin, heading
        result.append(
            _moved(actor, part, place + lane, own) if actor.place is None else (actor, part)
        )
    return result


def start_of(actor: Actor, part: Part) -> tuple[complex, float]:
    """Its ground root's first place, as a planar number, and its heading."""
    track, matrix = part.track_at(actor.skip_seconds), part.source.skeleton.space.ground_matrix
    place = track if actor.place is None else np.array(actor.place, float) @ matrix
    heading = track[2] if actor.facing is None else math.radians(actor.facing)
    return complex(ground.planar(place)), float(heading)


def _moved(actor: Actor, part: Part, place: complex, heading: float) -> Casting:
    own = floor_places.outside(part.source.skeleton.space, place)
    facing = math.degrees(ground.wrapped(heading)) if actor.facing is None else actor.facing
    return replace(actor, place=own, facing=facing), part


def _crowd(cast: Sequence[Casting], count: int) -> list[Casting]:
    """In loose rows, each a little ahead in time so that they do not march in step."""
    (origin, heading), rng = start_of(*cast[0]), np.random.default_rng(0)
    spacing = max(2 * part.girth + CROWD_METRES * part.size for _, part in cast)
    columns, result = math.ceil(math.sqrt(count)), []
    for number in range(count):
        (actor, part), (row, column) = cast[number % len(cast)], divmod(number, columns)
        cell = complex(-row, column + row % 2 / 2) + complex(*rng.uniform(-0.22, 0.22, 2))
        skip = rng.uniform(0, min(CROWD_SKIP[0] * part.source.seconds, CROWD_SKIP[1]))
        name = actor.name if number < len(cast) else None
        own = replace(actor, skip_seconds=actor.skip_seconds + skip, name=name)
        # Each keeps the turn that it would have had, so that all go the same way.
        sway = part.track_at(own.skip_seconds)[2] - part.track_at(actor.skip_seconds)[2]
        place = origin + spacing * cell * np.exp(1j * heading)
        result.append(_moved(own, part, place, heading + sway))
    return result
