"""`match`: a whole run of a Matcher, as a plan."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from motiondb.control.arguments import require_database
from motiondb.control.decisions import Decision
from motiondb.control.handling import Handling, Intent
from motiondb.control.matcher import Matcher
from motiondb.control.mind import ACTION, REASONS, START
from motiondb.control.troupe import Troupe
from motiondb.database.database import Database
from motiondb.decode.assessing import assess
from motiondb.decode.sizing import SAME_BODY, Sizing
from motiondb.errors import MotiondbError, require_type
from motiondb.files import PathLike
from motiondb.joins.live.cast import RESTING, Posed, measures_of
from motiondb.joins.playing import play
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats
from motiondb.motion.labels import Labels
from motiondb.motion.resample import require_room
from motiondb.plan.inserts import Insert
from motiondb.plan.plan import Piece, Plan
from motiondb.plan.stick import Stick
from motiondb.progress import tell

REST_NAME = "rest pose"
TOLD_FRAMES = 1000  # between two reports of progress

_Value = TypeVar("_Value")


@dataclass(frozen=True, eq=False)
class Matched(Stitched):
    """A run, with each of its searches if they were asked for."""

    decisions: Sequence[Decision] = ()


def match(
    db: Database,
    stick: Stick,
    *,
    handling: Handling | None = None,
    skeleton: PathLike | None = None,
    rig: PathLike | None = None,
) -> Plan:
    """The plan of a Matcher that is steered by `stick` from the origin, at the database's rate.

    `stitch` of the plan gives the very poses that the Matcher did. `skeleton` and `rig` are as in
    `query`.
    """
    require_database(db)
    plan = match_explained(db, stick, handling, sizing=Sizing.read(db, skeleton, rig)).plan
    assert plan is not None
    return plan


def match_explained(
    db: Database,
    stick: Stick,
    handling: Handling | None = None,
    *,
    tags: str | None = None,
    sizing: Sizing = SAME_BODY,
    explain: bool = False,
) -> Matched:
    """`tags` are for the rows that have none."""
    require_type(stick, Stick, "Read one with motiondb.Stick.read.")
    stick = stick if sizing.scale == 1 else stick.scaled(1 / sizing.scale)
    space, rows = db.skeleton.space, stick.rows_at(db.fps).tolist()
    stick.require_axes(space.up, space.ground_axes)
    require_room(len(rows), len(db.skeleton))
    _check_words(Matcher(db, tags=tags, handling=handling)._troupe, stick)
    if tags:
        stick = replace(
            stick, tags=tuple(own or tags for own in stick.tags or [""] * len(stick.times))
        )
    intents = _intents(stick, tags)
    facing = _first_facing(db, intents[rows[0]])
    matcher = Matcher(db, facing=facing, tags=intents[rows[0]].tags, handling=handling)
    troupe = matcher._troupe
    mind, root = troupe.minds[0], troupe.cast.roots[0]
    commands = np.zeros((len(rows), 4))
    cuts = [(0, float(root["frame"]), REASONS[START])]
    decisions, searches, pressed, waiting = [matcher.explain()], 0, 0, list[str]()
    posed, held = Posed.room_for(1, len(db.skeleton)), None
    for frame, row in enumerate(rows):
        if not frame % TOLD_FRAMES:
            tell("Matching", frame, len(rows))
        waiting += filter(None, (stick.actions or ())[pressed : row + 1])
        pressed = row + 1
        # Each action is pressed for one step, when the one before has begun.
        free = waiting and mind["pending"] < 0 and mind["pressed"] < 0
        intent = replace(intents[row], action=waiting.pop(0)) if free else intents[row]
        if intent is not held:
            matcher._aim(held := intent)
        troupe.step_into(posed, 1 / db.fps)
        push = complex(root["push"])
        commands[frame] = root["tempo"], round(math.degrees(root["steer"]), 2), push.imag, push.real
        if mind["searches"] > searches and frame + 1 < len(rows):
            searches, reason = mind["searches"], REASONS[mind["reason"]]
            if mind["reason"] == ACTION:
                reason += f" {troupe.shelf.keys[mind['choice'] // 2].text}"
            if mind["jumped"]:
                cuts.append((frame + 1, float(root["frame"]), reason))
            if explain:
                decisions.append(matcher.explain())

    tell("Matching", len(rows), len(rows))
    ends = pairwise([*(cut[0] for cut in cuts), len(rows)])
    pieces = [_piece(db, *cut[1:], commands[a:b]) for cut, (a, b) in zip(cuts, ends, strict=True)]
    rest = Insert.of(REST_NAME, troupe.shelf.everyday.rest, Labels.of_clip(REST_NAME, np.zeros(1)))
    plan = Plan(
        db,
        tuple(pieces),
        db.fps,
        db.floor,
        1 / db.fps,
        facing=facing,
        joins=troupe.handling.joins,
        inserts=(rest,) * any(piece.origin == "insert" for piece in pieces),
        scale=sizing.scale,
        stick=stick,
        legs=measures_of(troupe.stock.legs),
    )
    result = play(plan, plan.joins)
    plan = replace(plan, fits=assess(result, []))
    sizing.explain(plan.fits)
    parts: dict[str, Any] = {field.name: getattr(result, field.name) for field in fields(result)}
    return replace(Matched(**parts), plan=plan, decisions=decisions if explain else ())


def _intents(stick: Stick, tags: str | None) -> list[Intent]:
    """One for each row, and last the one that holds before the first."""
    nothing = [None] * len(stick.times)
    own = list(map(Intent, stick.velocities, stick.facings or nothing, stick.tags or nothing))
    return [*own, Intent(tags=tags)]


def _first_facing(db: Database, intent: Intent) -> float:
    """The way that is asked for at time 0, so that the run does not begin with a turn."""
    if intent.facing is not None:
        return intent.facing
    x, z = np.array(intent.velocity) @ db.skeleton.space.ground_matrix
    return round(math.degrees(math.atan2(x, z + 0.0)), 3) + 0.0


def _check_words(troupe: Troupe, stick: Stick) -> None:
    """Refuse a bad tag at its row, and before the run."""
    for texts, action in ((stick.tags, False), (stick.actions, True)):
        for text in filter(None, dict.fromkeys((texts or ())[:-1])):
            try:
                troupe.row_of(text, action=action)
            except MotiondbError as error:
                raise stick.error(str(error), (texts or ()).index(text)) from None


def _piece(db: Database, frame: float, reason: str, commands: Floats) -> Piece:
    tempo, steer = (_shortened(values.tolist()) for values in commands.T[:2] + 0.0)
    push = (
        _shortened(list(map(tuple, (commands[:, 2:] + 0.0).tolist())))
        if commands[:, 2:].any()
        else ()
    )
    seconds = float(commands[:, 0].sum()) / db.fps
    piece = Piece(
        REST_NAME, 0.0, round(seconds, 6), tempo=tempo, steer=steer, push=push, reason=reason
    )
    if frame == RESTING:
        return replace(piece, origin="insert")
    clip = db.clips[db.clip_numbers[int(frame)]]
    start = clip.first_second + (frame - clip.start) / db.fps
    return replace(
        piece,
        source=clip.source,
        start=round(start, 6),
        stop=round(start + seconds, 6),
        mirrored=clip.mirrored,
        sha256=clip.sha256,
    )


def _shortened(values: list[_Value]) -> tuple[_Value, ...]:
    """A piece's last value holds on, so its repeats are left out."""
    while len(values) > 1 and values[-1] == values[-2]:
        values.pop()
    return tuple(values)
