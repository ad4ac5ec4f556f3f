"""A motion with a few numbers to displace it by, and how each of them moves the joints."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from motiondb.joins.fit_freedoms import Give, bones_at
from motiondb.joins.fit_hinges import Hinge
from motiondb.kernels import Floats, Ints, dense, kernel
from motiondb.motion import ground, kinematics
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size

SHIFT_COST = 0.1  # of moving an adult's pelvis by a metre
MOST_SHIFT = 0.65  # metres
LIMIT_COST = 100.0  # of a radian past a limit; higher is firmer, and slower to solve


class Rows(NamedTuple):
    """Equations at some frames: each `miss` (frames, rows) should be 0."""

    miss: Floats
    slopes: Floats  # (frames, rows, values)
    weight: Floats | float  # for a second; it broadcasts to `miss`
    damping: Floats | float = 0.0  # (frames, values): it shortens steps, and moves no solution


class Puppet:
    """Its values are the body's shift over its size, if that moves, and then a bend for each
    hinge and a rotation vector for each other joint that gives. All zero is the motion itself."""

    def __init__(self, motion: Motion, gives: Mapping[int, Give], track: Floats) -> None:
        skeleton = motion.skeleton
        self.motion, self.gives, self.track = motion, gives, track
        self.body, self.size = ground.body_joint(skeleton), body_size(skeleton, motion)
        found = {j: Hinge.find(motion, j, give, track[:, 2]) for j, give in gives.items()}
        self.hinges = {joint: hinge for joint, hinge in found.items() if hinge}
        self._bones = {  # each one's direction in its parent's frame
            joint: rot.rotate(
                rot.inverse(self.above(motion.world_rotations, joint)),
                rot.normalized(sides[1] @ motion.world_positions),
            )
            for joint in gives
            if joint not in self.hinges and (sides := bones_at(skeleton, joint))
        }
        shifts = 3 * (self.body in gives)
        owners = [self.body] * shifts
        self.columns = {}
        for joint in gives:
            width = 1 if joint in self.hinges else 3
            self.columns[joint] = slice(len(owners), len(owners) + width)
            owners += [joint] * width
        self.costs, self.shift = np.array([gives[joint].cost for joint in owners]), slice(shifts)
        self.costs[self.shift] = SHIFT_COST
        self._owners = owners
        self.moves = np.arange(len(skeleton))[:, None] == owners
        for joint, parent in enumerate(skeleton.parents):
            self.moves[joint] |= self.moves[parent] if parent >= 0 else False

    def above(self, turns: Floats, joint: int) -> Floats:
        """The parent's rotation, from all the world rotations."""
        parent = self.motion.skeleton.parents[joint]
        return turns[:, parent] if parent >= 0 else np.tile(rot.IDENTITY, (len(turns), 1))

    def pose(self, frames: Ints, values: Floats) -> Displaced:
        motion = self.motion
        rotations, translations = motion.rotations[frames], motion.translations[frames]
        axes: Floats = np.zeros((*values.shape, 3))  # in each parent's frame
        for joint, own in self.columns.items():
            if joint in self.hinges:
                axes[:, own.start] = self.hinges[joint].axis[frames]
                vector: Floats = axes[:, own.start] * values[:, own]
            else:
                vector = values[:, own]
                axes[:, own] = _turning_axes(vector)
            if joint == self.body:  # its values go round with the heading
                parents = self.above(motion.world_rotations[frames], joint)
                facing = rot.multiply(rot.inverse(parents), rot.yaw(self.track[frames, 2]))
                vector = rot.rotate(facing, vector)
                axes[:, own] = rot.rotate(facing[:, None], axes[:, own])
                translations[:, joint] += rot.rotate(facing, values[:, self.shift] * self.size)
            turn = rot.about(rot.normalized(vector), rot.length(vector))
            rotations[:, joint] = rot.multiply(turn, rotations[:, joint])

        turns, places = kinematics.forward(motion.skeleton.parents, rotations, translations)
        parents = np.insert(turns, turns.shape[1], rot.IDENTITY, axis=1)
        axes = rot.rotate(parents[:, motion.skeleton.parents[self._owners]], axes)
        drifts = rot.cross(places[:, self._owners], axes)
        if self.body in self.gives:
            heading = rot.yaw(self.track[frames, 2, None])
            drifts[:, self.shift] = rot.rotate(heading, np.eye(3) * self.size)
        screws = np.concatenate([axes, drifts], axis=2).swapaxes(1, 2).copy()
        return Displaced(self, frames, values, rotations, translations, turns, places, screws)

    def limits(self, pose: Displaced) -> Iterator[Rows]:
        """Equations that keep each joint within its range, and untwisted."""
        for joint, own in self.columns.items():
            value, give = pose.values[:, own], self.gives[joint]
            if joint in self.hinges:
                past = value[:, 0] - np.clip(value[:, 0], *self.hinges[joint].room(pose.frames))
                yield pose.along(own, np.ones(value.shape), past, LIMIT_COST * (past != 0))
                continue
            yield from _within(pose, own, give.most)
            if give.twist_cost and joint in self._bones:
                bone = self._bones[joint][pose.frames]
                twist = rot.dot(value, bone)
                past = twist - np.clip(twist, -give.most_twist, give.most_twist)
                weight = give.twist_cost + LIMIT_COST * (past != 0)
                miss = (give.twist_cost * twist + LIMIT_COST * past) / weight
                yield pose.along(own, bone, miss, weight)
        if self.body in self.gives:
            yield from _within(pose, self.shift, MOST_SHIFT)


