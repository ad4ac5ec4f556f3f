"""Beat: something that happens at an instant of the result, as the planner sees it.

Places are planar and facings in radians, both in the inside convention, and of the ground root.
"""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from motiondb.database.database import Database
from motiondb.database.features import states, states_at
from motiondb.decode.columns import each_frame, size_of
from motiondb.errors import MotiondbError
from motiondb.kernels import Floats, Ints
from motiondb.motion import ground
from motiondb.motion.take import Take
from motiondb.plan.hits import Hit
from motiondb.plan.inserts import Insert
from motiondb.plan.plan import Piece

# For an adult: a distance between states that costs 1, where a smooth jump costs about 5. Less
# gives nearer poses at keys, and more jumps on the way to them.
MATCH_METRES = 0.02
SAME_METRES, SAME_RADIANS, SAME_SPEED = 0.02, np.radians(3), 0.1
ALIKE_FRAMES = 12  # the nearest captured poses, which tell what goes on around a key
EDGE_SECONDS = 0.1  # over which a clip's velocity at its end is taken


@dataclass(frozen=True, eq=False)
class Fixed:
    """Frames that play whole: `piece`, which is `take`."""

    piece: Piece
    take: Take

    def velocity(self, end: int, fps: float) -> Floats:
        """Leftward and forward speed and turn rate at its start (0) or its end (-1)."""
        pace = ground.velocities(self.take.track, fps)[:: 1 if end == 0 else -1]
        return pace[: max(1, round(EDGE_SECONDS * fps))].mean(axis=0)

    def speed(self, end: int, fps: float) -> float:
        return float(np.hypot(*self.velocity(end, fps)[:2]))

    def costs(self, db: Database, frame: int) -> Floats:
        """Of each frame of the database standing in for this one, which may be past the end."""
        if (db, frame) not in self._costs:
            own = states_at(self.take, np.array([float(frame)]))[0]

            def squares(some: slice) -> Floats:
                known = states(db.skeleton, db.read("positions", some), db.read("velocities", some))
                return ((known - own) ** 2).sum(axis=1)

            self._costs[db, frame] = matching_costs(db, each_frame(db, squares))
        return self._costs[db, frame]

    @cached_property
    def _costs(self) -> dict[tuple[Database, int], Floats]:
        """Each option that is tried needs them again."""
        return {}


@dataclass(frozen=True, eq=False)
class Beat:
    """`times` is the range that it may begin in. With none it follows the beat before it.

    `costs` are for each frame of the database to play then. `usual_speed` is what its pose
    suggests. `reach` is a joint and its place in the world. `hits` go into the plan, at its time.
    """

    name: str
    times: tuple[float, float] | None = None
    at_end: bool = False
    place: complex | None = None
    facing: float | None = None
    along: float | None = None  # metres of the path as it was given
    speed: float | None = None
    usual_speed: float | None = None
    costs: Floats | None = None
    fixed: Fixed | None = None
    reach: tuple[int, Floats] | None = None
    floor: float | None = None  # if it stands where its file has it
    hits: tuple[Hit, ...] = ()
    inserts: tuple[Insert, ...] = ()
    implied: bool = False  # it is no key of the user's

    @property
    def frames(self) -> int:
        return len(self.fixed.take) if self.fixed else 0

    def with_(self, other: Beat) -> Beat:
        """Both at one instant."""
        clashes = {
            "places": _apart(self.place, other.place) > SAME_METRES,
            "facings": abs(ground.wrapped(_apart(self.facing, other.facing))) > SAME_RADIANS,
            "speeds": _apart(self.speed, other.speed) > SAME_SPEED,
            "metres along the path": not other.implied
            and _apart(self.along, other.along) > SAME_METRES,
            "poses": bool(self.inserts or self.fixed) and bool(other.inserts or other.fixed),
            "positions": bool(self.reach and other.reach and self.reach[0] == other.reach[0]),
        }
        for what in (what for what, clash in clashes.items() if clash):
            cause = f"{self.name} and {other.name} ask for different {what} at the same time."
            raise MotiondbError(f"{cause} Move or remove one.")
        own = {
            f.name: getattr(other, f.name) for f in fields(self) if getattr(self, f.name) is None
        }
        costs = [one.costs for one in (self, other) if one.costs is not None]
        return replace(
            replace(self, **own),
            name=" and ".join(dict.fromkeys(one.name for one in (self, other) if not one.implied))
            or self.name,
            at_end=self.at_end or other.at_end,
            implied=self.implied and other.implied,
            costs=np.sum(costs, axis=0) if costs else None,
            hits=self.hits + other.hits,
            inserts=self.inserts + other.inserts,
        )


def matching_costs(db: Database, squares: Floats, metres: float = MATCH_METRES) -> Floats:
    """From squared distances. What the capture lacks altogether is not chased with jumps."""
    least = float(squares[db.sound].min())
    scale = max(metres * size_of(db), np.sqrt(least) / 3)
    return np.maximum(squares - least, 0) / scale**2


def most_alike(costs: Floats) -> Ints:
    """The ALIKE_FRAMES frames that cost least, in any order."""
    return np.argpartition(costs, min(ALIKE_FRAMES, len(costs)) - 1)[:ALIKE_FRAMES]


def _apart(one: complex | None, other: complex | None) -> float:
    return 0.0 if one is None or other is None else abs(one - other)
