"""A request for another body than the database's.

Retargeting scales the travel with the body. So the request is first scaled the other way, and a
plan, with its figures, is at the database's size.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from motiondb.database.database import Database
from motiondb.decode.constraint import Constraint
from motiondb.decode.tolerance import UNITS
from motiondb.errors import MotiondbError, require_type, warn
from motiondb.files import PathLike
from motiondb.motion.rig import SAME_SIZE
from motiondb.plan.plan import Fit, Plan

if TYPE_CHECKING:
    from motiondb.formats.bodies import Body
    from motiondb.formats.export import Export

_METRES = re.compile(r"\d m\b")


@dataclass(frozen=True)
class Sizing:
    """The `body` that a request is for, which is `scale` times as large as the database's."""

    scale: float = 1.0
    body: Body | None = None

    @classmethod
    def of(cls, db: Database, export: Export) -> Sizing:
        return cls(export.scale(db.take(0, 1).poses), export.body)

    @classmethod
    def read(cls, db: Database, skeleton: PathLike | None, rig: PathLike | None) -> Sizing:
        require_type(db, Database, "Open one with open_database.")
        if skeleton is None:
            return cls()
        from motiondb.formats.export import Export

        return cls.of(db, Export(skeleton, rig))

    def differs(self, scale: float) -> bool:
        return abs(scale / self.scale - 1) > SAME_SIZE

    def require_body_of(self, plan: Plan) -> None:
        if self.differs(plan.scale):
            cause = f"the plan was made for a body {plan.scale / self.scale:.2f} times this one's"
            raise MotiondbError(f"{cause} size. Give the same --skeleton as then.")

    def for_database(self, constraints: Sequence[Constraint]) -> list[Constraint]:
        """What the database's body must do, for this one to meet the constraints."""
        remedy = "Make one with FollowPath, Key or the like, and give each as its own argument."
        for constraint in constraints:
            require_type(constraint, Constraint, remedy)
        return [one if self.scale == 1 else one.scaled(1 / self.scale) for one in constraints]

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """An error within the block says at which size its metres are."""
        try:
            yield
        except MotiondbError as error:
            if self.differs(1) and _METRES.search(str(error)):
                raise MotiondbError(f"{error} Its {self._advice}") from None
            raise

    def explain(self, fits: Sequence[Fit]) -> None:
        """Likewise, after the warnings of these."""
        told = (text for fit in fits for text in (*fit.notes, *fit.misses))
        if self.differs(1) and any(map(_METRES.search, told)):
            warn(f"those {self._advice}")

    @property
    def _advice(self) -> str:
        return f"metres are at the database's size. Multiply by {self.scale:.3g} for your body."


SAME_BODY = Sizing()


def on_body(fits: Sequence[Fit], scale: float) -> list[Fit]:
    """The figures of a body `scale` times as large as the database's."""
    return [
        replace(fit, error=fit.error * scale, worst=fit.worst * scale)
        if fit.name != "seams" and UNITS.get(fit.unit, "?")[0] in ("m", "m/s")
        else fit
        for fit in fits
    ]
