"""The constraint that the result is like another motion, such as a rough blocking pass."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from motiondb.database.clip_motions import sample_of
from motiondb.database.database import Database
from motiondb.decode.arguments import texts
from motiondb.decode.columns import Column, places_of
from motiondb.decode.constraint import Constraint, Demands, Tracked, joint_scale, straight_between
from motiondb.decode.fits import fit_of, lasting_runs, time_ranges
from motiondb.decode.forcing import forced
from motiondb.errors import require_type
from motiondb.joins.stitched import Stitched
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.pose_features import feature_joints
from motiondb.motion.resample import resample
from motiondb.motion.retarget import retargeted
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import ARM, LEG, SIDES, Skeleton
from motiondb.motion.take import Take
from motiondb.plan.plan import Fit, Plan
from motiondb.plan.targets import CurveTarget, require_length

ROOT = "root"
GROUPS = {
    **{f"{side}_arm": [f"{side}_{part}" for part in ARM] for side in SIDES},
    **{f"{side}_leg": [f"{side}_{part}" for part in LEG] for side in SIDES},
    "arms": [f"{side}_{part}" for side in SIDES for part in ARM],
    "legs": [f"{side}_{part}" for side in SIDES for part in LEG],
    "trunk": ["pelvis", "chest", "head"],
}
# For an adult, in metres and seconds.
MISS_METRES, MISS_SECONDS = 0.15, 0.3
TRAVEL_SECONDS = 0.25  # a blocking pass may jump from place to place
ROWS_A_SECOND = 15  # that a plan keeps, to fit to


class Like(Constraint):
    """Do what `motion` does, with captured motion. It may be of any rig.

    `joints` are roles, names, or groups such as "arms" and "left_leg", and "root" is its travel.
    With none, the whole body and its travel count.
    """

    def __init__(self, motion: Motion, *, joints: Sequence[str] = ()) -> None:
        require_type(motion, Motion, "Read one with load.")
        require_length(motion.seconds)
        self.motion, self.joints = motion, texts("a joint", joints)
        self._on = lru_cache(maxsize=1)(self._retargeted)

    def demands(self, db: Database) -> Demands:
        """The joints' places in metres from the ground root over time, and any travel."""
        take, joints = self._on(db), self._joints(db.skeleton)
        scale = joint_scale(body_size(db.skeleton, take.poses), len(joints))
        times = np.arange(len(take)) / db.fps
        sheet = places_of(db, *joints)
        tracked = [
            Tracked(Column(sheet, column), straight_between(times, wanted, np.nan), scale)
            for column, wanted in enumerate(
                take.poses.world_positions[:, joints].reshape(len(take), -1).T
            )
        ]
        travel = ground.find_track(take.placed(), TRAVEL_SECONDS) if self._travels else None
        return Demands(len(take) / db.fps, tuple(tracked), travel=travel)

    def recorded(self, plan: Plan) -> Plan:
        """`plan` with the joints' places among its `curves`, if it is to be fitted to them."""
        if not plan.fit:
            return plan
        db = plan.database
        poses = self._on(db).poses
        frames = np.unique(
            [*range(0, len(poses), max(1, round(db.fps / ROWS_A_SECOND))), len(poses) - 1]
        )
        times = tuple((frames / db.fps).round(4).tolist())
        curves = [
            CurveTarget(f"{db.skeleton.names[joint]}.{axis}", times, tuple(own.round(4).tolist()))
            for joint in self._joints(db.skeleton)
            for axis, own in zip("xyz", poses.world_positions[frames, joint].T, strict=True)
        ]
        return replace(plan, curves=(*plan.curves, *curves))

    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        """The joints' RMS distance from those of the motion, and that of its travel, in cm."""
        take, joints = self._on(db), self._joints(db.skeleton)
        count, fits = min(len(take), len(result.motion)), []
        if joints:
            poses = ground.in_place(result.motion, result.track, result.floor, result.carried)
            apart = rot.length(
                poses.world_positions[:count, joints] - take.poses.world_positions[:count, joints]
            )
            errors, size = np.sqrt((apart**2).mean(axis=1)), body_size(db.skeleton, poses)
            misses = []
            if far := lasting_runs(errors > MISS_METRES * size, MISS_SECONDS * db.fps):
                worst = db.skeleton.names[joints[int(apart[errors.argmax()].argmax())]]
                misses.append(
                    f"at {time_ranges(far, db.fps)} it is up to {100 * errors.max():.0f} cm "
                    f"from the motion, most at {worst}: the capture has no such movement."
                )
            fits.append(fit_of("like", "cm", 100 * errors, misses))
        if self._travels and not (result.plan and result.plan.path):
            away = 100 * rot.length(result.track[:count, :2] - take.track[:count, :2])
            fits.append(fit_of("like travel", "cm", away, forced(result, db)))
        return fits

    @property
    def _travels(self) -> bool:
        return not self.joints or ROOT in map(str.lower, self.joints)

    def _joints(self, skeleton: Skeleton) -> list[int]:
        if not self.joints:
            return feature_joints(skeleton)
        names = [
            one
            for name in self.joints
            for one in GROUPS.get(name.lower(), [name])
            if one.lower() != ROOT
        ]
        return sorted(set(map(skeleton.joint, names)))

    def _retargeted(self, db: Database) -> Take:
        return Take.of(retargeted(resample(self.motion, db.fps), sample_of(db))[0])
