"""Body: a character's walks, gestures and goals, as layers over its course.

Points are in the stage's world: metres, with Y up and the floor at 0.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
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
from motiondb.motion import floor_places, ground
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.stage.acting.attending import POINT_SECONDS, Gaze, Pointer, Target
from motiondb.stage.acting.course import Course, moved_by
from motiondb.stage.acting.footprints import Footprint
from motiondb.stage.acting.sharing import SharedLayers

KEPT_SECONDS = 0.2  # of what it was doing, with which each new way begins and ends
PACING_SECONDS = 1.2  # that starting and stopping add to a walk
NEAR_METRES, NEAR_RADIANS = 0.05, 0.15  # from a mark, within which it is there already
LOOK_SECONDS = 0.6  # in which the head turns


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
        self._gazes: dict[LookAt, Gaze] = {}
        self._arms: dict[str, tuple[Reach, Pointer]] = {}
        self.step(0.0)

    @property
    def time(self) -> float:
        return self._layers.time

    @property
    def arrival(self) -> float:
        """When its latest walk ends."""
        return self._course.arrival

    def step(self, dt: float) -> BlendedPose:
        playing = self._layers.playing if self._gazes else ()
        self._gazes = {goal: own for goal, own in self._gazes.items() if goal in playing}
        for gaze in self._gazes.values():
            gaze.step(self.pose, dt, walking=self.time < self.arrival)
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

    def place(self) -> complex:
        """Under its pelvis."""
        return complex(ground.planar(self.where("pelvis")[::2]))

    def destination(self) -> tuple[complex, float]:
        """Where it stands, or will when its walk is over."""
        (place, heading), (shift, turn) = ground.stance(self._course.standing(1)), self._strayed()
        return shift + place[0] * cmath.rect(1, turn), float(heading[0] + turn)

    def walk(
        self,
        place: complex,
        heading: float,
        obstacles: Sequence[Footprint],
        speed: float | None,
        tags: str | None,
    ) -> None:
        """It may walk out of an obstacle that it stands in."""
        there, facing = self.destination()
        turn = abs(ground.wrapped(facing - heading))
        if abs(there - place) < NEAR_METRES and turn < NEAR_RADIANS:
            return
        here = self.place()
        asked: list[Constraint] = [
            KeepOut(list(map(self._for_query, one.corners)), radius=one.radius, name=one.name)
            for one in obstacles
            if not one.holds(here, 2 * NEAR_METRES)
        ]
        time = None if speed is None else abs(place - here) / speed + PACING_SECONDS
        self._go(self._mark(place, heading, time), *asked, *([Tags(tags)] if tags else []))

    def rehearse(self) -> None:
        """Work out a walk and drop it, so that the first real one waits for no loading."""
        place, heading = self.destination()
        with held_warnings(), suppress(MotiondbError):
            self._way(self._mark(place + cmath.rect(2 * self.size, heading), heading, None))

    def halt(self) -> None:
        """It comes to rest wherever that suits its stride, unless it is about to anyway."""
        if self._course.arrival > self.time + PACING_SECONDS:
            # If the capture has no way to stop here, the walk goes on.
            with held_warnings(), suppress(MotiondbError):
                self._go(Key(clip=self._rest(), name="the stop"))

    def _mark(self, place: complex, heading: float, time: float | None) -> Key:
        own = self._for_query(place)
        degrees = math.degrees(ground.wrapped(heading - self._strayed()[1]))
        return Key(time=time, clip=self._rest(), place=own, facing=degrees, name="the mark")

    def _rest(self) -> Motion:
        return self._course.standing(max(round(KEPT_SECONDS * self.db.fps), 2))

    def _way(self, *asked: Constraint) -> Motion:
        kept = self._course.sampled(self.time + np.arange(len(self._rest())) / self.db.fps)
        return stitch(query(self.db, Key(clip=kept, place="own", name="the start"), *asked))

    def _go(self, *asked: Constraint) -> None:
        self._course.go(self._way(*asked), self.time, len(self._rest()))

    def _strayed(self) -> tuple[complex, float]:
        """From its course's world to the stage's. They part when a gesture moves the legs."""
        facts, (x, z, heading) = self._course.feed.facts[0], self.pose.root
        turn = heading - float(facts["heading"])
        return complex(z, x) - facts["place"] * cmath.rect(1, turn), turn

    def _for_query(self, place: complex) -> tuple[float, ...]:
        shift, turn = self._strayed()
        own = (place - shift) * cmath.rect(1, -turn)
        return floor_places.outside(self.db.skeleton.space, own)

    def play(self, layer: Layer) -> float:
        """Gives how long it lasts."""
        return self._layers.play(layer)

    def look(self, target: Target) -> tuple[LookAt, Gaze]:
        gaze = Gaze(target, self.pose)
        goal = LookAt(lambda _: self._for_goal(gaze.point), fade_seconds=LOOK_SECONDS)
        self._layers.add(goal)
        self._gazes[goal] = gaze
        return goal, gaze

    def point(self, target: Target, side: str | None) -> tuple[str, Callable[[], None]]:
        """With no `side`, the nearer hand. Gives the side, and what lowers the arm."""
        across = self.where("left_shoulder") - self.where("right_shoulder")
        side = side or ("left" if across @ (target() - self.where("pelvis")) > 0.05 else "right")
        if side not in self._arms or self._arms[side][0] not in self._layers.playing:
            self._arms[side] = self._arm(side)
        goal, arm = self._arms[side]
        number = arm.aim(target, self.time)
        self._layers.keep(goal)
        return side, lambda: self.release(goal) if arm.aims == number else None

    def _arm(self, side: str) -> tuple[Reach, Pointer]:
        arm = Pointer(side, self.pose)

        def hand(_: float) -> Sequence[float]:
            return self._for_goal(arm.hand(self.pose, self.time))

        return Reach(f"{side}_wrist", hand, fade_seconds=POINT_SECONDS), arm

    def release(self, item: Layer | LookAt | Reach) -> None:
        self._layers.remove(item)

    def _for_goal(self, point: Floats) -> Sequence[float]:
        return tuple(rot.rotate(self._back, point + self._floor).tolist())
