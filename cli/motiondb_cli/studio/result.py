"""Result: one take as it is stitched, with what the timeline and the panel say of it."""

from __future__ import annotations

from functools import cached_property

from motiondb import Piece, Plan
from motiondb.diagnostics.join_review import VERDICTS, Join, joins_worst_first
from motiondb.files import clip_stem
from motiondb.joins.stitcher import stitch_explained
from motiondb_cli.console import counted
from motiondb_cli.studio.markup import tag
from motiondb_cli.studio.timeline import Lanes, Span

LEGEND = tag(
    "span",
    " Seams:",
    *(tag("span", word, class_=f"legend grade{at}") for at, word in enumerate(VERDICTS)),
)


class Result:
    def __init__(self, plan: Plan, method: str | None = None) -> None:
        self.plan, self.method = plan, method or plan.joins.method
        self._stitched = stitch_explained([plan], method=method)
        self.motion = self._stitched.motion

    @cached_property
    def joins(self) -> list[Join]:
        return joins_worst_first(self._stitched)

    @property
    def misses(self) -> list[str]:
        return [miss for fit in self.plan.fits for miss in fit.misses]

    @property
    def summary(self) -> str:
        worst = f", worst seam: {VERDICTS[self.joins[0].grade]}" if self.joins else ""
        return f"{self.motion.seconds:.1f} s, {counted(len(self.plan.pieces), 'piece')}{worst}"

    def piece_at(self, seconds: float) -> int:
        frame = round(seconds * self.motion.fps)
        begun = sum(seam <= frame for seam in self._stitched.seams)
        return min(begun, len(self.plan.pieces) - 1)

    def join_near(self, seconds: float) -> Join | None:
        return min(self.joins, key=lambda join: abs(join.quality.seconds - seconds), default=None)

    def lanes(self) -> Lanes:
        fps, played = self.motion.fps, zip(self.plan.pieces, self._stitched.played, strict=False)
        pieces = [
            Span(own.start / fps, own.stop / fps, name_of(piece), "other" * (number % 2))
            for number, (piece, own) in enumerate(played)
        ]
        seams = [
            Span(at := join.quality.seconds, at, "", f"point grade{join.grade}", verdict_of(join))
            for join in reversed(self.joins)
        ]
        return [("pieces", pieces), ("seams", seams)]


def name_of(piece: Piece) -> str:
    return clip_stem(piece.source) + " (mirrored)" * piece.mirrored


def verdict_of(join: Join) -> str:
    quality = join.quality
    jolt = max(quality.peak_acceleration - join.captured_peak, 0)
    return (
        f"Seam at {quality.seconds:.2f} s: {VERDICTS[join.grade]}. Pose gap "
        f"{quality.distance_cm:.1f} cm, slide {quality.slide_cm:.1f} cm, jolt {jolt:.0f} m/s². "
        + " ".join(join.faults)
    ).strip()
