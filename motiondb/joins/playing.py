"""Playing a plan: its pieces joined, and displaced onto what it must hit."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.joins import displacing
from motiondb.joins.finishing import feet_to_plant, finished
from motiondb.joins.footing import Foot, followed
from motiondb.joins.marking import track_of
from motiondb.joins.nudging import nudge
from motiondb.joins.spans import Span, Stored
from motiondb.joins.splice import Spliced, splice
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Bools, Floats
from motiondb.motion import signals
from motiondb.motion.labels import Labels
from motiondb.motion.resample import require_room
from motiondb.motion.take import Take
from motiondb.plan.plan import LIVE, JoinSettings, Piece, Plan

HEIGHT_SECONDS = 0.14  # shorter than a pose's easing, so that the steps around it stay planted
LIFTED_METRES = (0.03, 0.08)  # a resting foot that a key lifts by this much no longer rests


def play(plan: Plan, joins: JoinSettings) -> Stitched:
    db = plan.database
    seconds = sum((piece.stop - piece.start) / np.mean(piece.tempo) for piece in plan.pieces)
    require_room(seconds * db.fps, len(db.skeleton))
    others = {insert.name: insert.opened(db) for insert in plan.inserts}
    earlier = plan.earlier and as_source(play(plan.earlier, plan.earlier.joins))

    def span_of(piece: Piece) -> Span:
        if piece.origin == "database":
            return _captured(plan, piece, joins)
        source = earlier if piece.origin == "earlier" and earlier else others[piece.source]
        return _inserted(plan, piece, *source)

    spans = list(map(span_of, plan.pieces))
    if LIVE in (joins.method, plan.joins.method) or any(piece.push for piece in plan.pieces):
        from motiondb.joins.live.replay import replay

        return replay(plan, spans, joins)
    spliced = splice(spans, joins)
    frames, kept = np.arange(len(spliced.poses)), spliced.kept
    keys = {pose.frame(db.fps, len(frames)): others[pose.name][0].poses for pose in plan.poses}
    keyed = np.isin(frames, list(keys))
    nudge(spliced.poses, plan.curves, plan.nudge_degrees, kept)
    eased = spliced.eased | signals.widened(keyed, round(3 * displacing.EASING_SECONDS * db.fps))
    displacing.pose(spliced.poses, keys, kept)
    spliced = replace(spliced, eased=eased)

    feet = [_at_new_heights(foot, spliced, keyed) for foot in feet_to_plant(spliced, joins)]
    steps = followed(spliced, feet)
    steps[kept] = spliced.steps[kept]
    track, steps = track_of(plan, replace(spliced, steps=steps))
    spliced = replace(spliced, steps=steps)
    result = finished(spans, spliced, feet, track, plan.floor, joins, ~kept & ~keyed)
    if plan.reaches or (plan.fit and plan.curves):
        from motiondb.joins.fit_targets import fitted

        result = fitted(plan, result, kept | keyed)
    return replace(result, plan=plan)


def as_source(result: Stitched) -> tuple[Take, Labels]:
    assert result.motion.labels is not None
    return result.take(), result.motion.labels


def _captured(plan: Plan, piece: Piece, joins: JoinSettings) -> Span:
    db, start = plan.database, plan.locate(piece)
    offsets, steer = piece.timing(db.fps, plan.step_seconds)
    frames, clip = start + offsets, db.clips[db.clip_numbers[int(start)]]
    # Context is the sound capture around the piece.
    margin = round(2 * (joins.window_seconds + 0.5) * db.fps)
    low, last = max(int(start) - margin, clip.start), min(int(frames[-2]), clip.stop - 1)
    low += int(np.flatnonzero(~db.sound[low : int(start)]).max(initial=-1)) + 1
    high = min(int(db.graph.limits[last]), last + margin) + 1
    seconds, labels = (piece.start, piece.stop), clip.labels(frames[:-1], db.fps)
    return Span(Stored(db, low, high), frames - low, steer, clip.label, seconds, labels, piece.kept)


def _inserted(plan: Plan, piece: Piece, take: Take, labels: Labels) -> Span:
    fps = take.poses.fps
    if piece.stop * fps > len(take) + 1 and len(take) > 1:  # a single pose is held
        cause = f"'{piece.source}' lasts {len(take) / fps:.3f} s."
        raise MotiondbError(f"{cause} Keep its piece's start and stop within that.")
    offsets, steer = piece.timing(fps, plan.step_seconds)
    frames, seconds = round(piece.start * fps) + offsets, (piece.start, piece.stop)
    return Span(take, frames, steer, piece.source, seconds, labels.at(frames[:-1]), piece.kept)


def _at_new_heights(foot: Foot, spliced: Spliced, keyed: Bools) -> Foot:
    """Near a frame that must stay, planting must not pull a foot to its captured height."""
    held = (keyed | signals.widened(spliced.kept, 1)) & ~spliced.kept
    if not held.any():
        return foot
    rise: Floats = spliced.poses.motion().places_of(foot.joints)[..., 1] - foot.heights
    room = np.maximum(foot.heights - signals.percentile(foot.heights, 10), 0)
    rise, sunk = (
        displacing.spread(own, held, spliced.poses.fps, HEIGHT_SECONDS)
        for own in (rise, np.minimum(rise + room, 0))
    )
    rise = np.maximum(rise, np.minimum(sunk, 0) - room) * ~spliced.kept[:, None]
    lifted = signals.ease((rise.min(axis=1) - LIFTED_METRES[0]) / np.ptp(LIFTED_METRES))
    return replace(foot, heights=foot.heights + rise, contact=foot.contact * (1 - lifted))
