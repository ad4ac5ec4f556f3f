"""Strands: how a head's hair is at one moment."""

from __future__ import annotations

from dataclasses import dataclass

from motiondb.kernels import Floats
from motiondb.stage.hair.grooming import Groom


@dataclass(frozen=True, eq=False)
class Strands:
    """`guides` (guides, points, 3) are in head space, which `head` takes into the world.

    `colour` is linear.
    """

    groom: Groom
    guides: Floats
    head: Floats
    colour: tuple[float, ...]

    def in_world(self, points: Floats) -> Floats:
        """From head space."""
        return points @ self.head[:, :3].T + self.head[:, 3]

    def every_strand(self, count: int) -> Floats:
        """In head space, the groom's first `count` strands, each moved as its guide is."""
        rest, leaders = self.groom.points, self.groom.leaders[:count]
        return rest[:count] + (self.guides - rest[: len(self.guides)])[leaders]
