"""Where a loop goes: straight on, nowhere, or round a turn that is plainly meant."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion.cycles import STAYING_SPEED
from motiondb.motion.labelling import TRAVEL_SECONDS

# A lap may drift by a rate times its length, kept within a range. More than that is meant. Wider
# limits straighten more laps, and leave more for the legs to take up. Metres are for an adult.
DRIFT_TURN_RATE, DRIFT_RADIANS = np.radians(15), (np.radians(20), np.radians(45))
DRIFT_METRES = 0.2, 0.5
SQUARE_RADIANS = np.radians(10)  # this near to a right angle, a turn or a course is made one
# A body that strays further from an even root is followed by it, or it would leave its collider.
STRAY_METRES, STRAY_RADIANS = 0.3, np.radians(90)


def closed_steps(steps: Floats, fps: float, size: float) -> Floats:
    """One lap's steps (frames, 3), with their drift in heading and in place taken out evenly."""
    frames, seconds, turn = len(steps), len(steps) / fps, float(steps[:, 2].sum())
    staying = size * np.clip(STAYING_SPEED * seconds, *DRIFT_METRES)
    stays = abs(ground.planar(ground.integrate(steps, np.zeros(3))[-1])) < staying
    most = DRIFT_RADIANS[1] if stays else np.clip(DRIFT_TURN_RATE * seconds, *DRIFT_RADIANS)
    meant = _squared(turn) if abs(turn) > most else 0.0
    track = ground.integrate(steps + np.array([0, 0, (meant - turn) / frames]), np.zeros(3))
    if stays:
        track[:, :2] -= np.outer(np.arange(frames + 1) / frames, track[-1, :2])
    return ground.steps_of(track)


def repeated_track(lap: Floats, before: int, after: int) -> Floats:
    """The track of a `lap`, whose last row begins the next, with more laps before and after."""
    frames, steps = len(lap) - 1, ground.steps_of(lap)
    track = ground.integrate(np.tile(steps, (before + 1 + after, 1)), np.zeros(3))
    return laid(track, before * frames, lap[0])


def laid(track: Floats, frame: int, place: Floats) -> Floats:
    """`track`, moved and turned as a whole so that its `frame` is at `place`."""
    turn, points = place[2] - track[frame, 2], ground.planar(track)
    points = ground.planar(place) + (points - points[frame]) * np.exp(1j * turn)
    return ground.track_of(points, track[:, 2] + turn)


def even_trajectory(lap: Floats, fps: float, size: float) -> Floats:
    """A root for an engine, with the lap's own travel: a point, a line or an arc at one speed."""
    share, points = np.linspace(0, 1, len(lap)), ground.planar(lap)
    turn, travel = lap[-1, 2] - lap[0, 2], points[-1] - points[0]
    turning = np.exp(1j * turn * share)
    headings = (lap[:, 2] - turn * share)[:-1].mean() + turn * share
    if abs(1 - turning[-1]) > 1e-6:
        centre = (points[-1] - turning[-1] * points[0]) / (1 - turning[-1])
        even = centre + ((points - centre) / turning)[:-1].mean() * turning
    else:
        even = (points - travel * share)[:-1].mean() + travel * share
        if abs(travel) > 1e-6 and abs(turn) < 1e-6:  # so the root moves along one of its own axes
            aside = float(headings[0] - np.angle(travel))
            headings += _squared(aside) - aside
    near = np.abs(even - points).max() < STRAY_METRES * size
    if near and np.abs(headings - lap[:, 2]).max() < STRAY_RADIANS:
        return ground.track_of(even, headings)
    frames, sigma = len(lap) - 1, TRAVEL_SECONDS * fps
    more = int(4 * sigma + 1) // frames + 1
    return signals.smooth(repeated_track(lap, more, more), sigma)[more * frames :][: frames + 1]


def _squared(angle: float) -> float:
    square = round(angle / (np.pi / 2)) * np.pi / 2
    return square if abs(angle - square) < SQUARE_RADIANS else angle
