"""From spans to a finished result: spliced, placed, planted and labelled."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motiondb.joins.footing import Foot, captured_feet
from motiondb.joins.planting import plant
from motiondb.joins.spans import Span
from motiondb.joins.splice import Spliced
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Bools, Floats
from motiondb.motion import ground, signals
from motiondb.motion.labelling import contacts_by_name
from motiondb.motion.labels import Labels
from motiondb.plan.plan import JoinSettings

PLANTING_SECONDS = 0.35  # how far beyond a join's window the feet may still be settling


def feet_to_plant(spliced: Spliced, joins: JoinSettings) -> list[Foot]:
    return captured_feet(spliced) if joins.foot_planting and joins.method != "cut" else []


def finished(
    spans: Sequence[Span],
    spliced: Spliced,
    feet: list[Foot],
    track: Floats,
    floor: float,
    joins: JoinSettings,
    free: Bools | None = None,
) -> Stitched:
    """The feet are planted on the `free` frames, or else only around the seams.

    The result is made in the arrays of `spliced.poses`, which are then of no other use.
    """
    carried = tuple(sorted({joint for span in spans for joint in span.source.carried}))
    draft = spliced.poses
    ground.place(draft, track, floor, carried)
    seconds = joins.window_seconds + PLANTING_SECONDS * (bool(feet) and free is None)
    seams = np.zeros(len(draft), bool)
    seams[list(spliced.seams)] = True
    joined = signals.widened(seams, round(seconds * draft.fps))
    plant(draft, feet, track, floor, joined if free is None else free, joins.planting)
    labels = Labels.joined([span.labels for span in spans])
    contacts = contacts_by_name(draft.skeleton, spliced.contacts)
    seam = labels.seam | (joined | spliced.eased) & ~spliced.kept
    labels = replace(labels, seam=seam, contacts=contacts)
    motion = draft.motion().with_labels(labels)
    return Stitched(motion, spans, spliced.without_poses(), track, floor, carried)
