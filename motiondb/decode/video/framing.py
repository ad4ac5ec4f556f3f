"""The camera in a result's own world, and how far the result is from the marks in it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from motiondb.decode.fits import cut_short, time_ranges
from motiondb.decode.video.marks import middle
from motiondb.decode.video.reconstruction import Reconstruction
from motiondb.decode.video.timelines import between, blurred, spaced
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Bools, Floats
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.plan.plan import Fit
from motiondb.plan.view import View

DRIFT_SECONDS = 0.3  # shorter holds the result closer to the person, and lets its feet swim
ROW_SECONDS = 0.09  # the least between the origins that a view keeps
# For an adult, in metres: a joint this far off counts half in placing the result, and a limb whose
# joints are this far off on average is missed.
STRAY_METRES, MISS_METRES = 0.08, 0.2
MISS_SECONDS = 0.3


def view_of(result: Stitched, found: Reconstruction) -> View:
    """The one camera in which `result` is most like the marks, with a slow drift to keep it so."""
    evidence, places = found.evidence, _at_key_frames(result, found)
    used = _covered(result, found)
    times, marks, places = found.times[used], evidence.marks[used], places[used]
    headings = np.interp(
        times * result.motion.fps, np.arange(len(result.track)), result.track[:, 2]
    )
    yaw = 180 + np.degrees(np.angle(np.exp(1j * (headings - evidence.headings[used])).sum()))
    view = View(round(float(yaw), 2), found.view.pitch, found.view.pixels_per_metre)
    misses = marks.points * [1, -1] - view.project(places)
    weights = sure = marks.confidence * evidence.figure.trust
    stray = STRAY_METRES * evidence.size * view.pixels_per_metre
    for _ in range(3):
        apart = rot.length(misses - middle(misses, weights)[:, None])
        weights = sure / (1 + (apart / stray) ** 2)
    shares = sure.sum(axis=1) / sure.sum(axis=1).max()
    origins = blurred(times, middle(misses, weights), shares, DRIFT_SECONDS)
    rows = np.union1d(spaced(times, ROW_SECONDS, 0 * times), [len(times) - 1])
    decimals = max(round(4 - np.log10(view.pixels_per_metre)), 0)
    own = origins[rows].round(decimals).tolist()
    return replace(view, times=tuple(times[rows].tolist()), origins=tuple(map(tuple, own)))


def keypoint_fit(result: Stitched, found: Reconstruction, view: View) -> Fit:
    """The distance in the picture from each mark to its joint, in cm at the body."""
    evidence, fps, times = found.evidence, result.motion.fps, found.times
    figure, marks = evidence.figure, evidence.marks
    seen = view.project(_at_key_frames(result, found), times)
    apart = rot.length(seen - marks.points * [1, -1]) / view.pixels_per_metre
    weights = marks.confidence * _covered(result, found)[:, None]

    def when(frames: Bools) -> str:
        ends = ((times[start], times[stop - 1]) for start, stop in signals.runs(frames))
        return time_ranges(((round(a * fps), round(b * fps)) for a, b in ends), fps)

    last = times[marks.confidence.any(axis=1)][-1]
    misses = cut_short("the keypoints go on", last, result.motion)
    remedy = "" if result.plan and result.plan.fit else " --fit bends the capture onto them."
    spans = np.gradient(times) if len(times) > 1 else np.full(1, np.inf)
    for limb in range(len(figure.groups)):
        own = figure.limbs == limb
        errors = middle(apart[:, own, None], weights[:, own])[:, 0]
        far = (errors > MISS_METRES * evidence.size) & (weights[:, own].sum(axis=1) >= 0.5)
        for start, stop in signals.runs(far):
            far[start:stop] = spans[start:stop].sum() >= MISS_SECONDS
        if far.any():
            worst = figure.names[int(((apart * weights)[far] * own).max(axis=0).argmax())]
            misses.append(
                f"at {when(far)} {worst} and the joints beside it are up to "
                f"{100 * errors[far].max():.0f} cm from their keypoints: the capture has no such "
                f"movement, or cannot reach it in time.{remedy}"
            )
    notes = [f"left and right were swapped at {when(found.swapped)}, and have been put back."]
    error = float((apart * weights).sum() / max(weights.sum(), 1e-12))
    worst_error = float(middle(apart[..., None], weights).max())
    told = tuple(notes) if found.swapped.any() else ()
    return Fit("keypoints", "cm", 100 * error, 100 * worst_error, tuple(misses), told)


def _at_key_frames(result: Stitched, found: Reconstruction) -> Floats:
    motion = result.motion
    places = motion.places_of(list(found.evidence.figure.joints))
    return between(found.times, np.arange(len(motion)) / motion.fps, places)


def _covered(result: Stitched, found: Reconstruction) -> Bools:
    """The key frames with marks that the result lasts until, or else the first."""
    marked = found.evidence.marks.confidence.any(axis=1)
    return marked & (found.times <= max(result.motion.seconds, found.times[marked][0]))
