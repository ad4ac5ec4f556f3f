"""The ground root: a smooth place and heading on the floor that the body moves with.

A track is (frames, 3): x, z and the heading, which is 0 along +Z and is not wrapped. Ground
vectors are turned as complex numbers, z + ix, so that a heading is an argument.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.motion.draft import Draft
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import Skeleton, lineage

# More smoothing leaves more of the body's sway in the pose, and rounds real turns more.
SMOOTHING_SECONDS = 0.15

Planar = NDArray[np.complexfloating[Any, Any]]


def planar(points: Floats) -> Planar:
    """(..., 2) as x and z, or a track's first two columns."""
    return points[..., 1] + 1j * points[..., 0]


def points_of(vectors: Planar) -> Floats:
    points = np.empty((*np.shape(vectors), 2))
    points[..., 0], points[..., 1] = vectors.imag, vectors.real
    return points


def track_of(places: Planar, headings: Floats) -> Floats:
    return np.column_stack([points_of(places), headings])


def find_track(motion: Motion, seconds: float = SMOOTHING_SECONDS) -> Floats:
    skeleton, places = motion.skeleton, motion.world_positions
    lines = [skeleton.having(f"left_{part}", f"right_{part}") for part in ("hip", "shoulder")]
    across = [rot.normalized(places[:, a] - places[:, b]) for a, b in filter(None, lines)]
    left = sum(across[1:], across[0]) if across else _level_axis(motion)
    # Smoothing the direction first lets frames where the line is upright count for less.
    sigma, track = seconds * motion.fps / math.sqrt(2), np.empty((len(motion), 3))
    x, z = signals.smooth(left[:, ::2], sigma, level_ends=True).T
    track[:, :2] = signals.smooth(places[:, skeleton.pelvis, ::2], seconds * motion.fps)
    track[:, 2] = signals.smooth(signals.unwrapped(np.arctan2(0.0 - z, x)), sigma)
    return track


def stance(motion: Motion) -> tuple[Planar, Floats]:
    """What a mark is hit with: the pelvis on the ground, and the heading square to the hips."""
    hips = motion.skeleton.having("left_hip", "right_hip")
    places = motion.places_of([motion.skeleton.pelvis, *hips])
    left = places[:, 1] - places[:, 2] if hips else _level_axis(motion)
    return planar(places[:, 0, ::2]), np.angle(planar(left[:, ::2]) * -1j)


def wrapped(angles: Any) -> Any:
    """Within half a turn of 0."""
    return (angles + np.pi) % (2 * np.pi) - np.pi


def _level_axis(motion: Motion) -> Floats:
    """For a body with no hips or shoulders: the root's first axis that stays about level."""
    axes = rot.rotate(motion.transforms_of([motion.skeleton.pelvis])[0], np.eye(3))
    return axes[:, int(np.argmax(np.abs(axes[..., 1]).mean(axis=0) < 0.7))]


def steps_of(track: Floats) -> Floats:
    """(frames - 1, 3): each move to the next frame as x, z and turn, seen from the frame before."""
    steps, sine, cosine = track[1:] - track[:-1], np.sin(track[:-1, 2]), np.cos(track[:-1, 2])
    x, z = steps[:, 0], steps[:, 1]
    steps[:, 0], steps[:, 1] = x * cosine - z * sine, z * cosine + x * sine
    return steps


def integrate(steps: Floats, start: Floats) -> Floats:
    """The track of `steps`, which is one frame longer."""
    heading = start[2] + np.concatenate([[0], np.cumsum(steps[:, 2])])
    moves = planar(steps) * np.exp(1j * heading[:-1])
    places = planar(start) + np.concatenate([[0], np.cumsum(moves)])
    return track_of(places, heading)


def velocities(track: Floats, fps: float) -> Floats:
    """(frames, 3): leftward and forward speed and turn rate, in the root's own frame."""
    change = signals.rate(track, fps)
    return track_of(planar(change) * np.exp(-1j * track[:, 2]), change[:, 2])


def yaws(before: Floats, after: Floats) -> Floats:
    """The part of each turn that is about the up axis."""
    change = rot.multiply(after, rot.inverse(before))
    return 2 * np.arctan2(change[:, 1] * np.sign(change[:, 3]), np.abs(change[:, 3]))


@lru_cache(maxsize=16)
def body_joint(skeleton: Skeleton) -> int:
    """The lowest joint that the whole body hangs from."""
    lines = [lineage(skeleton.parents, joint) for joint in skeleton.roles.values()]
    own = lineage(skeleton.parents, skeleton.pelvis)
    related = [line for line in lines if line[0] == own[0]]
    return next(joint for joint in reversed(own) if all(joint in line for line in related))


def above_body(skeleton: Skeleton) -> list[int]:
    return lineage(skeleton.parents, body_joint(skeleton))[:-1]


def carried_joints(motion: Motion) -> tuple[int, ...]:
    """The joints that go with the ground root: the body, and any root that is not still."""
    skeleton = motion.skeleton
    others = {*above_body(skeleton), *np.flatnonzero(skeleton.parents < 0).tolist()}
    body = body_joint(skeleton)
    moving = (
        joint
        for joint in others - {body}
        if any(np.ptp(part, axis=0).max() > 1e-5 for part in world_transform(motion, joint))
    )
    return tuple(sorted({body, *moving}))


def in_place(motion: Motion, track: Floats, floor: float, carried: Collection[int]) -> Motion:
    """The poses as seen from the ground root."""
    turn = rot.yaw(-track[:, 2])
    return moved(motion, turn, -rot.rotate(turn, on_floor(track, floor)), carried)


def placed(poses: Motion, track: Floats, floor: float, carried: Collection[int]) -> Motion:
    """The inverse of `in_place`."""
    draft = Draft.of(poses)
    place(draft, track, floor, carried)
    return draft.motion()


def place(poses: Draft, track: Floats, floor: float, carried: Collection[int]) -> None:
    poses.move(rot.yaw(track[:, 2]), on_floor(track, floor), carried)


def on_floor(track: Floats, floor: float = 0.0) -> Floats:
    """(..., 3): places in the world at this height, from a track or from x and z (..., 2)."""
    places = np.empty((*track.shape[:-1], 3))
    places[..., 0], places[..., 1], places[..., 2] = track[..., 0], floor, track[..., 1]
    return places


def moved(motion: Motion, turn: Floats, shift: Floats, carried: Collection[int]) -> Motion:
    """With the `carried` joints turned about the world's origin and then shifted."""
    draft = Draft.of(motion)
    draft.move(turn, shift, carried)
    return draft.motion()


def world_transform(motion: Motion, joint: int) -> tuple[Floats, Floats]:
    """One joint's world rotations and positions, without working out the others'."""
    turns, places = motion.transforms_of([joint])
    return turns[:, 0], places[:, 0]


def with_world_transforms(motion: Motion, wanted: Mapping[int, tuple[Floats, Floats]]) -> Motion:
    """With some joints at given world rotations and positions. Their children follow."""
    draft = Draft.of(motion)
    draft.put(wanted)
    return draft.motion()
