"""Game clips: cycles that wrap round, and motion that was authored on the spot."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import foot_joints
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size

# For an adult, in metres and seconds.
CLOSED_METRES = 0.001  # with the clip's own change of velocity in a frame: how near its ends meet
WRAP_SHARPNESS = 1.25  # the wrap may be the lap's sharpest frame
SHORTEST_SECONDS = 0.3
STAYING_SPEED = 0.15  # a body that drifts less than this is on the spot
TREADMILL_SPEED = 0.3
TREADING_METRES, TREADING_RISE = 0.02, 0.25


def cycle_frames(motion: Motion, *, sure: bool = False) -> int | None:
    """The period, if the motion ends as it begins. Its last frame may repeat its first, or not.

    If it is `sure` to be a cycle, the better of the two is given however badly the ends meet.
    """
    if len(motion) < 4 or (motion.seconds < SHORTEST_SECONDS and not sure):
        return None
    ends, periods = _own_poses(motion, [-3, -2, -1, 0, 1]), (len(motion) - 1, len(motion))
    kinks = [_bends(ends[[last - 1, last, 3, 4]]).max() for last in (1, 2)]
    repeats = np.abs(ends[2] - ends[3]).max() < CLOSED_METRES
    best = 0 if repeats else int(np.argmin(kinks))
    if sure or not (repeats or best):
        return periods[best] if sure else None
    bends = _bends(_own_poses(motion, slice(None)))
    usual = WRAP_SHARPNESS * bends.max() if repeats else signals.percentile(bends, 90)
    return periods[best] if kinks[best] < CLOSED_METRES + usual else None


def _own_poses(motion: Motion, frames: slice | list[int]) -> Floats:
    """The joints as the body sees them, and then its height, at an adult's size."""
    body, places = ground.body_joint(motion.skeleton), motion.world_positions[frames]
    turns = ground.world_transform(motion, body)[0][frames]
    apart = places[:, body:] - places[:, body, None].repeat(places.shape[1] - body, axis=1)
    poses = rot.rotate(rot.inverse(turns)[:, None], apart)
    poses = np.hstack([poses, places[:, body, None] * [0, 1, 0]])
    return poses * (1 / body_size(motion.skeleton, motion))


def _bends(poses: Floats) -> Floats:
    change = np.diff(poses.reshape(len(poses), -1), 2, axis=0)
    return np.sqrt(rot.dot(change, change) / poses.shape[1])


def unrolled(motion: Motion, period: int, frames: int) -> Motion:
    """`frames` frames of a cycle, each lap going on from where the one before ended."""
    skeleton, carried = motion.skeleton, ground.carried_joints(motion)
    local = rot.continuous(motion.rotations), motion.translations
    rotations, translations = (signals.extended(values, 0, 1)[: period + 1] for values in local)
    lap = replace(motion, rotations=rot.normalized(rotations), translations=translations)
    turns, places = ground.world_transform(lap, ground.body_joint(skeleton))
    turn = float(ground.yaws(turns[:1], turns[-1:])[0])
    turn = turn if abs(turn) > np.radians(3) else 0.0  # less is only the hips' sway
    shift = (places[-1] - rot.rotate(rot.yaw(turn), places[0])) * [1, 0, 1]

    # Whatever is left between the ends is spread over the lap.
    ending = ground.moved(lap[:1], rot.yaw(turn), shift, carried)
    share = np.linspace(0, 1, period + 1)[:, None, None]
    goal = rot.continuous(np.concatenate([lap.rotations[-1:], ending.rotations]))[1]
    repeats = np.arange(frames) % period
    closed = replace(
        motion,
        rotations=rot.normalized(lap.rotations + share * (goal - lap.rotations[-1]))[repeats],
        translations=(translations + share * (ending.translations - translations[-1]))[repeats],
    )
    laps = np.arange(frames) // period
    shifts = rot.rotate(rot.yaw(turn * np.arange(laps[-1] + 1)), shift)
    starts = np.cumsum(shifts, axis=0) - shifts
    return ground.moved(closed, rot.yaw(turn * laps), starts[laps], carried)


def stays_in_place(motion: Motion) -> bool:
    pelvis = motion.world_positions[[0, -1], motion.skeleton.pelvis, ::2]
    drift = float(rot.length(pelvis[1] - pelvis[0])) / motion.seconds
    return drift < STAYING_SPEED * body_size(motion.skeleton, motion)


def lost_velocity(motion: Motion) -> Floats | None:
    """The travel, as x and z in m/s, that keeps the feet of an in-place clip still, if any does."""
    feet = foot_joints(motion.skeleton)
    if not feet or len(motion) < 4 or not stays_in_place(motion):
        return None
    size, places = body_size(motion.skeleton, motion), motion.world_positions.take(feet, 1)
    # A foot treads while it is near its lowest, and neither lands nor lifts.
    places = signals.smooth(places, 0.015 * motion.fps)
    velocities = signals.rate(places, motion.fps)
    heights = places[..., 1] - signals.percentile(places[..., 1], 10)
    treading = (heights < TREADING_METRES * size) & (
        np.abs(velocities[..., 1]) < TREADING_RISE * size
    )
    velocities = -velocities[treading][:, ::2]
    if not len(velocities):
        return None
    velocity = signals.percentile(velocities, 50)
    steady = np.median(rot.length(velocities - velocity)) < 0.45 * rot.length(velocity)
    if not steady or rot.length(velocity) < TREADMILL_SPEED * size:
        return None
    # A foot that rolls is partly going forward, so the quicker samples are the ones at rest.
    direction = rot.normalized(velocity)
    return direction * np.percentile(velocities @ direction, 75)


def given_travel(motion: Motion, speed: float | None) -> Motion | None:
    """An in-place clip with the travel that its feet show, or at `speed`. None if it needs none."""
    velocity = lost_velocity(motion)
    if speed is not None and stays_in_place(motion):
        ahead = ground.points_of(np.exp(1j * ground.find_track(motion)[:, 2])).mean(axis=0)
        velocity = speed * rot.normalized(ahead if velocity is None else velocity)
    if velocity is None or not velocity.any():
        return None
    shifts = np.outer(np.arange(len(motion)) / motion.fps, [velocity[0], 0, velocity[1]])
    return ground.moved(motion, rot.IDENTITY, shifts, ground.carried_joints(motion))
