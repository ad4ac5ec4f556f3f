"""The constraint that something holds at an instant: a pose, a mark, a joint's place, a clip."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from motiondb.database.database import Database
from motiondb.database.features import states
from motiondb.decode.beats import Beat, Fixed, matching_costs, most_alike
from motiondb.decode.columns import each_frame
from motiondb.decode.constraint import Constraint, Demands
from motiondb.decode.key_sources import Found, Source, Sources
from motiondb.errors import MotiondbError, in_file, require_between, require_number, require_type
from motiondb.joins.excerpts import Excerpt
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats, Numbers
from motiondb.motion import floor_places, ground
from motiondb.motion import rotations as rot
from motiondb.motion.arrays import numbers
from motiondb.motion.motion import Motion
from motiondb.motion.pose_features import feature_joints
from motiondb.plan.hits import Hit, Mark, Pose, Reach
from motiondb.plan.inserts import Insert
from motiondb.plan.plan import Fit, Piece
from motiondb.plan.targets import MAX_SECONDS


@dataclass(frozen=True, eq=False, kw_only=True)
class Key(Constraint):
    """Hit a pose, a clip, a place, a facing, a speed or a joint's position exactly, at `time`.

    `time` is a second, a range of them, "end", or None for a fitting time after the key before.
    `pose` is a Motion's first frame, or a name like "kick.bvh@120". `clip` plays whole from then: a
    Motion, an Excerpt, or a name like "kick.bvh@100:260". A name is a file of any rig, or else a
    clip of the database. `place` is metres on the source's ground axes, or "own" for where the
    pose or clip stands in its file, and `along` is metres of the path. `facing` is in degrees, and
    a `speed` of 0 stands. `joint` is at `position`, metres on the source's axes.
    """

    time: float | tuple[float, float] | Literal["end"] | None = None
    pose: Source | None = None
    clip: Source | None = None
    mirror: bool = False
    place: Numbers | Literal["own"] | None = None
    along: float | None = None
    facing: float | None = None
    speed: float | None = None
    joint: str | None = None
    position: Numbers | None = None
    name: str = ""
    sources: Sources = field(default_factory=Sources, repr=False)

    def __post_init__(self) -> None:
        self._require_types(name := self.name or "a key")
        shown, own = self.pose is not None or self.clip is not None, isinstance(self.place, str)
        asked = (self.place, self.along, self.facing, self.speed, self.joint)
        mistakes = {
            "asks for nothing. Give a pose, clip, place, facing, speed or joint": not shown
            and all(v is None for v in asked),
            "has both a pose and a clip. Give each a key of its own": self.pose is not None
            and self.clip is not None,
            "needs both a joint and a position": (self.joint is None) != (self.position is None),
            "has a pose or a clip, which leaves no joint to move. Remove one": shown
            and self.joint is not None,
            "has a clip, which has its own speed. Remove the speed": self.clip is not None
            and self.speed is not None,
            'has no pose or clip for a place of "own". Give two numbers': own and not shown,
            'has the place "own", which gives its facing too. Remove the facing': own
            and self.facing is not None,
            "has both a place and metres along the path. Remove one": self.place is not None
            and self.along is not None,
            'needs two numbers for its place, or "own"': self.place != "own"
            if own
            else self.place is not None and np.shape(self.place) != (2,),
            "needs three numbers for its position": self.position is not None
            and np.shape(self.position) != (3,),
            'needs a second, a range like [3, 5] or "end" for its time': self.time != "end"
            if isinstance(self.time, str)
            else np.shape(np.array(self.time)) not in ((), (2,)),
        }
        for mistake in (mistake for mistake, made in mistakes.items() if made):
            raise MotiondbError(f"{name} {mistake}.")
        first, last = self._times or (0, 0)
        require_between(f"the time of {name}", first, 0, MAX_SECONDS, "seconds")
        require_between(f"the latest time of {name}", last, first, MAX_SECONDS, "seconds")
        require_between("a key's speed", self.speed or 0, 0, 50, "m/s")
        require_between("a key's metres along the path", self.along or 0, 0, 1e6)

    def _require_types(self, name: str) -> None:
        for what in ("time", "place", "position"):
            if not isinstance(value := getattr(self, what), str) or what == "position":
                numbers(f"the {what} of {name}", value)
        for what in ("along", "facing", "speed"):
            if (value := getattr(self, what)) is not None:
                require_number(f"the {what} of {name}", value, -np.inf, np.inf)
        for source in (self.pose, self.clip):
            if not isinstance(source, Motion | Excerpt | str | os.PathLike | None):
                cause = f"{name} cannot play {source!r:.40}."
                raise MotiondbError(f'{cause} Give a Motion, or a name like "kick.bvh@120".')
        if self.joint is not None:
            require_type(self.joint, str, "Give a joint's role or name.")

    @property
    def _times(self) -> tuple[float, float] | None:
        if self.time is None or isinstance(self.time, str):
            return None
        first, last = np.broadcast_to(np.array(self.time, float), 2).tolist()
        return first, last

    def scaled(self, factor: float) -> Key:
        """With the place, metres along, speed and position times `factor`."""
        changed: dict[str, Any] = {
            name: (numbers(name, value) * factor).tolist()
            for name in ("place", "along", "speed", "position")
            if (value := getattr(self, name)) is not None and not isinstance(value, str)
        }
        return replace(self, **changed)

    def demands(self, db: Database) -> Demands:
        """One beat, with any pose or clip found and brought onto the skeleton of `db`."""
        with in_file(self.name or None):
            return Demands(beats=(self._beat(db),))

    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        """Nothing: the plan holds what a key asks for, and it is measured from there."""
        return []

    def _beat(self, db: Database) -> Beat:
        space, name = db.skeleton.space, self.name
        at_end = isinstance(self.time, str)
        beat = Beat(name, self._times, at_end, along=self.along, speed=self.speed)
        source = self.pose if self.clip is None else self.clip
        found = (
            None
            if source is None
            else self.sources.find(db, source, lone=self.clip is None, mirrored=self.mirror)
        )
        place, facing = self.place, self.facing
        pelvis, hips = 0j, 0.0
        if found is not None:
            beat = posed(beat, db, found) if self.clip is None else _played(beat, db, found)
            pelvis, hips = (own[0] for own in ground.stance(found.take.poses[:1]))
            if isinstance(place, str):
                spot, turn = (own[0] for own in ground.stance(found.take[:1].placed()))
                place = floor_places.outside(space, spot)
                facing, beat = float(np.degrees(turn)), replace(beat, floor=found.take.floor)
        hits: list[Hit] = []
        if place is not None or facing is not None:
            own = None if place is None else (round(float(place[0]), 6), round(float(place[1]), 6))
            hits.append(Mark(name, 0, own, facing and round(facing, 4)))
            heading = None if facing is None else float(np.radians(facing) - hips)
            beat = replace(beat, facing=heading)
            if own is not None:
                spot = floor_places.inside(space, own)
                beat = replace(beat, place=complex(spot - pelvis * np.exp(1j * (heading or 0))))
        if self.joint is not None and self.position is not None:
            x, y, z = map(float, self.position)
            hits.append(Reach(name, 0, self.joint, (x, y, z)))
            beat = replace(
                beat, reach=(db.skeleton.joint(self.joint), rot.rotate(space.turn, [x, y, z]))
            )
        return replace(beat, hits=(*beat.hits, *hits))


def posed(beat: Beat, db: Database, found: Found) -> Beat:
    own = found.take.poses.world_positions[:, feature_joints(db.skeleton)]

    def squares(some: slice) -> Floats:
        apart = db.read("positions", some) - own
        return (states(db.skeleton, apart, 0 * apart) ** 2).sum(axis=1)

    costs = matching_costs(db, each_frame(db, squares))
    alike = most_alike(np.where(db.sound, costs, np.inf))
    return replace(
        beat,
        costs=costs,
        usual_speed=float(np.median(db.speeds[alike])),
        hits=(Pose(beat.name, 0),),
        inserts=(Insert.of(beat.name, found.take, found.labels),),
    )


def _played(beat: Beat, db: Database, found: Found) -> Beat:
    if found.piece is not None:
        return replace(beat, fixed=Fixed(found.piece, found.take))
    piece = Piece(beat.name, 0, round(len(found.take) / db.fps, 6), kept=True, origin="insert")
    inserts = (Insert.of(beat.name, found.take, found.labels),)
    return replace(beat, fixed=Fixed(piece, found.take), inserts=inserts)
