"""The constraint that the body keeps out of a part of the floor."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from motiondb.database.database import Database
from motiondb.decode.constraint import Constraint, Demands
from motiondb.errors import MotiondbError
from motiondb.joins.stitched import Stitched
from motiondb.plan.hits import Obstacle
from motiondb.plan.plan import Fit


class KeepOut(Constraint):
    """A circle, as one point and a `radius`, or a polygon, as its corners.

    `points` are metres on the source's ground axes. The way between keys goes round it.
    """

    def __init__(self, points: ArrayLike, *, radius: float = 0.0, name: str = "") -> None:
        rows = tuple(map(tuple, np.atleast_2d(np.asarray(points, float)).tolist()))
        at = ", ".join(f"{value:g}" for value in rows[0])
        self.obstacle = Obstacle(name or f"the obstacle at ({at})", rows, radius)
        if len(rows) < 3 and not radius:
            raise MotiondbError(
                f"{self.obstacle.name} has no area. Give a radius, or three corners."
            )

    def demands(self, db: Database) -> Demands:
        return Demands(obstacles=(self.obstacle,))

    def scaled(self, factor: float) -> KeepOut:
        own = self.obstacle
        return KeepOut(np.multiply(own.points, factor), radius=own.radius * factor, name=own.name)

    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        """It is in the plan, and is assessed from there."""
        return []
