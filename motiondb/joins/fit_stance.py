"""What a fit must keep: resting feet in their places, all above the floor, and the balance."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from motiondb.joins.fit_puppet import Displaced, Puppet, Rows
from motiondb.kernels import Floats, Ints
from motiondb.motion import contacts, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import Support

# Costs are for an adult's metre or a radian, beside 1 for missing an angle by a radian.
REST_COST, REST_TURN_COST = 1500.0, 20.0  # higher leaves less to `settled`, and stiffens the legs
SKIM_COST, SKIM_TURN_COST = 3.0, 0.5  # of moving a foot just off the floor, which looks like slide
SKIM_METRES = 0.05
FLOOR_COST = 1500.0
BALANCE_COST = 3.0  # of moving the centre of mass over the ground; higher follows the legs less
MOST_LEAN_METRES, LEAN_COST = 0.06, 300.0
ARCH_COST, TILT_COST = 5.0, 0.6  # of leaning back and sideways, where a body would rather stoop
RESTING = (0.1, 0.5)  # contact weights, from free to held exactly
RELEASE_SECONDS = 0.05  # longer lets go of a foot more gently, and leaves less of its swing to fit
# How readily the body shifts and turns in `settled`, beside 1 for a limb. Higher jolts the trunk
# more, and lower flicks a nearly straight knee.
BODY_FREEDOM = (0.004, 0.04)
CLEARANCE_METRES = {"pelvis": 0.12, "head": 0.12, "knee": 0.06, "elbow": 0.05, "wrist": 0.04}
_MASSES = {"pelvis": 2, "head": 0.8, "hip": 0.7, "knee": 0.8, "ankle": 0.4, "shoulder": 1.4}
_SETTLING_STEPS = 3
_FOLDED_RADIANS = 0.3  # this near to its most bend, a hinge leaves the settling to the body


class _Rest(NamedTuple):
    ends: list[int]
    held: Floats  # (frames,), 1 where it must not move at all
    low: Floats  # (frames,), 1 at the floor


class Stance:
    def __init__(self, puppet: Puppet, resting: list[tuple[Support, Floats]], floor: float) -> None:
        """`resting` pairs each support with its contact weights."""
        motion, size = puppet.motion, puppet.size
        self.puppet, self.rests = puppet, []
        heights = motion.world_positions[..., 1]
        by_role = _by_joint(motion.skeleton.roles, CLEARANCE_METRES)
        self.lowest = {joint: floor + size * metres for joint, metres in by_role.items()}
        for (_, ends), contact in resting:
            if not puppet.moves[ends[0]].any():
                continue
            firm = contact >= RESTING[1]
            for joint, sole in zip(ends, (contacts.ANKLE_HEIGHT, contacts.TOE_HEIGHT), strict=True):
                own = heights[firm, joint]  # each foot sinks into a captured floor in its own way
                self.lowest[joint] = float(np.median(own)) if len(own) else floor + size * sole
            above = np.min([heights[:, joint] - self.lowest[joint] for joint in ends], axis=0)
            held = signals.ease((contact - RESTING[0]) / (RESTING[1] - RESTING[0]))
            held = 1 - signals.lower_envelope(1 - held, round(RELEASE_SECONDS * motion.fps))
            self.rests.append(_Rest(ends, held, signals.ease(2 - above / (SKIM_METRES * size))))
        self.masses = np.zeros(len(motion.skeleton))
        if self.rests and puppet.body in puppet.gives:
            masses = _by_joint(motion.skeleton.roles, _MASSES) or {puppet.body: 1.0}
            self.masses[list(masses)] = np.array([*masses.values()]) / sum(masses.values())

    def rows(self, pose: Displaced) -> Iterator[Rows]:
        size, frames = self.puppet.size, pose.frames
        before = self.puppet.motion.world_positions[frames]
        for rest in self.rests:
            joint, held, low = rest.ends[0], rest.held[frames, None] ** 3, rest.low[frames, None]
            weight = REST_COST * held + SKIM_COST * low * [1, 0, 1]
            yield Rows((pose.places - before)[:, joint], pose.slopes(joint), weight / size**2)
            turned = _turn(self.puppet.motion.world_rotations[frames, joint], pose.turns[:, joint])
            yield Rows(turned, pose.spin(joint), REST_TURN_COST * held + SKIM_TURN_COST * low)
        for joint, lowest in self.lowest.items():
            under = (pose.places[:, joint, 1] - np.minimum(before[:, joint, 1], lowest))[:, None]
            if (under < -1e-9).any():
                yield Rows(under, pose.slopes(joint)[:, 1:2], FLOOR_COST / size**2 * (under < 0))
        if self.masses.any():
            centre, slopes = pose.mixed(self.masses)
            lean, slopes = (centre - self.masses @ before)[:, ::2] / size, slopes[:, ::2] / size
            yield Rows(lean, slopes, BALANCE_COST)
            past = np.maximum(rot.length(lean) - MOST_LEAN_METRES, 0)[:, None]
            yield Rows(past, rot.normalized(lean)[:, None] @ slopes, LEAN_COST * (past > 0))
            yield from self._upright(pose, before)

    def _upright(self, pose: Displaced, before: Floats) -> Iterator[Rows]:
        skeleton = self.puppet.motion.skeleton
        if corners := skeleton.having("left_shoulder", "right_shoulder", "left_hip", "right_hip"):
            factors = np.zeros(len(skeleton))
            factors[corners] = np.array([1, 1, -1, -1]) / self.puppet.size  # about a unit long
            trunk, slopes = pose.mixed(factors)
            ahead = rot.rotate(rot.yaw(self.puppet.track[pose.frames, 2]), [0, 0, 1])
            back = rot.dot(trunk, ahead) - np.minimum(rot.dot(factors @ before, ahead), 0)
            yield Rows(back[:, None], ahead[:, None] @ slopes, ARCH_COST * (back[:, None] < 0))
            left = rot.cross([0, 1, 0], ahead)[:, None]
            tilt = rot.dot((trunk - factors @ before)[:, None], left)
            yield Rows(tilt, left @ slopes, TILT_COST)

    def settled(self, frames: Ints, values: Floats) -> Displaced:
        """The pose with the last millimetres that a smooth displacement misses by taken out.

        Each frame takes the least change that does it. The pelvis takes what a straight leg
        cannot, where two-bone IK would flick the knee.
        """
        puppet, values = self.puppet, values.copy()
        freedom = np.ones(values.shape)
        if puppet.body in puppet.gives:
            freedom[:, puppet.shift], freedom[:, puppet.columns[puppet.body]] = BODY_FREEDOM
        for joint, hinge in puppet.hinges.items():
            column, (least, most) = puppet.columns[joint].start, hinge.room(frames)
            values[:, column] = np.clip(values[:, column], least, most)
            freedom[:, column] = np.sin(hinge.bend[frames] + values[:, column]) ** 2
            freedom[:, column] *= signals.ease((most - values[:, column]) / _FOLDED_RADIANS)
        pose = puppet.pose(frames, values)
        goals = {rest.ends[0]: self._goal(pose, rest) for rest in self.rests}
        for _ in range(_SETTLING_STEPS if goals else 0):
            misses: list[Floats] = []
            rows: list[Floats] = []
            for joint, (turn, place) in goals.items():
                misses += [(pose.places[:, joint] - place) / puppet.size]
                misses += [_turn(turn, pose.turns[:, joint])]
                rows += [pose.slopes(joint) / puppet.size, pose.spin(joint)]
            slopes = np.concatenate(rows, axis=1)
            ways = (slopes * freedom[:, None]).swapaxes(1, 2)
            # Without the body to move, a straight limb cannot reach, and must not try.
            slack = 1e-8 if puppet.body in puppet.gives else 1e-3
            system = slopes @ ways + slack * np.eye(slopes.shape[1])
            values = values - (ways @ np.linalg.solve(system, np.hstack(misses)[..., None]))[..., 0]
            pose = puppet.pose(frames, values)
        return pose

    def _goal(self, pose: Displaced, rest: _Rest) -> tuple[Floats, Floats]:
        """The end joint's world rotation and place: as captured where held, and never sunk."""
        motion, joint, held = self.puppet.motion, rest.ends[0], rest.held[pose.frames]
        before = motion.world_positions[pose.frames][:, rest.ends]
        captured = motion.world_rotations[pose.frames, joint]
        turn = rot.slerp(pose.turns[:, joint], captured, held)
        place = pose.places[:, joint] + held[:, None] * (before[:, 0] - pose.places[:, joint])
        change = rot.multiply(turn, rot.inverse(captured))
        heights = (place[:, None] + rot.rotate(change[:, None], before - before[:, :1]))[..., 1]
        lowest = np.minimum(before[..., 1], [self.lowest[end] for end in rest.ends])
        place[:, 1] += np.maximum(lowest - heights, 0).max(axis=1)
        return turn, place


def _by_joint(roles: Mapping[str, int], table: Mapping[str, float]) -> dict[int, float]:
    """From a table by role, in which one entry serves both sides."""
    parts = {joint: role.rpartition("_")[2] for role, joint in roles.items()}
    return {joint: table[part] for joint, part in parts.items() if part in table}


def _turn(start: Floats, end: Floats) -> Floats:
    """About the rotation vector from one rotation to another, in the world."""
    change = rot.multiply(end, rot.inverse(start))
    return change[:, :3] * np.copysign(2, change[:, 3:])
