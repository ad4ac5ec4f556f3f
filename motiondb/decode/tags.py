"""The constraint that only frames with certain tags may play."""

from __future__ import annotations

import re

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.constraint import Constraint, Demands, time_ranges
from motiondb.errors import MotiondbError
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Bools
from motiondb.motion import signals
from motiondb.plan.plan import Fit

EDGE_SECONDS = 0.04  # the decoder looks at a few instants of each step, so it keeps this far inside
MOST_WORDS = 200
_OPERATORS = ("and", "or", "not", "(", ")")


class Tags(Constraint):
    """Play only frames whose tags fit an expression such as "walk and not (stop or turn)".

    `not` binds tightest, then `and`. Two tags side by side must both hold.
    """

    def __init__(self, expression: str) -> None:
        self.expression = " ".join(expression.split())
        self._words = re.findall(r"[()]|[^\s(),]+", expression.lower())
        if len(self._words) > MOST_WORDS:
            raise MotiondbError(f"the tags are over {MOST_WORDS} words long. Give fewer.")

    def frames(self, db: Database) -> Bools:
        """Which frames of the database fit."""
        words = self._words[::-1]

        def either() -> Bools:
            found = both()
            while words[-1:] == ["or"]:
                words.pop()
                found = found | both()
            return found

        def both() -> Bools:
            found = one()
            while words and words[-1] not in ("or", ")"):
                if words[-1] == "and":
                    words.pop()
                found = found & one()
            return found

        def one() -> Bools:
            word = words.pop() if words else ")"
            if word == "not":
                return ~one()
            if word == "(":
                found = either()
                if words:
                    words.pop()
                    return found
            if word in _OPERATORS:
                raise malformed
            return db.tagged(word)

        malformed = MotiondbError(
            f"the tags '{self.expression}' lack a word or a bracket. "
            'Write them like "walk and not (stop or turn)".'
        )
        found = either()
        if words:
            raise malformed
        return found

    def demands(self, db: Database) -> Demands:
        fitting, margin = self.frames(db), round(EDGE_SECONDS * db.fps)
        outside = np.concatenate(
            [signals.widened(~fitting[c.start : c.stop], margin) for c in db.clips]
        )
        if not signals.lasting(~outside & db.sound, db.graph.segment_frames + 1).any():
            cause = f"no stretch of the capture fits the tags '{self.expression}'."
            raise MotiondbError(f"{cause} `motiondb info` lists the tags and their lengths.")
        return Demands(allowed=~outside)

    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        if result.plan is None:
            return []
        plan = result.plan
        played = [
            plan.locate(piece) + piece.timing(db.fps, plan.step_seconds)[0][:-1]
            for piece in plan.pieces
        ]
        outside = ~self.frames(db).take(np.rint(np.concatenate(played)).astype(int), mode="clip")
        miss = (
            f"at {time_ranges(signals.runs(outside), db.fps)} frames outside '{self.expression}' "
            "play, as those within it do not lead on to each other."
        )
        share = 100 * float(outside.mean())
        return [Fit("tags", "% of frames", share, share, (miss,) if share else ())]
