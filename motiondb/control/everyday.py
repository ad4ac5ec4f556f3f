"""The frames that a character plays when no tags are asked for, and a pose to rest in."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from motiondb.database.database import TRAVELLING, Database
from motiondb.joins.live.cast import SAMPLE_FRAMES, legs_of, poses_at
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.ik import Limb
from motiondb.motion.motion import Motion
from motiondb.motion.pose_features import feature_joints
from motiondb.motion.take import Take

# For an adult, in metres and seconds.
UPRIGHT_METRES = 0.2  # the furthest that a joint may be from the mean of walking, or the pelvis...
CROUCH_METRES = 0.05  # ... below it
LEAP_SECONDS = 0.9  # a jump's wind-up and landing
SETTING_OFF_SECONDS, STIRRING_SECONDS = 1.5, 0.25
STANDING_SPEED, STANDING_SECONDS = 0.15, 0.5


@dataclass(frozen=True, eq=False)
class Everyday:
    """Standing, walking, running and what lies between them, without jumps, gestures or squats."""

    db: Database
    size: float

    @cached_property
    def fingerprint(self) -> str:
        """Tells this database from another."""
        features = self.db.features
        clips = [(clip.recipe, clip.mirrored, clip.stop) for clip in self.db.clips]
        return hashlib.sha256(
            repr((clips, features.joints_of(self.db.skeleton), features.times)).encode()
        ).hexdigest()[:32]

    @cached_property
    def usable(self) -> Bools:
        return self.db.sound & ~self.db.anchored

    @cached_property
    def leaping(self) -> Bools:
        leaps = self.db.tagged("airborne") & ~self._gait
        return self.widened(leaps, LEAP_SECONDS) & ~self.db.tagged("idle") & ~self._gait

    @cached_property
    def travelling(self) -> Bools:
        moving = self.usable & (self.db.speeds > TRAVELLING * self.size)
        return own if (own := moving & self._gait).any() else moving & ~self.leaping

    @cached_property
    def frames(self) -> Bools:
        db = self.db
        if not self.travelling.any():
            return self.usable if self.usable.any() else db.sound
        between = self.widened(self.travelling, SETTING_OFF_SECONDS) | db.tagged("turning")
        own = self._gait | self.travelling | self.standing | between & self._upright
        own &= self.usable & ~self.leaping
        # The end of a stand is often the start of something else.
        later = np.minimum(np.arange(len(db)) + round(STIRRING_SECONDS * db.fps), db.graph.limits)
        return own & (own[later] | ~self.standing)

    @cached_property
    def standing(self) -> Bools:
        """Idle and upright; or idle in any pose, if the library has no other."""
        idle = self.db.tagged("idle") & self.usable
        return (
            own
            if (own := self.lasting_still(idle & self._upright)).any()
            else self.lasting_still(idle)
        )

    @cached_property
    def rest(self) -> Take:
        """The mean of the slower travel, with each leg as it is when the body passes over it."""
        db = self.db
        frames = np.flatnonzero(self.travelling if self.travelling.any() else db.sound)
        frames = frames[db.speeds[frames] <= 1.2 * np.percentile(db.speeds[frames], 25)]
        frames = frames[:: -(-len(frames) // SAMPLE_FRAMES)]
        poses = poses_at(db, frames)
        rotations, translations = rot.mean(poses.rotations), poses.translations.mean(axis=0)
        body, heights = ground.body_joint(db.skeleton), []
        for column, foot in legs_of(db).items():
            hip, ankle = poses.world_positions[:, [foot.limb[0], foot.limb[2]], 2].T
            away = (
                np.abs(hip - ankle - 0.03 * self.size)
                + 1
                - db.contacts[frames, column : column + 2].min(axis=1)
            )
            passing = np.argsort(away, kind="stable")[: max(1, len(away) // 30)]
            joints = [*foot.limb, foot.ends[1]]
            rotations[joints] = rot.mean(poses.rotations[passing][:, joints])
            heights.append(poses.world_positions[passing][:, foot.ends, 1].mean())
        pose = Motion(db.skeleton, rotations[None], translations[None], db.fps)
        if heights:
            ends = [joint for foot in legs_of(db).values() for joint in foot.ends]
            lift = np.mean(heights) - pose.world_positions[0, ends, 1].mean()
            pose = ground.moved(pose, rot.IDENTITY, np.array([0, lift, 0]), [body])
            rotations = pose.rotations.copy()
            for leg in (Limb(pose, foot.limb) for foot in legs_of(db).values()):
                leg.reach((leg.top - leg.end) * [1, 0, 0], np.zeros(1), rotations)  # feet apart
            pose = replace(pose, rotations=rotations)
        contacts = np.zeros((1, db.contacts.shape[1]))
        contacts[:, : contacts.shape[1] - 2 * len(db.skeleton.holds)] = 1
        return Take(pose, np.zeros((1, 3)), contacts, db.floor, db.carried)

    def most_like_rest(self, frames: Ints) -> int:
        places = self.rest.poses.world_positions[0, feature_joints(self.db.skeleton)]
        frames = frames[:: -(-len(frames) // (10 * SAMPLE_FRAMES))]
        return int(frames[((self.db.positions[frames] - places) ** 2).sum(axis=(1, 2)).argmin()])

    def lasting_still(self, frames: Bools) -> Bools:
        still = frames & (self.db.speeds < STANDING_SPEED * self.size)
        least = STANDING_SECONDS * self.db.fps
        return np.concatenate(
            [signals.lasting(still[c.start : c.stop], least) for c in self.db.clips]
        )

    def widened(self, frames: Bools, seconds: float) -> Bools:
        reach = round(seconds * self.db.fps)
        return np.concatenate(
            [signals.widened(frames[c.start : c.stop], reach) for c in self.db.clips]
        )

    @cached_property
    def _gait(self) -> Bools:
        return self.db.tagged("walk") | self.db.tagged("run")

    @cached_property
    def _upright(self) -> Bools:
        db, joints = self.db, feature_joints(self.db.skeleton)
        usual: Floats = self.rest.poses.world_positions[0, joints]
        legs = {joint for foot in legs_of(db).values() for joint in (*foot.limb[1:], *foot.ends)}
        upright = np.ones(len(db), bool)
        for column, joint in enumerate(joints):
            if joint not in legs:
                away = db.positions[:, column] - usual[column].astype(np.float32)
                upright &= rot.length(away) < UPRIGHT_METRES * self.size
                if joint == db.skeleton.pelvis:
                    upright &= away[:, 1] > -CROUCH_METRES * self.size
        return upright
