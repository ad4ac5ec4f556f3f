"""Steering a blend space along a path."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass, replace

import numpy as np

from motiondb.control.blend.choosing import DIRECTION, SPEED, TURN
from motiondb.control.blend.mixing import ASKED, EASED
from motiondb.control.blend.space import BlendSpace
from motiondb.decode.route import Route
from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.plan.targets import PathTarget, require_length

# Per second. Quicker corrections keep nearer to the path, and take the sway out of the stride.
PLACE_RATE, HEADING_RATE = 1.5, 2.5
ROUNDING_SECONDS = (0.16, 0.25)  # of travel: the first that the examples can turn is taken
MOST_PUSH = 0.5  # of the speed
CORNER_SECONDS = 0.28


@dataclass(frozen=True, eq=False)
class Course:
    """Where to be in each frame, and the parameters that lead there, in the inside units."""

    places: ground.Planar
    velocities: ground.Planar
    headings: Floats
    parameters: Floats  # (frames, 3)

    @classmethod
    def along(
        cls, space: BlendSpace, path: PathTarget, fps: float, speeds: Floats | None
    ) -> Course:
        """`speeds` are for each frame, with NaN for the path's own, and their last holds on."""
        pace = path.speed or float(space._examples.usual[SPEED])
        if path.times:
            pace = path.marks[-1] / (path.times[-1] - path.times[0])
        elif speeds is not None and not np.isnan(speeds).all():
            pace = float(np.nanmean(speeds))
        least, most = space.ranges["speed"]
        pace = min(max(pace, least), most)
        least_turn, most_turn = space._examples.gaits.bounds[2:, TURN]
        for seconds in ROUNDING_SECONDS:
            rounded = replace(path, rounding=min(seconds * pace, 10))
            route = Route(rounded, space.database.skeleton.space, pace)
            bends = (
                np.diff(signals.unwrapped(np.angle(route.guide.directions))) / route.guide.spacing
            )
            if least_turn <= pace * bends.min() and pace * bends.max() <= most_turn:
                break

        def speed(times: Floats) -> Floats:
            assert speeds is not None
            own = speeds.take(np.rint(times * fps).astype(int), mode="clip")
            return np.clip(own, least, most)

        times, along = route.timetable(None if speeds is None else speed)
        require_length(times[-1])
        along = np.interp(np.arange(max(2, round(times[-1] * fps) + 1)) / fps, times, along)
        guide = route.guide
        line = np.interp(along, np.arange(len(guide.places)) * guide.spacing, guide.places)
        # A blur in time also slows the body at a sharp corner. What it takes off a curve goes back.
        blurred = signals.smooth(points := ground.points_of(line), CORNER_SECONDS * fps)
        places = ground.planar(blurred + signals.smooth(points - blurred, 3 * CORNER_SECONDS * fps))
        velocities = np.gradient(places) * fps
        headings = signals.smooth(
            signals.unwrapped(np.angle(guide.at(along)[1])), CORNER_SECONDS * fps
        )
        if path.facings is not None and space._examples.gaits.scales[DIRECTION]:
            headings = rounded.headings(guide, along, fps)
        directions = np.angle(guide.at(along)[1] * np.exp(-1j * headings))
        directions *= space._examples.gaits.scales[DIRECTION] > 0
        parameters = np.column_stack([np.abs(velocities), np.gradient(headings) * fps, directions])
        return cls(places, velocities, headings, parameters)

    def begin(self, space: BlendSpace) -> None:
        space._cast.roots["place"], space._cast.roots["heading"] = self.places[0], self.headings[0]

    def steer(self, space: BlendSpace, frame: int) -> None:
        """Set the parameters for the step that follows `frame`, and what corrects them."""
        mix, root, stride = space._mix, space._cast.roots[0], space._mix.strides[0]
        wanted, (least, most) = self.parameters[frame], space._examples.gaits.bounds[2:, :3]
        own = np.clip(wanted, least, most)
        space._examples.reachable(own, own)
        mix.parameters[ASKED, :3] = mix.parameters[EASED, :3] = own
        mix.strides["seconds"] = 0  # so that it is weighed again
        speed, turn = mix.parameters[EASED, SPEED], mix.parameters[EASED, TURN]
        heading, off = float(root["heading"]), self.places[frame] - complex(root["place"])
        stride["swing"] = wanted[TURN] - turn + HEADING_RATE * (self.headings[frame] - heading)
        # The root's heading sways with each step, and that is not to be steered against.
        push = self.velocities[frame] * cmath.rect(1, -self.headings[frame])
        push += PLACE_RATE * off * cmath.rect(1, -heading) - cmath.rect(speed, stride["way"])
        stride["push"] = push / math.hypot(1, (abs(push) / (MOST_PUSH * speed)) ** 2) ** 0.5
