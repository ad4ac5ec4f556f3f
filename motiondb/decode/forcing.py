"""Where the root had to be bent so far that it shows, and what the capture lacks there."""

from __future__ import annotations

import numpy as np

from motiondb.database.coverage import lacking
from motiondb.database.database import Database
from motiondb.decode.fits import time_ranges
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot

FORCED_TURN = np.radians(120)  # a second, beyond what was captured
FORCED_SPEED = 0.35  # m/s, likewise
STANDING_SHARE = 0.15  # of those, for a body that has no steps to hide it in


def forced(result: Stitched, db: Database, frames: slice = slice(None)) -> list[str]:
    if len(result.track) < 2:
        return []
    own = result.spliced.steps[:-1]
    added: Floats = (ground.steps_of(result.track) - own) * db.fps
    added = signals.smooth(added, 0.15 * db.fps, level_ends=True)
    stepping = signals.ease((rot.length(own[:, :2]) + 0.3 * np.abs(own[:, 2])) * db.fps / 0.4)
    leeway = np.full(len(added), np.inf)
    leeway[frames] = (STANDING_SHARE + (1 - STANDING_SHARE) * stepping)[frames]
    misses = []
    if turned := signals.runs(np.abs(added[:, 2]) > FORCED_TURN * leeway):
        most = np.degrees(max(np.abs(added[a:b, 2]).max() for a, b in turned))
        misses.append(
            f"at {time_ranges(turned, db.fps)} the way turns more sharply than the capture at that "
            f"pace, so the body is turned by up to {most:.0f} degrees/s more than it "
            f"stepped{lack(result, db, turned)}."
        )
    if pushed := signals.runs(rot.length(added[:, :2]) > FORCED_SPEED * leeway):
        misses.append(
            f"at {time_ranges(pushed, db.fps)} no captured steps fit the way, so the body is "
            f"pushed along it and the feet may slide{lack(result, db, pushed)}."
        )
    return misses


def lack(
    result: Stitched, db: Database, ranges: list[tuple[int, int]], track: Floats | None = None
) -> str:
    """An ending like ": the capture has no walking backwards", for the longest of these ranges."""
    start, stop = max(ranges, key=lambda ends: ends[1] - ends[0])
    pace = ground.velocities(result.track if track is None else track, db.fps)
    reach = round(0.2 * db.fps)
    words = lacking(db, pace[max(start - reach, 0) : stop + reach])
    return f": the capture has {words}" if words else ""