@dataclass(frozen=True, eq=False)
class Displaced:
    """The displaced motion at some frames. `turns` and `places` are in the world."""

    puppet: Puppet
    frames: Ints
    values: Floats
    rotations: Floats
    translations: Floats
    turns: Floats
    places: Floats
    screws: Floats  # (frames, 6, values): each value's spin, and how it moves the world's origin

    def spin(self, joint: int) -> Floats:
        """(frames, 3, values): how each value turns the joint."""
        return self.screws[:, :3] * self.puppet.moves[joint]

    def slopes(self, joint: int) -> Floats:
        """(frames, 3, values): how each value moves the joint."""
        return self.mixed(1.0 * (np.arange(self.places.shape[1]) == joint))[1]

    def mixed(self, factors: Floats) -> tuple[Floats, Floats]:
        """A sum of the joints' places times `factors` (joints,), and its slopes."""
        joints = np.flatnonzero(factors)
        places, shares = self.places[:, joints], factors[joints, None] * self.puppet.moves[joints]
        slopes = np.zeros((len(places), 3, self.values.shape[1]))
        _add_slopes(dense(self.screws), dense(places), dense(shares), slopes)
        return factors[joints] @ places, slopes

    def along(self, columns: slice, way: Floats, miss: Floats, weight: Floats) -> Rows:
        """One equation, on these columns of the values themselves."""
        slopes = np.zeros((len(way), 1, self.values.shape[1]))
        slopes[:, 0, columns] = way
        return Rows(miss[:, None], slopes, weight[:, None])


def crossing(vectors: Floats) -> Floats:
    """(frames, 3, 3): the matrices that take the cross product with `vectors` on the left."""
    matrices = np.zeros((len(vectors), 3, 3))
    matrices[:, [2, 0, 1], [1, 2, 0]] = vectors
    matrices[:, [1, 2, 0], [2, 0, 1]] = -vectors
    return matrices


def toward(way: Floats, slopes: Floats) -> Floats:
    """(frames, values): the part of `slopes` (frames, 3, values) along `way` (frames, 3)."""
    return np.einsum("fx,fxv->fv", way, slopes)


def _within(pose: Displaced, columns: slice, most: float) -> Iterator[Rows]:
    value = pose.values[:, columns]
    past = np.maximum(rot.length(value) - most, 0)
    if past.any():
        yield pose.along(columns, rot.normalized(value), past, LIMIT_COST * (past > 0))


def _turning_axes(vectors: Floats) -> Floats:
    """(frames, 3, 3): the spin that each part of a rotation vector gives when it grows."""
    angle = np.maximum(rot.length(vectors), 1e-4)[:, None, None]
    cross = crossing(vectors)
    first, second = (1 - np.cos(angle)) / angle**2, (angle - np.sin(angle)) / angle**3
    return np.eye(3) - first * cross + second * cross @ cross


@kernel
def _add_slopes(screws: Floats, places: Floats, shares: Floats, out: Floats) -> None:
    for frame in range(len(out)):
        for joint in range(len(shares)):
            own, place = screws[frame], places[frame, joint]
            for x in range(3):
                y, z = (x + 1) % 3, (x + 2) % 3
                of_y, of_z = place[z], place[y]
                for value in range(own.shape[1]):
                    moved = own[3 + x, value] + own[y, value] * of_y - own[z, value] * of_z
                    out[frame, x, value] += shares[joint, value] * moved
