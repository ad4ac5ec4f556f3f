"""Review: a plan as it is stitched, with where its pieces play and how good each seam is."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from motiondb.database.clip_motions import sample_of
from motiondb.diagnostics.join_review import VERDICTS, joins_worst_first
from motiondb.errors import MotiondbError, require_between
from motiondb.files import SCENE_SUFFIXES, PathLike, clip_stem
from motiondb.formats.export import Export
from motiondb.joins.stitcher import stitch_explained
from motiondb.kernels import Floats
from motiondb.motion.labelling import footsteps, labelled
from motiondb.plan.plan import METHODS, Plan


@dataclass(frozen=True)
class Seam:
    """How good the seam at `seconds` of a result is.

    `grade` is into `Review.VERDICTS`. `jolt` is the m/s² beyond the capture's own nearby.
    """

    seconds: float
    grade: int
    gap_cm: float
    slide_cm: float
    jolt: float
    faults: tuple[str, ...]


class Review:
    """A plan's `motion`, stitched by one of `METHODS`. Its `method` and `plan` record which."""

    METHODS, VERDICTS = METHODS, VERDICTS

    def __init__(self, plan: Plan, *, method: str | None = None) -> None:
        self._stitched = stitch_explained([plan], method=method)
        self.method = method or plan.joins.method
        self.plan = replace(plan, joins=replace(plan.joins, method=self.method))
        self.motion = self._stitched.motion

    @cached_property
    def seams(self) -> list[Seam]:
        """Each seam between two pieces, the worst first."""
        return [
            Seam(
                join.quality.seconds,
                join.grade,
                join.quality.distance_cm,
                join.quality.slide_cm,
                max(join.quality.peak_acceleration - join.captured_peak, 0),
                join.faults,
            )
            for join in joins_worst_first(self._stitched)
        ]

    @cached_property
    def played(self) -> list[tuple[float, float, str]]:
        """For each piece: the seconds of the result at which it starts and stops, and its name."""
        fps = self.motion.fps
        return [
            (
                own.start / fps,
                own.stop / fps,
                clip_stem(piece.source) + " (mirrored)" * piece.mirrored,
            )
            for piece, own in zip(self.plan.pieces, self._stitched.played, strict=False)
        ]

    @cached_property
    def footprints(self) -> Floats:
        """(steps, 3): where an ankle is in metres, midway through each of its rests."""
        steps = footsteps(self.motion, labelled(self.motion))
        places = [self.motion.world_positions[(s.down + s.up - 1) // 2, s.foot] for s in steps]
        return np.reshape(places, (-1, 3))

    def piece_at(self, seconds: float) -> int:
        """The number of the piece that plays at these seconds of the result, from 0."""
        frame = round(seconds * self.motion.fps)
        begun = sum(seam <= frame for seam in self._stitched.seams)
        return min(begun, len(self.plan.pieces) - 1)

    def range_of(self, number: int) -> str:
        """The piece as CLIP@START:STOP in its source's frames, which is what a `Ban` takes."""
        require_between("the piece", number, -len(self.plan.pieces), len(self.plan.pieces) - 1)
        piece, db = self.plan.pieces[number], self.plan.database
        if db is None or piece.origin != "database":
            raise MotiondbError("that piece is not from the database. Choose another.")
        clip = db.clip(piece.source, mirrored=piece.mirrored, sha256=piece.sha256)
        start, stop = round(piece.start * clip.source_fps), round(piece.stop * clip.source_fps)
        if clip.cycle and stop > clip.source_frames:  # it goes round, which no range can say
            return clip.source
        return f"{clip.source}@{start}:{max(stop, start + 1)}"

    def save(self, path: PathLike) -> None:
        """Write the motion as `motiondb query` does, with any mannequin bound for the database."""
        path, db, export = Path(path), self.plan.database, Export()
        like = sample_of(db) if db is not None and path.suffix.lower() in SCENE_SUFFIXES else None
        export.write({path.stem: export.prepared(self.motion)}, path, like)
