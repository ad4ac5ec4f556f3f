"""`stitch`: from a plan or from pieces of motion to one motion."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from motiondb.errors import MotiondbError, require_between
from motiondb.formats.motion_files import load
from motiondb.joins.bending import bend
from motiondb.joins.excerpts import Excerpt, read_excerpt, spans_of
from motiondb.joins.footing import Foot, captured_feet, followed
from motiondb.joins.nudging import nudge
from motiondb.joins.planting import plant
from motiondb.joins.splice import Span, Spliced, splice
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.labelling import contacts_by_name
from motiondb.motion.labels import Labels
from motiondb.motion.motion import Motion
from motiondb.motion.resample import require_room
from motiondb.plan.plan import JoinSettings, Piece, Plan
from motiondb.plan.plan_file import load_plan

PLANTING_SECONDS = 0.35  # how far beyond a join's window the feet may still be settling

Stitchable = Plan | Excerpt | Motion | str | os.PathLike[str]


def stitch(
    *pieces: Stitchable,
    method: str | None = None,
    window_seconds: float | None = None,
    trim_seconds: float = 0.5,
    foot_planting: bool | None = None,
) -> Motion:
    """Join pieces into one motion, with the first one's skeleton, rate and placement.

    A piece is a Plan, a Motion (kept whole), an Excerpt, or the name of a plan, of a motion file or
    of a range like "walk.bvh@20:240". An open end may move by `trim_seconds` to the best join.
    `method` is wavelet, crossfade, inertialize or cut. A join reaches `window_seconds` to each
    side of its seam. What is not given is as the plan says, or else wavelet, 0.4 s and planting.
    """
    given = {"method": method, "window_seconds": window_seconds, "foot_planting": foot_planting}
    return stitch_explained(pieces, trim_seconds=trim_seconds, **given).motion


def stitch_explained(
    pieces: Sequence[Stitchable], *, trim_seconds: float = 0.5, **settings: str | float | None
) -> Stitched:
    """As `stitch`, with the plain cut and the sources beside the result."""
    require_between("the trim", trim_seconds, 0, 10, "seconds")
    given: dict[str, Any] = {name: value for name, value in settings.items() if value is not None}
    joins = JoinSettings(**given)
    if not pieces:
        raise MotiondbError("there is nothing to stitch. Give a plan or at least one piece.")
    excerpts = []
    for number, piece in enumerate(map(_opened, pieces), 1):
        if isinstance(piece, Plan):
            result = _stitch_plan(piece, replace(piece.joins, **given))
            if len(pieces) == 1:
                return result
            piece = result.motion
        if isinstance(piece, Motion):
            piece = Excerpt(piece, 0, len(piece), f"piece {number}")
        excerpts.append(piece)
    spans = spans_of(excerpts, trim_seconds)
    (spliced, feet), first = _spliced(spans, joins), spans[0].take
    track = ground.integrate(spliced.steps[:-1], first.at(spans[0].frames[:1]).track[0])
    return _finished(spans, spliced, feet, track, first.floor, joins, everywhere=False)


def _opened(piece: Stitchable) -> Plan | Excerpt | Motion:
    if isinstance(piece, Plan | Excerpt | Motion):
        return piece
    if not isinstance(piece, str | os.PathLike):
        raise MotiondbError(f"a {type(piece).__name__} is no piece. Give each as its own argument.")
    text = os.fspath(piece)
    return load_plan(text) if text.lower().endswith(".json") else read_excerpt(text, load)


def _stitch_plan(plan: Plan, joins: JoinSettings) -> Stitched:
    db = plan.database
    seconds = sum((piece.stop - piece.start) / np.mean(piece.tempo) for piece in plan.pieces)
    require_room(seconds * db.fps, len(db.skeleton))
    spans = [_span(plan, piece, joins) for piece in plan.pieces]
    (spliced, feet), space = _spliced(spans, joins), db.skeleton.space
    spliced = replace(spliced, poses=nudge(spliced.poses, plan.curves, plan.nudge_degrees))
    start = np.append(np.array(plan.place) @ space.ground_matrix, np.radians(plan.facing))
    steered = spliced.steps + np.outer(spliced.steer, [0, 0, 1])
    track = ground.integrate(steered[:-1], start)
    if plan.path is not None:
        guide = plan.path.guide(space)
        end = guide.length if plan.path.reach is None else plan.path.reach
        track = bend(spliced.steps, track, guide, _along(plan, spliced, end), db.fps)
    result = _finished(spans, spliced, feet, track, plan.floor, joins, everywhere=True)
    return replace(result, plan=plan)


def _span(plan: Plan, piece: Piece, joins: JoinSettings) -> Span:
    db, start = plan.database, plan.locate(piece)
    offsets, steer = piece.timing(db.fps, plan.step_seconds)
    frames, clip = start + offsets, db.clips[db.clip_numbers[int(start)]]
    # Context is the sound capture around the piece.
    margin = round(2 * (joins.window_seconds + 0.5) * db.fps)
    low, last = max(int(start) - margin, clip.start), min(int(frames[-2]), clip.stop - 1)
    low += int(np.flatnonzero(~db.sound[low : int(start)]).max(initial=-1)) + 1
    high = min(int(db.graph.limits[last]), last + margin) + 1
    seconds, labels = (piece.start, piece.stop), clip.labels(frames[:-1], db.fps)
    return Span(db.take(low, high), frames - low, steer, clip.label, seconds, labels)


def _along(plan: Plan, spliced: Spliced, end: float) -> Floats:
    """Metres along the path for each frame: as the pieces say, and by distance walked between."""
    walked = np.concatenate([[0], np.cumsum(rot.length(spliced.steps[:-1, :2]) + 1e-6)])
    starts = zip(spliced.seams, plan.pieces[1:], strict=True)
    known = [(walked[frame], piece.along) for frame, piece in starts if piece.along is not None]
    marks, values = np.array([(0, 0), *known, (walked[-1] + 1e-9, end)]).T
    return np.interp(walked, marks, np.minimum(np.maximum.accumulate(values), end))


def _spliced(spans: Sequence[Span], joins: JoinSettings) -> tuple[Spliced, list[Foot]]:
    """The joined spans, and the feet that are to be planted."""
    spliced = splice(spans, joins)
    feet = captured_feet(spliced) if joins.foot_planting and joins.method != "cut" else []
    return replace(spliced, steps=followed(spliced, feet)), feet


def _finished(
    spans: Sequence[Span],
    spliced: Spliced,
    feet: list[Foot],
    track: Floats,
    floor: float,
    joins: JoinSettings,
    *,
    everywhere: bool,
) -> Stitched:
    carried = tuple(sorted({joint for span in spans for joint in span.take.carried}))
    motion = ground.placed(spliced.poses, track, floor, carried)
    # Where planting is everywhere it is no part of a join, and elsewhere it widens the join.
    seconds = joins.window_seconds + PLANTING_SECONDS * (bool(feet) and not everywhere)
    seams = np.isin(np.arange(len(motion)), spliced.seams)
    joined = signals.widened(seams, round(seconds * motion.fps))
    motion = plant(motion, feet, track, floor, joined | everywhere, joins.planting)
    labels = Labels.joined([span.labels for span in spans])
    contacts = contacts_by_name(motion.skeleton, spliced.contacts)
    labels = replace(labels, seam=labels.seam | joined, contacts=contacts)
    return Stitched(motion.with_labels(labels), spans, spliced, track, floor, carried)
