"""The constraint that the result does what a person does in a video."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.constraint import Constraint, Demands
from motiondb.decode.follow_curves import NUDGE_DEGREES
from motiondb.decode.video import framing, wishes
from motiondb.decode.video.reconstruction import Reconstruction, reconstruct
from motiondb.decode.video.timelines import spaced
from motiondb.errors import MotiondbError, in_file, require_type
from motiondb.files import PathLike
from motiondb.formats.keypoint_files import read_keypoints
from motiondb.joins.stitched import Stitched
from motiondb.motion.keypoints import Keypoints
from motiondb.plan.plan import Fit, Plan
from motiondb.plan.targets import require_length
from motiondb.plan.view import KeypointTarget

ROW_SECONDS = 0.06  # the least between the key frames that a plan keeps


class FollowKeypoints(Constraint):
    """Do what the person does whose joints are marked. The result's time is the video's.

    The plan's `view` is then the video's camera.
    """

    def __init__(self, keypoints: Keypoints) -> None:
        require_type(keypoints, Keypoints, "Read them with read_keypoints.")
        require_length(float(keypoints.times[-1]))
        self.keypoints = keypoints
        self._path: PathLike | None = None
        self._on = lru_cache(maxsize=1)(self._reconstructed)

    @classmethod
    def read(cls, path: PathLike, *, fps: float | None = None) -> FollowKeypoints:
        """From any file that `read_keypoints` takes, with `fps` frames a second of video."""
        keypoints = read_keypoints(path, fps=fps)
        with in_file(path):
            constraint = cls(keypoints)
        constraint._path = path
        return constraint

    def reconstruction(self, db: Database) -> Reconstruction:
        """The 3D poses that it follows, on the skeleton of `db`."""
        return self._on(db)

    def demands(self, db: Database) -> Demands:
        """The reconstructed places, angles and turning over time, and a tempo that suits them."""
        return wishes.demands_of(self._on(db), db)

    def recorded(self, plan: Plan) -> Plan:
        """`plan` with the keypoints, and with the reconstructed angles among its `curves`."""
        if plan.keypoints is not None:
            raise MotiondbError("a query can follow only one video. Join the keypoints into one.")
        given = self.keypoints
        rows = spaced(given.times, ROW_SECONDS, np.round(given.confidence.sum(axis=1) / 2))
        rows = np.union1d(rows, [len(given) - 1])
        curves = wishes.curves_of(self._on(plan.database), rows, placed=plan.fit)
        arrays = (one[rows] for one in (given.points, given.confidence, given.nearer))
        thinned = Keypoints(given.times[rows], given.joints, *arrays)
        return replace(
            plan,
            curves=(*plan.curves, *curves),
            nudge_degrees=NUDGE_DEGREES,
            keypoints=KeypointTarget.of(thinned, tuple(curve.channel for curve in curves)),
        )

    def settled(self, plan: Plan, result: Stitched) -> Plan:
        """`plan` with the `view` in which `result` lies on the keypoints."""
        return replace(plan, view=framing.view_of(result, self._on(plan.database)))

    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        """The distance in the picture from each keypoint to its joint, in cm at the body."""
        found = self._on(db)
        return [framing.keypoint_fit(result, found, framing.view_of(result, found))]

    def _reconstructed(self, db: Database) -> Reconstruction:
        with in_file(self._path):
            return reconstruct(self.keypoints, db)
