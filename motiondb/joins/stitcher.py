"""`stitch`: from a plan or from pieces of motion to one motion."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from motiondb.errors import MotiondbError, require_between, suggestion
from motiondb.formats.motion_files import load
from motiondb.joins.excerpts import Excerpt, read_excerpt, spans_of
from motiondb.joins.finishing import feet_to_plant, finished
from motiondb.joins.footing import followed
from motiondb.joins.playing import play
from motiondb.joins.spans import Span
from motiondb.joins.splice import splice
from motiondb.joins.stitched import Stitched
from motiondb.motion import ground, signals
from motiondb.motion.motion import Motion
from motiondb.plan.plan import LIVE, METHODS, JoinSettings, Plan
from motiondb.plan.plan_file import load_plan

Stitchable = Plan | Excerpt | Motion | str | os.PathLike[str]


_READY: WeakKeyDictionary[Plan, Motion] = WeakKeyDictionary()


def keep_ready(plan: Plan, motion: Motion) -> None:
    """Spare the next `stitch` of this very plan its work. Neither can change, and one is kept."""
    _READY.clear()
    _READY[plan] = motion


def stitch(
    *pieces: Stitchable,
    method: str | None = None,
    window_seconds: float | None = None,
    trim_seconds: float = 0.5,
    foot_planting: bool | None = None,
    loop: bool = False,
) -> Motion:
    """Join pieces into one motion, with the first one's skeleton, rate and placement.

    A piece is a Plan, a Motion (kept whole), an Excerpt, or the name of a plan, of a motion file or
    of a range like "walk.bvh@20:240". An open end may move by `trim_seconds` to the best join.
    `method` is wavelet, crossfade, inertialize or cut. A join reaches `window_seconds` to each
    side of its seam. What is not given is as the plan says, or else wavelet, 0.4 s and planting.
    A `loop` ends on its first pose, and its open ends go to the best cycle.
    """
    given = {"method": method, "window_seconds": window_seconds, "foot_planting": foot_planting}
    plain = set(given.values()) == {None} and not loop and 0 <= trim_seconds <= 10
    lone = pieces[0] if plain and len(pieces) == 1 else None
    if isinstance(lone, Plan) and (ready := _READY.pop(lone, None)) is not None:
        return ready
    return stitch_explained(pieces, trim_seconds=trim_seconds, loop=loop, **given).motion


def stitch_explained(
    pieces: Sequence[Stitchable],
    *,
    trim_seconds: float = 0.5,
    loop: bool = False,
    **settings: str | float | None,
) -> Stitched:
    """As `stitch`, with the plain cut and the sources beside the result."""
    require_between("the trim", trim_seconds, 0, 10, "seconds")
    given: dict[str, Any] = {name: value for name, value in settings.items() if value is not None}
    joins = JoinSettings(**given)
    if joins.method == LIVE:
        raise MotiondbError(f"only a plan from `match` is {LIVE}. {suggestion(LIVE, METHODS)}")
    if not pieces:
        raise MotiondbError("there is nothing to stitch. Give a plan or at least one piece.")
    opened = list(map(_opened, pieces))
    if len(opened) == 1 and isinstance(plan := opened[0], Plan):
        result, ends = play(plan, replace(plan.joins, **given)), (False, False)
        if plan.joins.method != LIVE:
            joins = replace(plan.joins, planting=0.0, **given)  # its own slide is out already
    else:
        excerpts = excerpts_of(opened, **given)
        ends = excerpts[0].start is None, excerpts[-1].stop is None
        searching = loop and len(excerpts) == 1 and any(ends)
        result = _joined(spans_of(excerpts, trim_seconds, quiet=searching), joins)
    if not loop:
        return result
    from motiondb.joins.loops import looped

    return looped(
        result, open_start=ends[0], open_stop=ends[1], joins=joins, trim_seconds=trim_seconds
    )


def _joined(spans: Sequence[Span], joins: JoinSettings) -> Stitched:
    spliced, first = splice(spans, joins), spans[0].take
    feet = feet_to_plant(spliced, joins)
    spliced = replace(spliced, steps=followed(spliced, feet))
    track = ground.integrate(
        spliced.steps[:-1], signals.interpolate(first.track, spans[0].frames[:1])[0]
    )
    return finished(spans, spliced, feet, track, first.floor, joins)


def excerpts_of(pieces: Sequence[Stitchable], **settings: Any) -> list[Excerpt]:
    """A plan is played, with these settings in place of its own."""
    excerpts = []
    for number, piece in enumerate(map(_opened, pieces), 1):
        if isinstance(piece, Plan):
            piece = play(piece, replace(piece.joins, **settings)).motion
        if isinstance(piece, Motion):
            piece = Excerpt(piece, 0, len(piece), f"piece {number}")
        excerpts.append(piece)
    return excerpts


def read_piece(name: str | os.PathLike[str]) -> Plan | Excerpt:
    """From the name of a plan, of a motion file, or of a range like "walk.bvh@20:240"."""
    text = os.fspath(name)
    return load_plan(text) if text.lower().endswith(".json") else read_excerpt(text, load)


def motion_of(piece: Plan | Excerpt | Motion) -> Motion:
    """A piece alone: an excerpt's frames are as they were captured."""
    if isinstance(piece, Excerpt):
        return piece.motion[piece.frames]
    return stitch(piece) if isinstance(piece, Plan) else piece


def _opened(piece: Stitchable) -> Plan | Excerpt | Motion:
    if not isinstance(piece, Plan | Excerpt | Motion | str | os.PathLike):
        raise MotiondbError(f"a {type(piece).__name__} is no piece. Give each as its own argument.")
    return read_piece(piece) if isinstance(piece, str | os.PathLike) else piece
