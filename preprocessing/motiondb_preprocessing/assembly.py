"""Laying prepared clips end to end in a database, and linking them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from motiondb.database.database import Database
from motiondb.database.feature_set import Features
from motiondb.database.features import matching_columns, states
from motiondb.database.index import index_order
from motiondb.kernels import Ints
from motiondb.motion.rig import body_size
from motiondb_preprocessing.clips import FRAME_ARRAYS, Prepared, Target
from motiondb_preprocessing.neighbours import Earlier
from motiondb_preprocessing.transitions import estimate_graph


def assemble(
    parts: Sequence[Prepared],
    target: Target,
    notes: Sequence[str],
    earlier: Database | None,
    features: Features | None = None,
) -> Database:
    lengths = [part.clip.stop - part.clip.start for part in parts]
    stops = np.cumsum(lengths).tolist()
    clips = tuple(
        replace(part.clip, start=stop - length, stop=stop)
        for part, length, stop in zip(parts, lengths, stops, strict=True)
    )
    arrays: dict[str, Any] = {
        name: np.concatenate([part.arrays[name] for part in parts]) for name in FRAME_ARRAYS
    }
    moving = np.unique(np.concatenate([part.moving for part in parts]))
    translations = np.tile(target.bones[moving].astype(np.float32), (stops[-1], 1, 1))
    now = np.full(len(earlier or ()), -1)  # where each frame of the earlier database is
    for part, clip in zip(parts, clips, strict=True):
        translations[clip.start : clip.stop, np.searchsorted(moving, part.moving)] = (
            part.translations
        )
        if part.reused:
            now[part.clip.start : part.clip.stop] = np.arange(clip.start, clip.stop)

    skeleton = target.body.skeleton
    graph = estimate_graph(
        states(skeleton, arrays["positions"], arrays["velocities"]),
        np.repeat(np.arange(len(parts)), lengths),
        arrays["sound"],
        target.fps,
        body_size(skeleton, target.body),
        anchored=arrays["anchored"],
        earlier=_known_jumps(earlier, now) if earlier and (now >= 0).any() else None,
    )
    db = Database(
        skeleton,
        target.fps,
        clips,
        graph,
        bones=target.bones,
        moving=moving,
        translations=translations,
        notes=tuple(notes),
        matching=np.zeros((stops[-1], Features().columns), np.float32),
        **arrays,
    )
    return indexed(db, features or Features())


def indexed(db: Database, features: Features) -> Database:
    """With these matching features, worked out from its other arrays, and their index."""
    matching = np.empty((len(db), features.columns), np.float32)
    for clip in db.clips:
        own = slice(clip.start, clip.stop)
        known, take = (db.positions[own], db.velocities[own]), partial(db.take, own.start, own.stop)
        matching[own] = matching_columns(features, db.skeleton, known, take, db.track[own], db.fps)
    order = index_order(matching, features)
    return replace(db, matching=matching, features=features, index_order=order, path=None)


def _known_jumps(db: Database, now: Ints) -> Earlier:
    graph = db.graph
    jumps = (graph.sources != graph.targets) & (now[graph.sources] >= 0)
    rows, targets = now[graph.sources[jumps]], now[graph.targets[jumps]]
    return Earlier(now[now >= 0], rows, targets, graph.distances[jumps])
