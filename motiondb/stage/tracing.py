"""Tracing: a plan over the video whose keypoints it followed."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.files import PathLike
from motiondb.plan.plan import Plan
from motiondb.plan.view import View
from motiondb.stage.actors import Actor
from motiondb.stage.camera import Camera
from motiondb.stage.parts import Part

OPACITY, COLOUR = 0.65, "#ffd24d"  # the person shows through it
FAR_METRES = 60.0  # for an adult; farther is nearer to orthographic, with coarser depths


@dataclass(frozen=True, eq=False)
class Tracing:
    actor: Actor
    view: View

    @classmethod
    def of(cls, actor: Actor, video: PathLike) -> Tracing:
        if not isinstance(plan := actor.motion, Plan) or plan.view is None:
            remedy = (
                "Give the plan of a query with keypoints, or its whole result with that beside it."
            )
            raise MotiondbError(f"the motion has no camera for this video. {remedy}", video)
        opacity = OPACITY if actor.opacity == 1 else actor.opacity
        own = replace(actor, opacity=opacity, colour=actor.colour or COLOUR, skip_seconds=0.0)
        return cls(replace(own, place=None, facing=None), plan.view)

    def camera(self, part: Part, time: float, video_size: tuple[int, int], height: float) -> Camera:
        """It shows the middle `height` pixels of the video, as the plan's view does."""
        view, axes, distance = self.view, self.view.axes, FAR_METRES * part.size
        right, down = (np.array(video_size) / 2 - view.origin(time)) / view.pixels_per_metre
        x, z, _ = part.track_at(time)
        depth = np.array([x, part.floor + 0.9 * part.size, z]) @ axes[2]
        place = np.array([right, -down, depth + distance]) @ axes - [0, part.floor, 0]
        fov = 2 * math.atan(height / 2 / view.pixels_per_metre / distance)
        return Camera(place, axes, fov, distance)
