"""From a planned posture and two feet to the joint rotations of a clip."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from motiondb.kernels import Bools, Floats, dense
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb_datasets import body, legs
from motiondb_datasets.curves import MARGIN, noise, plan_times, through
from motiondb_datasets.feet import Foot
from motiondb_datasets.legs import X, Y, Z

# The columns of a trunk part's angles: bent forward, turned left, and tipped to the right.
PITCH, YAW, ROLL = range(3)
# The columns of an arm's: swung forward, raised sideways, turned inward, and the elbow's bend.
SWING, RAISE, TWIST, ELBOW = range(4)

STANDING_HEIGHT = body.ANKLE_HEIGHT + body.leg_length(np.radians(10)) - body.HIP[1]
HANGING_ARM = np.radians([-3, 8, 12, 16])
RELAXED_WRIST = np.radians(7)
# The share of the arm's sideways raise and of its swing that the collarbone takes.
SHRUG, REACH = 0.13, 0.12

BREATH_HERTZ = 0.27
BREATH_ANGLE = np.radians(0.6)
# Bands of detail in hertz, each with its root mean square at one joint.
DETAIL = (
    ((0.15, 1.0), np.radians(0.45)),
    ((1.0, 6.0), np.radians(0.09)),
    ((6.0, 12.0), np.radians(0.04)),
)
# Spine joints add up along the chain, and carry more mass than the limbs.
SPINE_DETAIL = 0.5


@dataclass(frozen=True, eq=False)
class GeneratedClip:
    """A motion with its known answers."""

    motion: Motion
    """On the generated character's skeleton."""
    contacts: Bools
    """(frames, 4): whether left ankle, left toe, right ankle and right toe rest on the floor."""
    tags: tuple[str, ...]
    """What it is, like ("walk", "turn", "left")."""


class Posture:
    """All but the legs, over `times`. It starts as the idle stance, and movements add to it.

    `hips`, `chest` and `head` are (times, 3) angles from the upright at `heading`. `arms` is
    (times, 2, 4) angles from the chest, left then right.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.times = plan_times(seconds)
        count = len(self.times)
        self.pelvis = np.tile([0.0, STANDING_HEIGHT, 0.0], (count, 1))
        self.heading = np.zeros(count)
        self.hips = np.zeros((count, 3))
        self.chest = np.zeros((count, 3))
        self.head = np.zeros((count, 3))
        self.arms = np.tile(HANGING_ARM, (count, 2, 1))


@dataclass(frozen=True)
class Movement:
    """In continuous time. `feet` are left and right."""

    posture: Posture
    feet: Sequence[Foot]

    def clip(
        self,
        tags: tuple[str, ...],
        *,
        fps: float = 60.0,
        size: float = 1.0,
        detail: float = 1.0,
        seed: int = 0,
    ) -> GeneratedClip:
        """Sample it. Like a pendulum, a body `size` times as large takes √size times as long."""
        rate = fps * np.sqrt(size)
        times = np.arange(max(1, round(self.posture.seconds * rate))) / rate
        pelvis, heading, hips, chest, head, arms = self._posture_at(times)
        turn = rot.multiply(rot.yaw(heading), _turn(hips))
        breath = BREATH_ANGLE * np.sin(2 * np.pi * BREATH_HERTZ * times)
        upper = _trunk(hips, chest, head, breath)
        joints = {"Hips": turn}
        feet = [foot.at(times) for foot in self.feet]
        for index, (side, sign) in enumerate(zip(body.SIDES, body.SIGNS, strict=True)):
            for name, left in _left_arm(arms[:, index], breath).items():
                upper[side + name] = left * np.array([1, sign, sign, 1])
            leg = legs.leg_rotations(
                legs.hip_position(pelvis, turn, sign), turn, heading, feet[index]
            )
            names = (side + name for name in ("UpLeg", "Leg", "Foot", "ToeBase"))
            joints.update(zip(names, leg, strict=True))
        joints |= _with_detail(upper, times, detail, seed)

        skeleton = body.skeleton(size)
        rotations = np.stack([joints[name] for name in skeleton.names], axis=1)
        translations = np.tile(skeleton.offsets, (len(times), 1, 1))
        translations[:, 0] = size * pelvis
        contacts = dense(np.hstack([foot.resting for foot in feet]), np.bool_)
        return GeneratedClip(Motion(skeleton, rotations, translations, fps), contacts, tags)

    def _posture_at(self, times: Floats) -> list[Floats]:
        plan = self.posture
        # Footprints give out in the outer part of the margins.
        kept = (plan.times > -MARGIN / 3) & (plan.times < plan.seconds + MARGIN / 3)
        channels = (
            plan.times,
            plan.pelvis,
            plan.heading,
            plan.hips,
            plan.chest,
            plan.head,
            plan.arms,
        )
        planned, pelvis, heading, hips, *upper = (channel[kept] for channel in channels)
        turn = rot.multiply(rot.yaw(heading), _turn(hips))
        pelvis[:, 1] -= legs.dip(pelvis, turn, [foot.at(planned).ankle for foot in self.feet])
        return [through(planned, channel)(times) for channel in (pelvis, heading, hips, *upper)]


def _turn(angles: Floats) -> Floats:
    pitch, yaw, roll = angles.T
    return rot.multiply(rot.about(Z, roll), rot.about(X, pitch), rot.yaw(yaw))


def _trunk(hips: Floats, chest: Floats, head: Floats, breath: Floats) -> dict[str, Floats]:
    """Local rotations that spread each bend along the spine and neck."""
    swell = breath[:, None] * X
    parts = {
        "Spine": hips + 0.5 * (chest - hips) + swell / 2,
        "Spine1": hips + 0.85 * (chest - hips),
        "Spine2": chest - swell,
        "Neck": (chest + head) / 2,
        "Head": head,
    }
    turns = np.stack([_turn(angles) for angles in (hips, *parts.values())])
    return dict(zip(parts, rot.multiply(rot.inverse(turns[:-1]), turns[1:]), strict=True))


def _left_arm(angles: Floats, breath: Floats) -> dict[str, Floats]:
    swing, lift, twist, elbow = angles.T
    shrug = SHRUG * (lift + swing**2 / np.pi - np.pi / 4) + breath
    collar = rot.multiply(rot.yaw(-REACH * np.sin(swing)), rot.about(Z, shrug))
    arm = rot.multiply(rot.about(X, -swing), rot.about(Z, lift - np.pi / 2), rot.about(X, twist))
    return {
        "Shoulder": collar,
        "Arm": rot.multiply(rot.inverse(collar), arm),
        "ForeArm": rot.yaw(-elbow),
        "Hand": rot.about(Z, np.full_like(elbow, -RELAXED_WRIST)),
    }


def _with_detail(
    joints: dict[str, Floats], times: Floats, detail: float, seed: int
) -> dict[str, Floats]:
    rng = np.random.default_rng(seed)
    bands = [level * noise(times, rng, hertz, 3 * len(joints)) for hertz, level in DETAIL]
    tremors = detail * np.sum(bands, axis=0).reshape(len(times), -1, 3)
    tremors[:, [name.startswith("Spine") for name in joints]] *= SPINE_DETAIL
    # An elbow is a hinge.
    tremors[:, [name.endswith("ForeArm") for name in joints]] *= Y
    turns = rot.normalized(np.concatenate([tremors / 2, np.ones_like(tremors[..., :1])], axis=-1))
    return {name: rot.multiply(q, turns[:, at]) for at, (name, q) in enumerate(joints.items())}
