"""The frames of a database that are most like a pose."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from motiondb.database.clip_motions import sample_of
from motiondb.database.database import Database
from motiondb.database.feature_set import GROUPS, checked_weights
from motiondb.database.features import matching_features
from motiondb.database.index import Weights
from motiondb.database.selection import Bias, Selection
from motiondb.errors import MotiondbError
from motiondb.files import clip_stem
from motiondb.kernels import Floats
from motiondb.motion import faults
from motiondb.motion.arrays import numbers
from motiondb.motion.motion import Motion
from motiondb.motion.pose_features import pose_features
from motiondb.motion.retarget import retargeted
from motiondb.motion.take import Take

KEPT_SELECTIONS = 8  # each takes 9 bytes a frame
SHORT_SECONDS = 0.5  # a shorter motion may be all in the air, and so does not show its floor
SAME_FLOOR_METRES = 0.06


@dataclass(frozen=True)
class Match:
    """A frame of a database, where it comes from, and what it costs."""

    frame: int
    clip: str
    mirrored: bool
    seconds: float  # in the source; a cycle's time is that within its one lap
    cost: float  # the `bias` plus the `costs`
    costs: Mapping[str, float]  # of each group that was compared

    @classmethod
    def at(cls, db: Database, frame: int, cost: float, costs: Mapping[str, float]) -> Match:
        """The match for a frame of `db`, with its total cost and that of each group."""
        clip = db.clips[db.clip_numbers[frame]]
        played = (frame - clip.start) / db.fps
        if clip.cycle and clip.source_frames:
            played %= clip.source_frames / clip.source_fps
        return cls(
            frame, clip_stem(clip.source), clip.mirrored, clip.first_second + played, cost, costs
        )

    @property
    def bias(self) -> float:
        """The part of `cost` that is its clip's bias."""
        return round(self.cost - sum(self.costs.values()), 6) + 0.0


class Finder:
    """Answers `Database.nearest`, and keeps what the next call is likely to need again."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self._selections: dict[str, Selection] = {}
        self._last: tuple[Motion, Floats] | None = None

    def nearest(
        self, pose: Any, frame: int | None, k: int, tags: Any, weights: Weights, bias: Bias
    ) -> list[Match]:
        db, index, query = self.db, self.db.index, self._query(pose, frame)
        unknown = {name: 0.0 for name, own in index.groups.items() if np.isnan(query[own]).any()}
        selection = self._selection(tags, bias).weighted(checked_weights(weights) | unknown)
        compared = [name for name in GROUPS if selection.factors[index.groups[name].start]]
        if not compared:
            remedy = "Give more of the pose, or a weight to a group that it has."
            raise MotiondbError(f"the pose has no group of features with any weight. {remedy}")
        query = np.where(np.isnan(query), 0, query)
        frames, costs = selection.search(query, k)
        frames = frames[frames >= 0]
        parts, matches = index.group_costs(query, frames, selection.weights).tolist(), []
        for found, cost, own in zip(frames.tolist(), costs.tolist(), parts, strict=False):
            groups = {name: own[GROUPS.index(name)] for name in compared}
            matches.append(Match.at(db, found, cost, groups))
        return matches

    def _selection(self, tags: Any, bias: Bias) -> Selection:
        if isinstance(tags, Selection):
            if tags.index is not self.db.index:
                raise MotiondbError(
                    "the selection is of another database. Use this one's `select`."
                )
            if bias is not None:
                raise MotiondbError("a selection has its own bias. Give the bias to `select`.")
            return tags
        if not (isinstance(tags, str | None) and isinstance(bias, Mapping | None)):
            return self.db.select(tags, bias=bias)  # a mask may have changed since last time
        key, kept = repr((tags, dict(bias or {}))), dict(self._selections)
        kept[key] = selection = kept.pop(key, None) or self.db.select(tags, bias=bias)
        self._selections = dict([*kept.items()][-KEPT_SELECTIONS:])
        return selection

    def _query(self, pose: Any, frame: int | None) -> Floats:
        if not isinstance(pose, Motion):
            if frame is not None:
                raise MotiondbError("only a Motion has frames. Leave `frame` out.")
            query = numbers("the pose", getattr(pose, "features", pose))
            if query.shape != (self.db.features.columns,):
                raise self.db.index.misshapen(query)
            return query
        frame = 0 if frame is None and len(pose) == 1 else frame
        if not (isinstance(frame, int | np.integer) and -len(pose) <= frame < len(pose)):
            cause = f"the motion has {len(pose)} frames, and `frame` is {frame!r}."
            raise MotiondbError(f"{cause} Give one from 0 to {len(pose) - 1}.")
        if (last := self._last) is None or last[0] is not pose:
            last = self._last = pose, features_of(self.db, pose)
        if np.isnan(query := last[1][frame]).all():  # a calibration pose, which leads nowhere
            return features_of(self.db, pose[frame % len(pose) : frame % len(pose) + 1])[0]
        return query


def features_of(db: Database, motion: Motion) -> Floats:
    """(frames, columns) for a motion of any rig and rate, with NaN for what it does not show."""
    rows, groups = np.full((len(motion), db.features.columns), np.nan), db.features.groups
    performed = faults.performed(motion)
    motion = retargeted(motion[performed], sample_of(db))[0]
    take = Take.of(motion)
    if motion.seconds < SHORT_SECONDS and take.floor > db.floor + SAME_FLOOR_METRES:
        take = Take.of(replace(motion, skeleton=replace(motion.skeleton, floor=db.floor)))
    take = replace(take, poses=replace(take.poses, skeleton=db.skeleton))
    own = rows[performed]
    own[:] = matching_features(take, *pose_features(take), db.features)
    ending = np.arange(len(own))[::-1] < db.features.times[-1] * motion.fps - 1e-6
    own[ending, groups["path"].start :] = np.nan
    if len(own) == 1:
        own[:, groups["velocities"].start :] = np.nan
    return rows
