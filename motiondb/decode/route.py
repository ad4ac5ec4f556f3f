"""A path to be walked, and when to be where on it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import signals
from motiondb.motion.space import Space
from motiondb.plan.targets import MAX_SECONDS, Guide, PathTarget

ROUNDING_SECONDS = 0.16  # a corner is rounded over the distance that this much time covers
ROUNDING_METRES = (0.15, 0.8)
SAME_END_METRES = 0.02  # a result that ends this near the guide's end has walked all of it
CHANGING_METRES = 0.5  # about how far a change of pace takes
RETURNING = 1.5  # m/s² at which the usual pace comes back, once a speed is no longer asked for
BRAKING_SECONDS = 0.4  # how long before a corner the pace begins to drop
BRAKING_TURN_RATE = 2.2  # radians/s; a turn this quick takes the pace down to 0.7


@dataclass(frozen=True, eq=False)
class Route:
    """`pace` is the mean speed over the path as given, unless the path has times."""

    path: PathTarget
    space: Space
    pace: float
    paces: tuple[tuple[float, float, float], ...] = ()  # stretches in metres, with times the pace

    @classmethod
    def along(cls, path: PathTarget, space: Space, pace: float) -> Route:
        rounding = float(np.clip(ROUNDING_SECONDS * pace, *ROUNDING_METRES))
        return cls(replace(path, rounding=round(rounding, 3)), space, pace)

    @cached_property
    def guide(self) -> Guide:
        return self.path.guide(self.space)

    def ending_at(self, along: float) -> PathTarget:
        """The path of a result that ends this many metres along the guide."""
        whole = abs(along - self.guide.length) < SAME_END_METRES
        return replace(self.path, reach=None if whole else round(along, 4))

    def metres(self, along: Floats) -> Floats:
        """Along the path as it was given, from metres along the guide."""
        return np.interp(along, self.guide.marks, self.path.marks)

    def timetable(self, speed: Callable[[Floats], Floats] | None) -> tuple[Floats, Floats]:
        """Times, and the metres along the guide at each. `speed` sets the pace where given."""
        guide = self.guide
        if self.path.times is not None:
            return np.array(self.path.times), guide.marks
        # People slow down for a corner, and make up for it on the straight.
        bends = np.gradient(np.unwrap(np.angle(guide.directions))) / guide.spacing
        sigma = min(BRAKING_SECONDS * self.pace / guide.spacing, len(bends))
        turning = signals.smooth(bends, sigma, level_ends=True) * self.pace
        slowness = np.hypot(1, turning / BRAKING_TURN_RATE)
        times = np.concatenate([[0], np.cumsum(slowness[1:])])
        times *= guide.nominal_length / self.pace / times[-1]
        along = np.arange(len(times)) * guide.spacing
        if self.paces:
            metres = self.metres(along)
            shares: Floats = np.ones(len(along))
            for start, stop, share in self.paces:
                shares[(metres >= start) & (metres <= stop)] = share
            shares = signals.smooth(
                shares, min(CHANGING_METRES / guide.spacing, len(along)), level_ends=True
            )
            times = np.concatenate([[0], np.cumsum(np.diff(times) / shares[1:])])
        if speed is None:
            return times, along
        tick, usual = 0.05, np.gradient(along, times)
        travelled, beyond = [0.0], 0.0
        for asked in speed(np.arange(0, 2 * MAX_SECONDS, tick)).tolist():
            own = usual[int(travelled[-1] / guide.spacing)]
            # A sudden return to the usual pace would have to begin while a speed is still asked.
            easing = np.clip(beyond, -RETURNING * tick, RETURNING * tick)
            beyond = beyond - easing if np.isnan(asked) else asked - own
            travelled.append(travelled[-1] + tick * max(own + beyond, 0))
            if travelled[-1] >= guide.length:
                break
        return np.arange(len(travelled)) * tick, np.minimum(travelled, guide.length)
