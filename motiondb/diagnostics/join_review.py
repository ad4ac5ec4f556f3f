"""Each join of a result, judged as an animator would see it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.decode.assessing import ROUGH_METRES
from motiondb.diagnostics.measures import SPAN_SECONDS, SeamQuality, acceleration, seam_quality
from motiondb.joins.stitched import Stitched
from motiondb.motion import signals
from motiondb.motion.rig import body_size

# For an adult, what is taken to show. Lower limits flag more joins that look well.
SLIDE_CM = 6.0
JOLT_SHARE, JOLT = 0.75, 5.0  # beyond the capture's own peak: a share of it, and at least in m/s²
DOUBTFUL = 0.7  # of any limit
CONTEXT_SECONDS = 0.5  # to each side: takes in a footfall
VERDICTS = ("clean", "may show", "rough")


@dataclass(frozen=True)
class Join:
    """`severity` is its worst fault as a share of what would show, and `faults` are in words."""

    quality: SeamQuality
    probability: float | None
    captured_peak: float  # m/s², of the sources near the seam
    severity: float
    faults: tuple[str, ...]

    @property
    def grade(self) -> int:
        """Into VERDICTS."""
        return (self.severity >= DOUBTFUL) + (self.severity >= 1)


def joins_worst_first(result: Stitched) -> list[Join]:
    if not result.seams:
        return []
    motion = result.motion
    size, reach = body_size(motion.skeleton, motion), round(CONTEXT_SECONDS * motion.fps) + 1
    # Away from its spikes, the plain cut is the capture.
    seams = np.isin(np.arange(len(motion)), result.seams)
    spikes = signals.widened(seams, round(SPAN_SECONDS * motion.fps) + 2)
    captured = np.where(spikes, 0, acceleration(result.cut))
    chances = [piece.probability for piece in result.plan.pieces[1:]] if result.plan else []
    joins = []
    for number, quality in enumerate(seam_quality(result)):
        usual = float(captured[max(quality.frame - reach, 0) : quality.frame + reach].max())
        jolt = (quality.peak_acceleration - usual) / max(JOLT_SHARE * usual, JOLT * size)
        shares = {
            "The two poses are unlike, so the body drifts from one into the other.": (
                quality.distance_cm / (100 * ROUGH_METRES * size)
            ),
            "A foot slides while it bears weight.": quality.slide_cm / (SLIDE_CM * size),
            "The body jolts harder than anywhere in the capture nearby.": jolt,
        }
        ranked = sorted(shares, key=lambda fault: -shares[fault])
        faults = tuple(fault for fault in ranked if shares[fault] >= DOUBTFUL)
        chance = chances[number] if chances else None
        joins.append(Join(quality, chance, usual, float(shares[ranked[0]]), faults))
    return sorted(joins, key=lambda join: -join.severity)
