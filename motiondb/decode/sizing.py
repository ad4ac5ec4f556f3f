"""A request for a body of another size than the database's.

Retargeting scales the travel with the body. So the request is first scaled the other way, and a
plan, with its figures, is at the database's size.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from motiondb.database.database import Database
from motiondb.decode.constraint import Constraint
from motiondb.decode.tolerance import UNITS
from motiondb.errors import require_type
from motiondb.files import PathLike
from motiondb.plan.plan import Fit


def scale_for(db: Database, skeleton: PathLike | None, rig: PathLike | None) -> float:
    """How much larger the body in the file `skeleton` is than the database's."""
    require_type(db, Database, "Open one with open_database.")
    if skeleton is None:
        return 1.0
    from motiondb.formats.export import Export

    return Export(skeleton, rig).scale(db.take(0, 1).poses)


def for_database(constraints: Sequence[Constraint], scale: float) -> list[Constraint]:
    """What the database's body must do, for one `scale` times as large to meet the constraints."""
    remedy = "Make one with FollowPath, Key or the like, and give each as its own argument."
    for constraint in constraints:
        require_type(constraint, Constraint, remedy)
    return [one if scale == 1 else one.scaled(1 / scale) for one in constraints]


def on_body(fits: Sequence[Fit], scale: float) -> list[Fit]:
    """The figures of a body `scale` times as large as the database's."""
    return [
        replace(fit, error=fit.error * scale, worst=fit.worst * scale)
        if fit.name != "seams" and UNITS.get(fit.unit, "?")[0] in ("m", "m/s")
        else fit
        for fit in fits
    ]
