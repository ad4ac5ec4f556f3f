"""What each curve asks of a displaced pose, as equations."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from motiondb.joins.fit_freedoms import HIP, SHOULDER, channel_of, sides_of
from motiondb.joins.fit_puppet import Displaced, Puppet, Rows, crossing, toward
from motiondb.kernels import Floats
from motiondb.motion import channels, ground, signals
from motiondb.motion import rotations as rot
from motiondb.plan.targets import CurveTarget

# A miss in metres counts as the angle that is as noticeable.
RADIANS_PER_METRE = (
    np.radians(channels.OF_JOINTS["angle"].noticeable) / channels.OF_JOINTS["x"].noticeable
)
# Past this miss, in radians, a curve pulls no harder. Higher strains more for what is out of reach.
GIVING_UP = 0.2
ARC_DAMPING = 0.4  # higher is steadier at full stretch, and takes more steps to a far place
MOST_ANGLES = {HIP: np.radians(140), SHOULDER: np.radians(175)}  # unless the capture goes further
# Of a limb that leaves the plane that its angle opens in. A leg must also suit its foot.
PLANE_COST, LEG_PLANE_COST = 0.2, 0.01
PLANE_SECONDS = 0.4  # longer holds a raised limb's direction more steadily
USUAL_WAY = 0.3  # a limb nearer to its pole than this sine is raised the usual way
_POLE = 0.05


class CurveAim:
    """One curve. `wanted` has a value for each frame, and NaN where it is free."""

    def __init__(self, puppet: Puppet, curve: CurveTarget) -> None:
        motion = puppet.motion
        self.joint, self.kind = channel_of(motion.skeleton, curve)
        wanted = curve.at(np.arange(len(motion)) / motion.fps)
        self.asked, self.wanted = np.isfinite(wanted), np.nan_to_num(wanted)
        if self.kind == "y":  # asking for less than the floor would only make the curve give up
            self.wanted = np.maximum(self.wanted, 0 if motion.skeleton.roles else -np.inf)
        if self.kind != "angle":
            return
        self.wanted = np.radians(np.clip(self.wanted, 0, 180))
        self.sides = sides_of(motion.skeleton, curve.channel.rpartition(".")[0])
        if self.joint in puppet.hinges:
            self.wanted = puppet.hinges[self.joint].change_for(self.wanted)
        else:
            self._choose_plane(puppet)

    def _choose_plane(self, puppet: Puppet) -> None:
        """An angle leaves a cone of directions. Take the limb's own, steadied where it is unclear.

        A hanging arm's direction goes all the way round as it swings, and a raised one must not.
        """
        motion, give = puppet.motion, puppet.gives[self.joint]
        places = motion.world_positions
        undo = rot.inverse(puppet.above(motion.world_rotations, self.joint))
        fixed, bone = (rot.rotate(undo, rot.normalized(side @ places)) for side in self.sides)
        angle = rot.vector_angle(fixed, bone)
        self.wanted = np.minimum(self.wanted, max(MOST_ANGLES.get(give, np.pi), angle.max()))

        def blurred(values: Floats, share: float = 1.0) -> Floats:
            return signals.smooth(values, share * PLANE_SECONDS * motion.fps, level_ends=True)

        own = _across(bone, fixed)
        steady = own + _POLE * rot.normalized(_across(np.full(own.shape, [1.0, 0.3, 0.1]), fixed))
        part = "shoulder" if give is SHOULDER else "hip"
        if self.joint in (pair := motion.skeleton.having(f"left_{part}", f"right_{part}")):
            left = rot.rotate(undo, places[:, pair[0]] - places[:, pair[1]])
            left = rot.normalized(_across(left, fixed))
            ahead, outward = rot.cross(fixed, left), left if self.joint == pair[0] else -left
            usual = rot.normalized(0.4 * ahead + outward * (give is SHOULDER))
            # No limb goes far up behind the back.
            steady = own - ahead * np.minimum(rot.dot(own, ahead), 0)[:, None] + USUAL_WAY * usual
        steady = rot.normalized(blurred(steady))
        away = np.maximum((self.wanted - angle) * np.tanh(3 * np.cos(angle)), 0) * self.asked
        away = blurred(away, 0.5) / (blurred(1.0 * self.asked, 0.5) + 1e-9)
        self.way = rot.normalized(own + (2 * away[:, None] + 1e-6) * steady)

    def angle_rows(self, pose: Displaced, weight: Floats) -> Iterator[Rows]:
        puppet, wanted = pose.puppet, self.wanted[pose.frames]
        if self.joint in puppet.hinges:
            own = puppet.columns[self.joint]
            miss = pose.values[:, own.start] - wanted
            yield pose.along(own, np.ones((len(miss), 1)), miss, weight * _pull(miss))
            return
        (fixed, fixed_slopes), (bone, slopes) = (_unit(*pose.mixed(side)) for side in self.sides)
        way = rot.rotate(puppet.above(pose.turns, self.joint), self.way[pose.frames])
        way = rot.normalized(_across(way, fixed))
        normal = rot.cross(fixed, way)
        parent = int(puppet.motion.skeleton.parents[self.joint])
        spin = crossing(fixed) @ fixed_slopes
        spin += fixed[:, :, None] * toward(fixed, pose.spin(parent))[:, None]
        slopes = slopes + crossing(bone) @ spin  # as seen from the plane
        (x, dx), (y, dy), (z, dz) = (
            (rot.dot(axis, bone)[:, None], toward(axis, slopes)) for axis in (fixed, way, normal)
        )
        # The angle's sine, but with a sign, so that there is no kink at 0 or 180 degrees.
        near = y**2 + _POLE**2
        stretch = np.sqrt(1 + z**2 / near)
        sine = y * stretch
        change = dy * stretch + y * z * (dz - z * y * dy / near) / (near * stretch)
        miss = (np.arctan2(sine, x) + np.pi / 2) % (2 * np.pi) - np.pi / 2 - wanted[:, None]
        change = (x * change - sine * dx) / (x**2 + sine**2 + _POLE**2)
        yield Rows(miss, change[:, None], weight[:, None] * _pull(miss))
        cost = LEG_PLANE_COST if puppet.gives[self.joint] is HIP else PLANE_COST
        yield Rows(z, dz[:, None], cost * weight[:, None])


def curve_rows(pose: Displaced, weights: Mapping[CurveAim, Floats], floor: float) -> Iterator[Rows]:
    """The equations of all the curves, each with its weights at the pose's frames."""
    placed: dict[int, list[CurveAim]] = {}
    for aim, weight in weights.items():
        if aim.kind == "angle":
            yield from aim.angle_rows(pose, weight)
        else:
            placed.setdefault(aim.joint, []).append(aim)
    if not placed:
        return
    origin, origin_slopes, heading, heading_slopes = _ground_root(pose, floor)
    axes = rot.rotate(rot.yaw(heading[:, None]), np.eye(3))
    scale = RADIANS_PER_METRE / pose.puppet.size
    for joint, aims in placed.items():
        place = pose.places[:, joint] - origin
        swept = rot.cross([0, 1, 0], place)[:, :, None] * heading_slopes[:, None]
        slopes = scale * axes @ (pose.slopes(joint) - origin_slopes - swept)
        weight, wanted = np.zeros((2, *place.shape))
        for aim in aims:  # two curves on one axis meet in the middle
            weight[:, "xyz".index(aim.kind)] += weights[aim]
            wanted[:, "xyz".index(aim.kind)] += weights[aim] * aim.wanted[pose.frames]
        miss = rot.dot(axes, place[:, None]) - wanted / np.maximum(weight, 1e-300)
        miss *= scale * (weight > 0)
        weight *= _pull(rot.length(miss))[:, None]
        # A joint swings on arcs, which slopes do not show: pulled at full stretch, it would shake.
        levers = np.sqrt(np.einsum("fxv,fxv->fv", slopes, slopes))
        yield Rows(miss, slopes, weight, ARC_DAMPING * rot.length(weight * miss)[:, None] * levers)


