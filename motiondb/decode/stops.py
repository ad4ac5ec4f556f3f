"""Stop: a beat that has been given a frame, and perhaps a place."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from motiondb.decode.beats import Beat
from motiondb.decode.strides import End
from motiondb.kernels import Floats
from motiondb.motion import ground

STOPPED_SPEED = 0.3  # m/s; a body that is slower at a stop is planned as standing

Choices = Mapping[tuple[str, int], int]  # for a kind of choice and a beat, which option


@dataclass(eq=False)
class Stop:
    """A beat at a frame. A place that is not `firm` is the planner's own guess."""

    beat: Beat
    number: int
    frame: int = 0
    place: complex | None = None
    facing: float | None = None
    speed: float | None = None
    along: float | None = None  # metres along the route's guide
    hurry: float = 1.0  # the time that its way takes at an easy pace, beside the time that it has
    options: int = 1  # how many times it might have had

    @property
    def after(self) -> int:
        return self.frame + self.beat.frames

    @property
    def firm(self) -> bool:
        return self.beat.place is not None

    def own_speed(self, fps: float) -> float | None:
        """What its key, clip or pose says of the speed that it begins at."""
        if self.beat.fixed:
            speed: float | None = self.beat.fixed.speed(0, fps)
        else:
            speed = self.beat.usual_speed if self.speed is None else self.speed
        return 0.0 if speed is not None and speed < STOPPED_SPEED else speed

    def end(self, side: int, fps: float) -> End:
        """How it is entered (0) or left (-1)."""
        assert self.place is not None
        if (fixed := self.beat.fixed) is None:
            return End(self.place, self.facing, self.speed)
        left, ahead, turn = fixed.velocity(side, fps)
        speed = float(np.hypot(left, ahead))
        own = (
            End(self.place, self.facing, 0.0)
            if speed < STOPPED_SPEED
            else End(self.place, self.facing, speed, float(np.arctan2(left, ahead)), float(turn))
        )
        if side == 0:
            return own
        x, z, heading = self.track()[-1]
        return replace(own, place=complex(z, x), facing=float(heading))

    def track(self) -> Floats:
        """Of its clip, and one frame more."""
        assert self.beat.fixed and self.place is not None
        own = self.beat.fixed.take.at(np.arange(self.beat.frames + 1.0)).track
        start = np.array([self.place.imag, self.place.real, self.facing or 0.0])
        return ground.integrate(ground.steps_of(own), start)
