"""The frames that a character plays when no tags are asked for."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from motiondb.control.rest_pose import rest_pose
from motiondb.database.database import TRAVELLING, Database
from motiondb.database.lazy import in_chunks
from motiondb.joins.live.cast import SAMPLE_FRAMES, legs_of
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.motion.pose_features import feature_joints
from motiondb.motion.take import Take

# For an adult, in metres and seconds.
UPRIGHT_METRES = 0.2  # the furthest that a joint may be from the mean of walking, or the pelvis...
CROUCH_METRES = 0.05  # ... below it
LEAP_SECONDS = 0.9  # a jump's wind-up and landing
STRANGE_COST = 3.0
KICK_SHARE = 0.7  # of the pelvis's height: a foot that is higher and ahead of it kicks
KEPT_UP_METRES, KEPT_UP_SHARE = 2.0, 0.4  # a gait goes this far unbroken, or fills this of its clip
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
    def travelling(self) -> Bools:
        """A gait that is labelled or is kept up. A boxer's or a dancer's few steps are neither."""
        db = self.db
        moving = self.usable & ~self._leaping & (db.speeds > TRAVELLING * self.size)
        kept = self._labelled.copy()
        for clip in db.clips:
            for start, stop in np.add(signals.runs(moving[clip.start : clip.stop]), clip.start):
                far = db.speeds[start:stop].sum() / db.fps > KEPT_UP_METRES * self.size
                kept[start:stop] |= far or stop - start > KEPT_UP_SHARE * (clip.stop - clip.start)
        return next(
            (own for own in (moving & self._gait & kept, moving & kept) if own.any()), moving
        )

    @cached_property
    def frames(self) -> Bools:
        db = self.db
        if not self.travelling.any():
            return self.usable if self.usable.any() else db.sound
        near = db.widened(self.travelling, SETTING_OFF_SECONDS)
        own = self._labelled | self.travelling | self.standing | near & self._gait
        own = (own | (near | db.tagged("turning")) & self._upright) & self.usable & ~self._leaping
        # The end of a stand is often the start of something else.
        later = np.minimum(np.arange(len(db)) + round(STIRRING_SECONDS * db.fps), db.graph.limits)
        return own & (own[later] | ~self.standing)

    @cached_property
    def strangeness(self) -> Floats:
        """A cost for each frame: a clip that is mostly something else has a manner of its own."""
        shares = np.array([self.frames[clip.start : clip.stop].mean() for clip in self.db.clips])
        return (STRANGE_COST * np.maximum(1 - 2 * shares, 0))[self.db.clip_numbers]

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
        frames = self.travelling if self.travelling.any() else self.db.sound
        return rest_pose(self.db, np.flatnonzero(frames), self.size)

    def most_like_rest(self, frames: Ints) -> int:
        places = self.rest.poses.world_positions[0, feature_joints(self.db.skeleton)]
        frames = frames[:: -(-len(frames) // (10 * SAMPLE_FRAMES))]
        apart = self.db.read("positions", frames) - places
        return int(frames[(apart**2).sum(axis=(1, 2)).argmin()])

    def lasting_still(self, frames: Bools) -> Bools:
        still = frames & (self.db.speeds < STANDING_SPEED * self.size)
        least = STANDING_SECONDS * self.db.fps
        return np.concatenate(
            [signals.lasting(still[c.start : c.stop], least) for c in self.db.clips]
        )

    @cached_property
    def _gait(self) -> Bools:
        return self.db.tagged("walk") | self.db.tagged("run")

    @cached_property
    def _labelled(self) -> Bools:
        """The clips that are a gait throughout, as a label or a name makes them."""
        whole = [
            any((gait, 0, clip.stop - clip.start) in clip.tags for gait in ("walk", "run"))
            for clip in self.db.clips
        ]
        return np.array(whole)[self.db.clip_numbers]

    @cached_property
    def _leaping(self) -> Bools:
        """In or near a jump or a kick."""
        db, joints = self.db, feature_joints(self.db.skeleton)
        leaps = db.widened(db.tagged("airborne") & ~self._gait, LEAP_SECONDS) & ~self._gait
        ankles = [joints.index(foot.ends[0]) for foot in legs_of(db).values()]

        def kicking(places: Floats) -> Bools:
            pelvis, own = places[:, [joints.index(db.skeleton.pelvis)]], places[:, ankles]
            kicks = (own[..., 1] > KICK_SHARE * pelvis[..., 1]) & (own[..., 2] > pelvis[..., 2])
            return np.asarray(kicks.any(axis=1))

        kicks = self._where(kicking)
        return (leaps | db.widened(kicks, LEAP_SECONDS)) & ~db.tagged("idle")

    @cached_property
    def _upright(self) -> Bools:
        db, joints = self.db, feature_joints(self.db.skeleton)
        usual: Floats = self.rest.poses.world_positions[0, joints]
        legs = {joint for foot in legs_of(db).values() for joint in (*foot.limb[1:], *foot.ends)}
        judged = [column for column, joint in enumerate(joints) if joint not in legs]
        pelvis, usual = joints.index(db.skeleton.pelvis), usual.astype(np.float32)

        def upright(places: Floats) -> Bools:
            away = places - usual
            near = (rot.length(away)[:, judged] < UPRIGHT_METRES * self.size).all(axis=1)
            crouched = (away[:, pelvis, 1] <= -CROUCH_METRES * self.size) & (pelvis in judged)
            return np.asarray(near & ~crouched)

        return self._where(upright)

    def _where(self, holds: Callable[[Floats], Bools]) -> Bools:
        """A test of the database's positions, which are not unpacked whole for it."""
        frames = np.empty(len(self.db), bool)

        def fill(rows: slice) -> None:
            frames[rows] = holds(self.db.read("positions", rows))

        in_chunks(fill, len(frames))
        return frames
