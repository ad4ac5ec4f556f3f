"""The pages for a motion and for a stitched result."""

from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure

from motiondb.diagnostics import request_panels, seam_panels, timelines
from motiondb.diagnostics.band_energy import band_levels
from motiondb.diagnostics.landmarks import landmarks_of
from motiondb.diagnostics.measures import seam_quality
from motiondb.diagnostics.page import MISS, RESULT, Page
from motiondb.diagnostics.wording import length_facts, pieces_played
from motiondb.errors import counted
from motiondb.joins.stitched import Stitched
from motiondb.motion.motion import Motion
from motiondb.motion.take import Take

MOST_MISSES = 6
FEWEST_FRAMES = 3  # that have an acceleration
_DOT = "  ·  "


def motion_page(motion: Motion) -> Figure:
    page = Page(
        "Motion", _DOT.join([*length_facts(motion), counted(len(motion.skeleton), "joint")])
    )
    take = Take.of(motion)
    if len(motion) < FEWEST_FRAMES:
        return _still(page, motion, take)
    _track_and_bands(page, motion, take)
    timelines.pace(page, motion, take.track)
    timelines.smoothness(page, motion, None, ())
    timelines.feet(page, motion, take.contacts, ())
    return page.finished()


def result_page(result: Stitched) -> Figure:
    motion, plan, seams, qualities = result.motion, result.plan, result.seams, seam_quality(result)
    facts = [*length_facts(motion), pieces_played(result)]
    if qualities:
        joined = np.median([quality.peak_acceleration for quality in qualities])
        cut = np.median([quality.cut_peak_acceleration for quality in qualities])
        facts.append(
            f"a typical seam peaks at {joined:.0f} m/s², and as a plain cut at {cut:.0f} m/s²"
        )
    page = Page("Stitched motion", _DOT.join(facts if qualities else [*facts, "no seams"]))
    if len(motion) < FEWEST_FRAMES:
        return _still(page, motion, Take.of(motion))
    misses = [miss for fit in (plan.fits if plan else ()) for miss in fit.misses]
    for miss in misses[:MOST_MISSES]:
        page.note(f"Missed: {miss}", MISS)
    if len(misses) > MOST_MISSES:
        page.note(f"And {len(misses) - MOST_MISSES} more, in the plan's fits.", MISS)

    if plan and plan.path:
        request_panels.path(page, result, plan.path)
    elif landmarks_of(result):
        request_panels.targets(page, result)
    if plan and plan.curves:
        request_panels.curves(page, result, plan)
    if plan and plan.stick:
        timelines.stick(page, result, plan.stick)
    timelines.sources(page, result)
    if plan:
        timelines.tempo(page, result, plan)
        timelines.jumps(page, result, plan)
    timelines.smoothness(page, motion, result.cut if seams else None, seams)
    timelines.feet(page, motion, result.spliced.contacts, seams)
    if seams:
        seam_panels.overview(page, result)
    else:
        _track_and_bands(page, motion, Take.of(motion))
    if len(seams) > 1:
        seam_panels.worst(page, result, qualities)
    return page.finished()


def _still(page: Page, motion: Motion, take: Take) -> Figure:
    page.note(
        "This is too short to have a pace, an acceleration or bands. Render it to see the pose."
    )
    (axes,) = page.row(3.0, ("Ground track", "Where it stands, seen from above."))
    request_panels.top_view(axes, motion, take.contacts, ())
    return page.finished()


def _track_and_bands(page: Page, motion: Motion, take: Take) -> None:
    track, bands = page.row(
        3.4,
        ("Ground track", "Seen from above. A smeared footprint is a slide."),
        ("Energy in each wavelet band", "It should fall steadily. A high fine band is jitter."),
        shares=(1.6, 1),
    )
    request_panels.top_view(track, motion, take.contacts, ())
    seam_panels.band_bars(bands, motion.fps, [("motion", RESULT, band_levels(take.poses))])
