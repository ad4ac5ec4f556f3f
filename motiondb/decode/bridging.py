"""`bridge`: captured motion between pieces that are too unlike to be joined."""

from __future__ import annotations

from dataclasses import replace

from motiondb.database.database import Database
from motiondb.decode.keys import Key
from motiondb.decode.querying import query_explained
from motiondb.joins.excerpts import Excerpt
from motiondb.joins.stitcher import Stitchable, excerpts_of, stitch_explained
from motiondb.motion.rig import body_size

NEAR_METRES = 0.1  # for an adult: between the states at a seam that a join alone can mend
END_SECONDS = 0.5  # of each piece, for the query to meet


def bridge(db: Database, *pieces: Stitchable, trim_seconds: float = 0.5) -> list[Excerpt]:
    """The pieces for `stitch`, with motion from `db` between any two that are far apart."""
    excerpts = excerpts_of(pieces)
    bridged = excerpts[:1]
    for number, second in enumerate(excerpts[1:], 1):
        plain = stitch_explained([bridged[-1], second], trim_seconds=trim_seconds, method="cut")
        if plain.seam_distances[0] > NEAR_METRES * body_size(plain.motion.skeleton, plain.motion):
            first = bridged[-1] = replace(bridged[-1], stop=bridged[-1].frames.stop)
            second = replace(second, start=second.frames.start)
            ends = (
                replace(
                    first,
                    start=max(
                        first.frames.start,
                        first.frames.stop - round(END_SECONDS * first.motion.fps),
                    ),
                ),
                replace(
                    second,
                    stop=min(
                        second.frames.stop,
                        second.frames.start + round(END_SECONDS * second.motion.fps),
                    ),
                ),
            )
            keys = [Key(clip=end, name=f"piece {number + at}") for at, end in enumerate(ends)]
            _, result = query_explained(db, keys, seconds=None, greedy=False)
            name = db.path.name if db.path else "the database"
            bridged.append(Excerpt(result.motion, result.seams[0], result.seams[-1], name))
        bridged.append(second)
    return bridged
