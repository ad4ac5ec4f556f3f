"""`bridge`: captured motion between pieces that are too unlike to be joined."""

from __future__ import annotations

from dataclasses import replace

from motiondb.database.database import Database
from motiondb.decode.assessing import ROUGH_METRES
from motiondb.decode.keys import Key
from motiondb.decode.querying import Request
from motiondb.decode.search import Manner
from motiondb.errors import (
    MotiondbError,
    first_few,
    held_warnings,
    require_type,
    warn,
)
from motiondb.joins.excerpts import Excerpt
from motiondb.joins.stitcher import Stitchable, excerpts_of, stitch_explained
from motiondb.motion.rig import body_size

NEAR_METRES = 0.1  # for an adult: between the states at a seam that a join alone can mend
END_SECONDS = 0.5  # of each piece, for the query to meet


def bridge(
    db: Database, *pieces: Stitchable, trim_seconds: float = 0.5, loop: bool = False
) -> list[Excerpt]:
    """The pieces for `stitch`, with motion from `db` between any two that are far apart.

    For a `loop`, the last one also leads back to the first.
    """
    require_type(db, Database, "Open one with open_database.")
    if not (excerpts := excerpts_of(pieces)):
        raise MotiondbError("there is nothing to bridge. Give at least one piece.")
    bridged = excerpts[:1]
    for number, second in enumerate([*excerpts[1:], *excerpts[:loop]], 1):
        with held_warnings():  # the pieces' own faults are told when they are stitched
            plain = stitch_explained([bridged[-1], second], trim_seconds=trim_seconds, method="cut")
            size = body_size(plain.motion.skeleton, plain.motion)
            if plain.seam_distances[0] <= NEAR_METRES * size:
                bridged.append(second)
                continue
            first = bridged[-1] = replace(bridged[-1], stop=bridged[-1].frames.stop)
            second = replace(second, start=second.frames.start)
            _, result = Request.of(db, _ends(first, second), None, False).answered(Manner())
        if (apart := result.seam_distances.max()) > ROUGH_METRES * size:
            cause = f"after piece {number}, the database comes no nearer than {100 * apart:.0f} cm"
            warn(f"{cause} to the pose at an end, so the body drifts into it.")
        sources = dict.fromkeys(played.source for played in result.played[1:-1])
        bridged += [
            Bridge(result.motion, result.seams[0], result.seams[-1], first_few([*sources], 3)),
            second,
        ]
    if loop:
        bridged[0] = replace(bridged[0], start=bridged.pop().start)
    return bridged


class Bridge(Excerpt):
    """Its name lists the clips that it is made of."""


def _ends(first: Excerpt, second: Excerpt) -> list[Key]:
    leaving, entering = (round(END_SECONDS * one.motion.fps) for one in (first, second))
    return [
        Key(
            clip=replace(first, start=max(first.frames.start, first.frames.stop - leaving)),
            name="the first piece",
        ),
        Key(
            clip=replace(second, stop=min(second.frames.stop, second.frames.start + entering)),
            name="the second piece",
        ),
    ]