def _ground_root(pose: Displaced, floor: float) -> tuple[Floats, Floats, Floats, Floats]:
    """Its place and heading, each with slopes. Curves are measured from it, and it goes with the
    pelvis and turns with the hips and shoulders."""
    skeleton, track = pose.puppet.motion.skeleton, pose.puppet.track[pose.frames]
    before, level = pose.puppet.motion.world_positions[pose.frames], np.array([1.0, 0.0, 1.0])
    origin = ground.on_floor(track, floor)
    origin += (pose.places - before)[:, skeleton.pelvis] * level
    origin_slopes = pose.slopes(skeleton.pelvis) * level[:, None]
    old, new, slopes = np.zeros(origin.shape), np.zeros(origin.shape), 0 * origin_slopes
    for part in ("hip", "shoulder"):
        if pair := skeleton.having(f"left_{part}", f"right_{part}"):
            factors = np.zeros(len(skeleton))
            factors[pair] = 1, -1
            line, change = _unit(*pose.mixed(factors))
            old, new, slopes = old + rot.normalized(factors @ before), new + line, slopes + change
    # A line that stands upright has no heading, so it turns nothing.
    turn = np.arctan2(rot.cross(old, new)[:, 1], rot.dot(old * level, new) + _POLE)
    way = rot.cross([0, 1, 0], new) / (rot.dot(new * level, new) + _POLE)[:, None]
    return origin, origin_slopes, track[:, 2] + turn, toward(way, slopes)


def _pull(miss: Floats) -> Floats:
    return 1 / np.hypot(1, miss / GIVING_UP)


def _across(vectors: Floats, line: Floats) -> Floats:
    line = rot.normalized(line)
    return vectors - line * rot.dot(vectors, line)[:, None]


def _unit(vectors: Floats, slopes: Floats) -> tuple[Floats, Floats]:
    way, length = rot.normalized(vectors), np.maximum(rot.length(vectors), 1e-6)
    return way, (slopes - way[:, :, None] * toward(way, slopes)[:, None]) / length[:, None, None]
