"""A database of any size, from a small one's clips at other tempos and body sizes, with noise."""

from __future__ import annotations

from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np

from motiondb.database.clip import Clip
from motiondb.database.database import Database
from motiondb.database.features import matching_columns
from motiondb.database.graph import Graph
from motiondb.database.index import index_order
from motiondb.kernels import Floats
from motiondb.motion.take import Take

TEMPO, SIZE = 1.25, 1.12  # each clip's are changed by up to these factors, either way
NOISE = 0.05  # of its group's scale, on each feature of each frame


def enlarged(db: Database, rows: int, *, seed: int = 0) -> Database:
    """With about `rows` frames. Its graph only plays on. Its size shows in features and travel."""
    random = np.random.default_rng(seed)
    noise = NOISE / db.index.factors(dict.fromkeys(db.index.groups, 1.0))
    clips: list[Clip] = []
    parts, stop = [], 0
    for number in cycle(random.permutation(len(db.clips))):
        clip = db.clips[number]
        tempo, size = np.power([TEMPO, SIZE], random.uniform(-1, 1, 2))
        frames = np.arange(clip.start, clip.stop - 1, tempo)
        if len(frames) <= db.graph.segment_frames:
            continue
        parts.append(part := _changed(db, frames, tempo, size))
        part["matching"] += noise * random.standard_normal(part["matching"].shape)
        tags = tuple(
            (tag, *(min(round(end / tempo), len(frames)) for end in ends))
            for tag, *ends in clip.tags
        )
        start, stop = stop, stop + len(frames)
        clips.append(
            replace(clip, source=f"{len(clips)}/{clip.source}", start=start, stop=stop, tags=tags)
        )
        if stop >= rows:
            break
    arrays = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    return replace(
        db,
        clips=tuple(clips),
        graph=_playing_on(clips, db.graph),
        index_order=index_order(arrays["matching"], db.features),
        path=None,
        **arrays,
    )


def _changed(db: Database, frames: Floats, tempo: float, size: float) -> dict[str, Any]:
    before, nearest = frames.astype(int), np.rint(frames).astype(int)

    def between(values: Floats, factor: Any = 1) -> Floats:
        share = (frames - before).reshape(-1, *[1] * (values.ndim - 1))
        mixed = values[before] * (1 - share) + values[before + 1] * share
        return (mixed * factor).astype(values.dtype)

    known = between(db.positions, size), between(db.velocities, size * tempo)
    track = between(db.track, [size, size, 1])

    def take() -> Take:
        return db.take(before[0], before[-1] + 2).at(frames - before[0])

    matching = matching_columns(db.features, db.skeleton, known, take, track, db.fps)
    one, other = db.rotations[before], db.rotations[before + 1]
    other *= np.sign(np.einsum("fjq,fjq->fj", one, other))[..., None]
    rotations = one + (other - one) * (frames - before).astype(np.float32)[:, None, None]
    rotations /= np.sqrt(np.einsum("fjq,fjq->fj", rotations, rotations))[..., None]
    return {
        "rotations": rotations,
        "translations": between(db.translations),
        "contacts": between(db.contacts),
        "track": track,
        "sound": db.sound[nearest],
        "anchored": db.anchored[nearest],
        "positions": known[0],
        "velocities": known[1],
        "matching": matching.astype(np.float32),
    }


def _playing_on(clips: list[Clip], like: Graph) -> Graph:
    lengths = [clip.stop - clip.start for clip in clips]
    firsts, limits = (
        np.repeat(ends, lengths) for ends in np.transpose([(c.start, c.stop - 1) for c in clips])
    )
    frames = np.arange(len(limits))
    zeros = np.zeros(len(frames), np.float32)
    return replace(
        like,
        starts=np.arange(len(frames) + 1),
        targets=np.where(limits - frames >= like.segment_frames, frames, firsts).astype(np.int32),
        log_probabilities=zeros,
        distances=zeros,
        limits=limits.astype(np.int32),
        components=np.repeat(np.arange(len(clips), dtype=np.int32), lengths),
        dead_ends=np.zeros(len(frames), bool),
    )
