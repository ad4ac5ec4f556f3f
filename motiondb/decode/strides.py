"""Getting from one stop to the next in a given time: a place and heading for each frame."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.decode.wayfinding import SPACING, Floor, curving, evenly, length_of
from motiondb.kernels import Floats
from motiondb.motion import ground, signals

# The ways to get there. The decoder tries each, since what looks best depends on the capture.
# The last two go straight there: turning at each end to face the way, or keeping their facing.
WIDE, TIGHT, PIVOTING, DIRECT = STYLES = range(4)
TURN_SECONDS = {WIDE: 0.7, TIGHT: 0.3}  # the pace times this is the radius of a turn
RAMP_SECONDS = 1.3  # to set off or to stop
LEAST_PACE, IDLE_PACE = 0.55, 0.8  # below this share of the usual pace, wait, and then go at this
PIVOTING_METRES = 1.5
ROUNDING_METRES = 0.12  # over which a way's corners are blurred
NEAR_METRES = 0.25  # no nearer goal has a direction


@dataclass(frozen=True)
class End:
    """How a stretch begins or ends. `veer` is the direction of travel, from the facing."""

    place: complex
    facing: float | None = None
    speed: float | None = None
    veer: float = 0.0
    turn_rate: float = 0.0

    @property
    def direction(self) -> float | None:
        return None if self.facing is None else self.facing + self.veer


def progress(
    length: float, frames: int, fps: float, speeds: tuple[float | None, float | None], pace: float
) -> Floats:
    """Metres covered at each of `frames` + 1 instants. Time to spare is spent waiting."""
    seconds, times = frames / fps, (np.arange(frames) + 0.5) / fps
    start, stop, (first, last) = 0.0, seconds, speeds
    busy = length / (IDLE_PACE * pace) + RAMP_SECONDS
    if length < LEAST_PACE * pace * (seconds - RAMP_SECONDS / 2) and busy < seconds:
        if (last == 0 and first != 0) or (last is None and first):
            stop, last = busy, 0.0
        else:
            start, first = seconds - busy, first or 0.0
    ramp = min(
        RAMP_SECONDS, max(stop - start, 0.1) / (1 + (first is not None and last is not None))
    )
    rise = 1.0 if first is None else signals.ease((times - start) / ramp)
    fall = 1.0 if last is None else signals.ease((stop - times) / ramp)
    ends = (first or 0) * (1 - signals.ease(times / ramp)) + (last or 0) * (
        1 - signals.ease((seconds - times) / ramp)
    )
    ends *= min(1, length / (ends.sum() / fps + 1e-9))
    cruise = rise * fall + 0 * times + 1e-9
    moves = ends / fps + (length - ends.sum() / fps) * cruise / cruise.sum()
    return np.concatenate([[0], np.cumsum(moves)])


def stride(
    start: End,
    goal: End,
    frames: int,
    fps: float,
    pace: float,
    style: int,
    floor: Floor,
    corners: ground.Planar,
) -> Floats | None:
    """The track (frames + 1, 3), or None if this style does not suit. `corners` are a clear way."""
    length = length_of(corners)
    near = length < NEAR_METRES
    straight = style in (PIVOTING, DIRECT)
    if style == PIVOTING and length < PIVOTING_METRES:
        return None
    if style == DIRECT and len(corners) == 2 and frames < 2 * RAMP_SECONDS * fps:
        places, travel = _gliding(start, goal, frames, fps), None
    else:
        if not straight:
            if near and not (start.speed or goal.speed):
                return None
            radius = TURN_SECONDS[style] * max(length * fps / frames, IDLE_PACE * pace)
            corners = curving(corners, start.direction, goal.direction, radius)
        line = evenly(corners)
        line = ground.planar(signals.smooth(ground.points_of(line), ROUNDING_METRES / SPACING))
        marks = np.concatenate([[0], np.cumsum(np.abs(np.diff(line)) + 1e-12)])
        covered = progress(marks[-1], frames, fps, (start.speed, goal.speed), pace)
        places = np.interp(covered, marks, line)
        travel = np.interp(covered, marks, np.unwrap(np.angle(np.gradient(line))))
    if (not straight or len(corners) == 2) and not floor.is_clear(places):
        return None
    if travel is not None and not straight:
        share = np.linspace(0, 1, frames + 1)
        headings = travel - start.veer * (1 - share) ** 4 - goal.veer * share**4
    else:
        ahead = None if near else float(np.angle(goal.place - start.place))
        headings = _turning(start, goal, places, ahead, travel if style == PIVOTING else None, fps)
    return ground.track_of(places, headings)


def _gliding(start: End, goal: End, frames: int, fps: float) -> ground.Planar:
    """The cubic with both ends' places and velocities."""
    chord = goal.place - start.place
    ways = [
        chord / (abs(chord) + 1e-9) if end.direction is None else np.exp(1j * end.direction)
        for end in (start, goal)
    ]
    first, last = (
        None if end.speed is None else end.speed * frames / fps * way
        for end, way in zip((start, goal), ways, strict=True)
    )
    first = first if first is not None else chord if last is None else 1.5 * chord - last / 2
    last = last if last is not None else 1.5 * chord - first / 2
    return _cubic(start.place, chord, first, last, np.linspace(0, 1, frames + 1))


def _turning(
    start: End,
    goal: End,
    places: ground.Planar,
    ahead: float | None,
    travel: Floats | None,
    fps: float,
) -> Floats:
    """From one facing to the other. With `travel`, the body faces that way in between."""
    facings = start.facing, goal.facing if travel is None else None, ahead
    first = next((facing for facing in facings if facing is not None), 0.0)
    last = goal.facing if goal.facing is not None else first if ahead is None else ahead
    seconds = (len(places) - 1) / fps
    times = np.linspace(0, seconds, len(places))
    if travel is not None:
        turning = min(RAMP_SECONDS, seconds / 2)
        headings = travel + ground.wrapped(first - travel[0]) * (1 - signals.ease(times / turning))
        return headings + ground.wrapped(last - headings[-1]) * signals.ease(
            1 - (seconds - times) / turning
        )
    spin = (start.turn_rate + goal.turn_rate) / 2 * min(seconds, RAMP_SECONDS)
    change = spin + ground.wrapped(last - first - spin)
    slopes = (end.turn_rate * min(seconds, RAMP_SECONDS) for end in (start, goal))
    return _cubic(first, change, next(slopes), next(slopes), times / seconds).real


def _cubic(
    start: complex, change: complex, first: complex, last: complex, share: Floats
) -> ground.Planar:
    bends = share * (1 - share) * ((1 - share) * first - share * last)
    return start + change * signals.ease(share) + bends + 0j
