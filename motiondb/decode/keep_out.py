"""The constraint that the body keeps out of a part of the floor."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from motiondb.database.database import Database
from motiondb.decode.arguments import rows_of
from motiondb.decode.constraint import Constraint, Demands
from motiondb.errors import MotiondbError, require_number
from motiondb.joins.stitched import Stitched
from motiondb.plan.hits import Obstacle
from motiondb.plan.plan import Fit


class KeepOut(Constraint):
    """Keep out of a circle, as one point and a `radius`, or of a polygon, as its corners.

    `points` (count, 2) are metres on the source's ground axes. The way between keys goes round it.
    """

    def __init__(self, points: ArrayLike, *, radius: float = 0.0, name: str = "") -> None:
        rows = rows_of("an obstacle's points", points)
        at = ", ".join(f"{value:g}" for value in np.ravel(rows[:1]))
        radius = require_number("an obstacle's radius", radius, -np.inf, np.inf)
        self.obstacle = Obstacle(name or f"the obstacle at ({at})", rows, radius)
        if len(rows) < 3 and not radius:
            raise MotiondbError(
                f"{self.obstacle.name} has no area. Give a radius, or three corners."
            )

    def demands(self, db: Database) -> Demands:
        """The obstacle, for the ways between keys to go round."""
        return Demands(obstacles=(self.obstacle,))

    def scaled(self, factor: float) -> KeepOut:
        """With the points and the radius times `factor`."""
        own = self.obstacle
        return KeepOut(np.multiply(own.points, factor), radius=own.radius * factor, name=own.name)

    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        """Nothing: the plan holds the obstacle, and its depth in cm is measured from there."""
        return []
