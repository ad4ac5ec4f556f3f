"""A decoded sequence as the pieces of a plan."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.constraint import Wanted
from motiondb.decode.problem import Decoded
from motiondb.kernels import Floats
from motiondb.motion import signals
from motiondb.plan.plan import Piece

MOST_STEER = np.radians(45)  # a second, towards an asked turn rate


def pieces_of(db: Database, decoded: Decoded, frames: int, turn_rate: Wanted | None) -> list[Piece]:
    """They last `frames` frames."""
    graph, segment = db.graph, db.graph.segment_frames
    steers = _turning(db, decoded, turn_rate) if decoded.steers is None else decoded.steers
    shares = np.ones(len(steers))
    shares[-1] = frames / segment - len(steers) + 1
    pieces = []
    for first, stop in pairwise([0, *decoded.jumps.tolist(), len(steers)]):
        frame, own = int(decoded.frames[first]), slice(first, stop)
        clip = db.clips[db.clip_numbers[frame]]
        start = clip.first_second + (frame - clip.start) / db.fps
        piece = Piece(
            clip.source,
            round(start, 6),
            round(start + float(decoded.advances[own] @ shares[own]) / db.fps, 6),
            clip.mirrored,
            clip.sha256,
            _shortened(decoded.advances[own] / segment, 6),
            _shortened(np.degrees(steers[own]) * db.fps / segment, 1),
        )
        if first:
            _, targets, chances, distances = graph.part(
                (decoded.frames + decoded.advances)[[first - 1]]
            )
            edge = targets.tolist().index(frame)
            piece = replace(
                piece,
                along=None if decoded.along is None else round(float(decoded.along[first - 1]), 3),
                probability=float(f"{np.exp(float(chances[edge])):.3g}"),
                distance_cm=round(100 * float(distances[edge]), 1),
            )
        pieces.append(piece)
    return pieces


def _shortened(values: Floats, decimals: int) -> tuple[float, ...]:
    """Rounded, and without the repeats at the end, since a piece's last value holds on."""
    kept = (values.round(decimals) + 0.0).tolist()
    while len(kept) > 1 and kept[-1] == kept[-2]:
        kept.pop()
    return tuple(kept)


def _turning(db: Database, decoded: Decoded, turn_rate: Wanted | None) -> Floats:
    """Radians for each step that make up, slowly, for what the capture lacks of a turn rate."""
    steps, seconds = len(decoded.frames), db.graph.segment_frames / db.fps
    if turn_rate is None:
        return np.zeros(steps)
    own = db.track[decoded.frames + decoded.advances, 2] - db.track[decoded.frames, 2]
    lacking = np.nan_to_num(turn_rate((np.arange(steps) + 0.5) * seconds) * seconds - own)
    speeds = db.speeds[decoded.frames + decoded.advances // 2]
    most = MOST_STEER * seconds * signals.ease(speeds / 0.6)  # planted feet cannot be steered
    return np.clip(signals.smooth(lacking, 0.3 / seconds, level_ends=True), -most, most)
