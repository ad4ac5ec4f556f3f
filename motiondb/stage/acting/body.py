"""Body: a character's walks, gestures and goals, as layers over its course.

Points are in the stage's world: metres, with Y up and the floor at 0.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from motiondb.control.blended_pose import BlendedPose
from motiondb.control.layers.goals import LookAt, Reach
from motiondb.control.layers.layer import Layer
from motiondb.control.layers.projector import Projector
from motiondb.database.database import Database
from motiondb.decode.constraint import Constraint
from motiondb.decode.keep_out import KeepOut
from motiondb.decode.keys import Key
from motiondb.decode.querying import query
from motiondb.decode.tags import Tags
from motiondb.errors import MotiondbError, held_warnings
from motiondb.joins.stitcher import stitch
from motiondb.kernels import Floats
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import ARM
from motiondb.stage.acting.course import Course, moved_by
from motiondb.stage.acting.sharing import SharedLayers

Target = Callable[[], Floats]
Circle = tuple[complex, float]

KEPT_SECONDS = 0.2  # of what it was doing, with which each new way begins and ends
PACING_SECONDS = 1.2  # that starting and stopping add to a walk
ROOM_METRES = 0.45  # that a query's way keeps from an obstacle, and a little more
NEAR_METRES, NEAR_RADIANS = 0.05, 0.15  # from a mark, within which it is there already
POINTING = 0.95  # of the arm's length
LOOK_SECONDS, POINT_SECONDS = 0.6, 0.55  # in which the head turns, and the arm rises


class Body:
    """It begins with its pelvis over `place`, which is z + ix, and with `heading` in radians."""

    def __init__(
        self, db: Database, idle: Motion, projector: Projector, place: complex, heading: float
    ) -> None:
        self.db, self.size = db, body_size(idle.skeleton, idle)
        here, faced = ground.stance(idle[:1])
        self.idle = moved_by(idle, here[0], place, heading - faced[0], db.carried)
        self._course = Course(self.idle)
        self._layers = SharedLayers(self._course.as_layer(), projector)
        self._floor, self._back = np.array([0, db.floor, 0]), rot.inverse(db.skeleton.space.turn)
        self.step(0.0)

    @property
    def time(self) -> float:
        return self._layers.time

    def step(self, dt: float) -> BlendedPose:
        pose = self._layers.step(None, dt)
        roots = pose.skeleton.parents[:, None] < 0
        self.pose: BlendedPose = replace(
            pose,
            translations=pose.translations - roots * self._floor,
            world_positions=pose.world_positions - self._floor,
        )
        return self.pose

    def where(self, role: str) -> Floats:
        return np.asarray(self.pose.world_positions[self.db.skeleton.joint(role)])

    def destination(self) -> tuple[complex, float]:
        """Where it stands, or will when its walk is over."""
        (place, heading), (shift, turn) = ground.stance(self._course.standing(1)), self._strayed()
        return shift + place[0] * cmath.rect(1, turn), float(heading[0] + turn)

    def walk(
        self,
        place: complex,
        heading: float,
        obstacles: Sequence[Circle],
        speed: float | None,
        tags: str | None,
    ) -> float:
        """Gives the time of its arrival."""
        there, facing = self.destination()
        turn = abs(ground.wrapped(facing - heading))
        if abs(there - place) < NEAR_METRES and turn < NEAR_RADIANS:
            return max(self._course.arrival, self.time)
        here = complex(ground.planar(self.where("pelvis")[::2]))
        asked: list[Constraint] = [
            KeepOut([self._for_query(middle)], radius=radius)
            for middle, radius in obstacles
            if min(abs(middle - here), abs(middle - place)) > radius + ROOM_METRES
        ]
        time = None if speed is None else abs(place - here) / speed + PACING_SECONDS
        degrees = math.degrees(ground.wrapped(heading - self._strayed()[1]))
        mark = Key(
            time=time,
            clip=self._rest(),
            place=self._for_query(place),
            facing=degrees,
            name="the mark",
        )
        self._go(mark, *asked, *([Tags(tags)] if tags else []))
        return self._course.arrival

    def halt(self) -> None:
        """It comes to rest wherever that suits its stride, unless it is about to anyway."""
        if self._course.arrival > self.time + PACING_SECONDS:
            try:
                with held_warnings():
                    self._go(Key(clip=self._rest(), name="the stop"))
            except MotiondbError:  # the capture has no way to stop here, so the walk goes on
                return

    def _rest(self) -> Motion:
        return self._course.standing(max(round(KEPT_SECONDS * self.db.fps), 2))

    def _go(self, *asked: Constraint) -> None:
        frames = len(self._rest())
        kept = self._course.sampled(self.time + np.arange(frames) / self.db.fps)
        plan = query(self.db, Key(clip=kept, place="own", name="the start"), *asked)
        self._course.go(stitch(plan), self.time, frames)

    def _strayed(self) -> tuple[complex, float]:
        """From its course's world to the stage's. They part when a gesture moves the legs."""
        facts, (x, z, heading) = self._course.feed.facts[0], self.pose.root
        turn = heading - float(facts["heading"])
        return complex(z, x) - facts["place"] * cmath.rect(1, turn), turn

    def _for_query(self, place: complex) -> tuple[float, ...]:
        shift, turn = self._strayed()
        own = (place - shift) * cmath.rect(1, -turn)
        return tuple(self.db.skeleton.space.ground_matrix @ (own.imag, own.real))

    def play(self, layer: Layer) -> float:
        """Gives how long it lasts."""
        return self._layers.play(layer)

    def look(self, target: Target) -> LookAt:
        goal = LookAt(lambda _: self._for_goal(target()), fade_seconds=LOOK_SECONDS)
        self._layers.add(goal)
        return goal

    def point(self, target: Target, side: str | None) -> Reach:
        """With no `side`, the hand that is nearer to it."""
        across = self.where("left_shoulder") - self.where("right_shoulder")
        side = side or ("left" if across @ (target() - self.where("pelvis")) > 0.05 else "right")
        shoulder, elbow, wrist = (f"{side}_{part}" for part in ARM)
        bones = np.diff([self.where(role) for role in (shoulder, elbow, wrist)], axis=0)
        length, pelvis = POINTING * rot.length(bones).sum(), self.where("pelvis")
        # From the pelvis, or the arm would chase a shoulder that its own reach has moved.
        rise = rot.rotate(rot.yaw(-self.pose.root[2]), self.where(shoulder) - pelvis)

        def hand(_: float) -> Sequence[float]:
            start = self.where("pelvis") + rot.rotate(rot.yaw(self.pose.root[2]), rise)
            way = target() - start
            return self._for_goal(start + way * min(length / max(rot.length(way), 1e-6), 0.8))

        goal = Reach(wrist, hand, fade_seconds=POINT_SECONDS)
        self._layers.add(goal)
        return goal

    def release(self, item: Layer | LookAt | Reach) -> None:
        self._layers.remove(item)

    def _for_goal(self, point: Floats) -> Sequence[float]:
        return tuple(rot.rotate(self._back, point + self._floor).tolist())
