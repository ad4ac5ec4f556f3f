"""What the timeline and the panel say of a take."""

from __future__ import annotations

from collections.abc import Sequence

from motiondb.editing import Review, Seam
from motiondb.errors import counted
from motiondb_cli.studio.markup import tag
from motiondb_cli.studio.timeline import Lanes, Span

MOST_NOTES = 4
LEGEND = tag(
    "span",
    " Seams:",
    *(tag("span", word, class_=f"legend grade{at}") for at, word in enumerate(Review.VERDICTS)),
)


def notes_of(take: Review, takes: Sequence[Review], warned: Sequence[str] = ()) -> list[str]:
    """What it misses, and what else solving `warned` of, less the misses of the other `takes`."""
    misses = tuple(miss for own in takes for miss in _misses_of(own))
    others = (note for note in warned if not note.endswith(misses))
    return list(dict.fromkeys([*_misses_of(take), *others]))[:MOST_NOTES]


def _misses_of(take: Review) -> list[str]:
    return [miss for fit in take.plan.fits for miss in fit.misses]


def summary_of(take: Review) -> str:
    worst = f", worst seam: {Review.VERDICTS[take.seams[0].grade]}" if take.seams else ""
    return f"{take.motion.seconds:.1f} s, {counted(len(take.plan.pieces), 'piece')}{worst}"


def lanes_of(take: Review) -> Lanes:
    pieces = [Span(*own, "other" * (number % 2)) for number, own in enumerate(take.played)]
    seams = [
        Span(seam.seconds, seam.seconds, "", f"point grade{seam.grade}", verdict_of(seam))
        for seam in reversed(take.seams)  # the worst on top
    ]
    return [("pieces", pieces), ("seams", seams)]


def verdict_of(seam: Seam) -> str:
    return (
        f"Seam at {seam.seconds:.2f} s: {Review.VERDICTS[seam.grade]}. Pose gap "
        f"{seam.gap_cm:.1f} cm, slide {seam.slide_cm:.1f} cm, jolt {seam.jolt:.0f} m/s². "
        + " ".join(seam.faults)
    ).strip()
