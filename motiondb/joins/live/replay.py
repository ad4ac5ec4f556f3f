"""Playing a plan from `match` again: the same jumps and steering through the same player."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.joins.finishing import feet_to_plant, finished
from motiondb.joins.live.cast import (
    PLANE,
    RESTING,
    Cast,
    Posed,
    Records,
    Stock,
    new_cast,
    stock_of,
    with_measures,
)
from motiondb.joins.live.inertia import advance, begin, jump
from motiondb.joins.live.posing import pose
from motiondb.joins.spans import Span
from motiondb.joins.splice import Spliced, end_to_end, splice
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats, dense, lean_kernel
from motiondb.motion import floor_places
from motiondb.motion.contacts import supports
from motiondb.motion.labelling import contacts_by_name
from motiondb.motion.labels import Labels
from motiondb.motion.motion import Motion
from motiondb.plan.plan import LIVE, JoinSettings, Plan
from motiondb.progress import tell

_CHUNK = 2048  # frames for each call of the kernel, between which Ctrl-C is heard


def replay(plan: Plan, spans: Sequence[Span], joins: JoinSettings) -> Stitched:
    """With another method than LIVE, the joins look ahead, and the root goes the same way."""
    db, live = plan.database, joins.method == LIVE
    held = [s.take for s, p in zip(spans, plan.pieces, strict=True) if p.origin != "database"]
    targets = plan.path, plan.curves, plan.marks, plan.poses, plan.reaches, plan.earlier
    if any(targets) or len(plan.inserts) > 1 or any(len(take) > 1 for take in held):
        cause = "a plan from `match` has only pieces of the database, and one pose to rest in."
        raise MotiondbError(f"{cause} To add targets to a part, use `query --from --redo`.")
    stock = stock_of(db, joins, plan.floor, held[0] if held else None)
    if plan.legs:
        stock = stock._replace(legs=with_measures(stock.legs, plan.legs))
    rates = np.vstack([piece.rates(db.fps, plan.step_seconds) for piece in plan.pieces])
    spliced = end_to_end(spans, joins, db.fps) if live else splice(spans, joins)
    jumps = np.full(len(rates), np.nan)
    jumps[[0, *spliced.seams]] = [
        plan.locate(piece) if piece.origin == "database" else RESTING for piece in plan.pieces
    ]
    cast, count, joints = new_cast(stock, 1), len(rates), len(db.skeleton)
    cast.roots["place"] = floor_places.inside(db.skeleton.space, plan.place)
    cast.roots["heading"] = np.radians(plan.facing)
    track, frames = np.empty((len(rates), 3)), np.empty(len(rates))
    lifted = np.empty((len(rates), len(stock.legs)))
    # World transforms, and all the poses if the joins look ahead, are needed only in passing.
    shape, spare = (count * live, joints), Posed.room_for(min(count, _CHUNK), joints)
    rotations, translations = np.empty((*shape, 4)), np.empty((*shape, 3))
    given = stock, cast, dense(rates), dense(jumps), np.zeros(0, PLANE)
    for start in range(0, count, _CHUNK):
        stop = min(start + _CHUNK, count)
        posed = Posed(rotations[start:], translations[start:], *spare[2:]) if live else spare
        _replay(*given, start, stop, posed, track, frames, lifted)
        tell("Playing", stop, count)
    if isinstance(spliced, Spliced):
        feet, everywhere = feet_to_plant(spliced, joins), np.ones(len(track), bool)
        result = finished(spans, spliced, feet, track, plan.floor, joins, everywhere)
        return replace(result, plan=plan)

    contacts = spliced.contacts.copy()
    ankles = [support.ends[0] for support in supports(db.skeleton)]
    for ankle, own in zip(stock.legs["ankle"], lifted.T, strict=True):
        contacts[own > 0, 2 * ankles.index(ankle) : 2 * ankles.index(ankle) + 2] = 0
    parts = np.split(frames, spliced.seams)
    labels = Labels.joined(
        [
            span.labels
            if own[0] == RESTING
            else db.clips[db.clip_numbers[int(own[0])]].labels(own, db.fps)
            for span, own in zip(spans, parts, strict=True)
        ]
    )
    seam = np.zeros(len(track), bool)
    for start in spliced.seams:
        seam[start : start + round(joins.window_seconds * db.fps)] = True
    labels = replace(labels, seam=seam, contacts=contacts_by_name(db.skeleton, contacts))
    motion = Motion(db.skeleton, rotations, translations, db.fps).with_labels(labels)
    spliced = replace(spliced, contacts=contacts)
    return Stitched(motion, spans, spliced, track, plan.floor, db.carried, plan)


@lean_kernel
def _replay(
    stock: Stock,
    cast: Cast,
    rates: Floats,
    jumps: Floats,
    planes: Records,
    start: int,
    stop: int,
    posed: Posed,
    track: Floats,
    frames: Floats,
    lifted: Floats,
) -> None:
    root, feet, own = cast.roots[0], cast.feet[0], cast.signals[0]
    if start == 0:
        begin(stock, root, own, jumps[0])
    for row in range(start, stop):
        seconds = 1 / stock.fps if row else 0.0
        if row:
            root.tempo, root.steer = rates[row - 1, 0], rates[row - 1, 1]
            root.push = complex(rates[row - 1, 3], rates[row - 1, 2])
            advance(stock, root, own, seconds)
            if not np.isnan(jumps[row]):
                jump(stock, root, own, jumps[row])
        pose(stock, root, feet, own, planes, seconds, posed, row - start)
        track[row, 0], track[row, 1], track[row, 2] = root.place.imag, root.place.real, root.heading
        frames[row] = root.frame
        for number in range(len(feet)):
            lifted[row, number] = feet[number].stepping
