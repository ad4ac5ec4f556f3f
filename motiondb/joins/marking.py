"""The ground root of a plan: steered as its pieces say, bent onto its path, and on its marks."""

from __future__ import annotations

import numpy as np

from motiondb.joins.bending import WALKING_SPEED, Pin, Rail, bend
from motiondb.joins.displacing import spread
from motiondb.joins.splice import Spliced, Splicing
from motiondb.kernels import Bools, Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.plan.plan import Plan

REACH_METRES = 0.03  # of a joint from its place, as the root leaves it. The limb does the rest.
# A stride may be swung this far round under the body, for a facing that the capture lacks. Foot
# planting then carries it out. More would cross the legs.
MOST_SWING, SWING_SECONDS = np.radians(35), 0.3


def track_of(plan: Plan, spliced: Spliced) -> tuple[Floats, Floats]:
    """The track, and the root's steps that it was bent from."""
    space, fps = plan.database.skeleton.space, spliced.poses.fps
    start = np.append(np.array(plan.place) @ space.ground_matrix, np.radians(plan.facing))
    steered = spliced.steps + np.outer(spliced.steer, [0, 0, 1])
    track, pins, rail = ground.integrate(steered[:-1], start), _pins(plan, spliced), None
    if (path := plan.path) is not None:
        guide = path.guide(space)
        along = metres_along(plan, spliced)
        rail = Rail(guide, along, path.headings(guide, along, fps) if path.facings else None)
    if rail is None and not pins:
        return track, spliced.steps
    steps = spliced.steps
    track = bend(steps, track, rail, fps, pins, spliced.kept)
    if rail is not None and rail.headings is not None:
        steps = _swung(steps, ground.wrapped(rail.headings - track[:, 2]), spliced.kept, fps)
        track = bend(steps, track, rail, fps, pins, spliced.kept)
    exact = [pin for pin in pins if not pin.slack]
    return _exactly(track, spliced, exact) if exact or spliced.kept.any() else track, steps


def _swung(steps: Floats, misses: Floats, kept: Bools, fps: float) -> Floats:
    """The same travel, with the body turned by as much of `misses` as its legs can take."""
    stepping = signals.ease(rot.length(steps[:, :2]) * fps / WALKING_SPEED)
    swing = signals.smooth(
        misses.clip(-MOST_SWING, MOST_SWING) * stepping, SWING_SECONDS * fps, level_ends=True
    )
    swing *= signals.lower_envelope(1.0 - kept, round(2 * SWING_SECONDS * fps))
    moves = ground.points_of(ground.planar(steps) * np.exp(-1j * swing))
    return np.column_stack([moves, steps[:, 2] + np.diff(swing, append=swing[-1])])


def _pins(plan: Plan, spliced: Spliced) -> list[Pin]:
    if not plan.marks and not plan.reaches:
        return []
    poses, matrix = spliced.poses.motion(), plan.database.skeleton.space.ground_matrix
    pelvis, hips = ground.stance(poses)
    pins = []
    for mark in plan.marks:
        frame, exact = mark.frame(poses.fps, len(poses)), not mark.slack
        place = (
            None if mark.place is None else complex(ground.planar(np.array(mark.place) @ matrix))
        )
        heading = None if mark.facing is None else np.radians(mark.facing) - exact * hips[frame]
        pins.append(Pin(frame, place, heading, exact * pelvis[frame], mark.slack))
    for reach in plan.reaches if plan.path is None else ():  # the body goes most of the way
        frame = reach.frame(poses.fps, len(poses))
        goal = rot.rotate(poses.skeleton.space.turn, reach.position)
        own = poses[frame : frame + 1].world_positions[0, poses.skeleton.joint(reach.joint)]
        pins.append(
            Pin(frame, complex(goal[2], goal[0]), None, complex(own[2], own[0]), REACH_METRES)
        )
    return pins


def _exactly(track: Floats, spliced: Spliced, pins: list[Pin]) -> Floats:
    """Takes out what bending left: a pin is hit, and a kept piece moves as it was captured."""
    fps, track = spliced.poses.fps, track.copy()
    for columns in (slice(2, 3), slice(0, 2)):  # a place depends on its heading
        wanted, fixed = track.copy(), spliced.kept.copy()
        for pin in pins:
            if columns.start == 2 and pin.heading is not None:
                wanted[pin.frame, 2] = track[pin.frame, 2] + ground.wrapped(
                    pin.heading - track[pin.frame, 2]
                )
            elif columns.start == 0 and pin.place is not None:
                place = pin.place - pin.offset * np.exp(1j * track[pin.frame, 2])
                wanted[pin.frame, :2] = place.imag, place.real
            else:
                continue
            fixed[pin.frame] = True
        for start, stop in signals.runs(spliced.kept):
            own = ground.integrate(spliced.steps[start : stop - 1], np.zeros(3))
            at = next((pin.frame for pin in pins if start <= pin.frame < stop), start)
            own = ground.integrate(
                spliced.steps[start : stop - 1],
                np.array([0, 0, wanted[at, 2] - own[at - start, 2]]),
            )
            wanted[start:stop] = own + wanted[at] - own[at - start]
        track[:, columns] += spread((wanted - track)[:, columns], fixed, fps)
    return track


def metres_along(plan: Plan, spliced: Splicing) -> Floats:
    """Metres along the path for each frame: as the pieces say, and by distance walked between."""
    assert plan.path is not None
    whole = plan.path.reach is None
    end = plan.path.guide(plan.database.skeleton.space).length if whole else plan.path.reach or 0.0
    walked = np.concatenate([[0], np.cumsum(rot.length(spliced.steps[:-1, :2]) + 1e-6)])
    starts = zip(spliced.seams, plan.pieces[1:], strict=True)
    known = [(walked[frame], piece.along) for frame, piece in starts if piece.along is not None]
    marks, values = np.array([(0, 0), *known, (walked[-1] + 1e-9, end)]).T
    return np.interp(walked, marks, np.minimum(np.maximum.accumulate(values), end))
